"""`rubricate serve`: a local page, an HTTP API and MCP tools. It needs the extra `serve`."""
