"""Memokeep in Hermes Agent: `provider/` runs inside Hermes, and `server` answers it."""
