"""What Memokeep does. Each rule is decided here, once, for every door."""
