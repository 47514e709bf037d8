"""Looking after the store: status, doctor, backups, restore and API keys."""
