"""Storing new text: validation, duplicates, corrections, and the one insert."""
