"""Destroying text for good, in the store, its backups and every other file."""
