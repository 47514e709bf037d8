"""The ways in: the command line, hooks, MCP, HTTP, the web UI, Hermes and the Python API.

Each parses its input, calls one action and renders the result. `session` opens the store for them,
`render` words their replies, and `worker` holds the background processes.
"""
