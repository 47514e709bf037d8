"""Files, sockets, HTTP and the private Python environment."""
