"""General tools for text: terms, hashes, dates, escaping and comparison."""
