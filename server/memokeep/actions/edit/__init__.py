"""Changing a stored memo: pin, forget, revert, confirm, schedule and review."""
