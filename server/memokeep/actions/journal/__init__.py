"""The journal: recording a conversation's prompts and replies, and reading them back."""
