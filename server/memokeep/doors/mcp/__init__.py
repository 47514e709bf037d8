"""The MCP server and its tools. Import nothing here, since `early_handshake` runs before set-up."""
