"""Ways in. Each parses its input, calls one action and renders the result."""
