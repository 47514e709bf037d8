"""What an agent is told unasked: the brief, memos beside a prompt, and hints."""
