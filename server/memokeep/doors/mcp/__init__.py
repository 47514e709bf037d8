"""The MCP server. Keep this file empty, since `early_handshake` runs before set-up."""
