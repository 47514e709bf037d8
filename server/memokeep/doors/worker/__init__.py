"""Processes that run in the background: the search worker and the reader."""
