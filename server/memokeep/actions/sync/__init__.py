"""Sharing memos with the person's other machines, and with a team."""
