"""Turning the results of actions into JSON (`records`) and into text (`replies`)."""
