"""Judgements about text, as pure functions that know nothing of the store or the settings."""
