"""Pure functions on text. They know nothing of the store, the clock or the settings."""
