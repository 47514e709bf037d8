"""What Memokeep does, grouped by what the user does. Every entry point in `doors` calls these."""
