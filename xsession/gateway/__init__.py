"""The OpenAI- and Anthropic-compatible endpoints under `/v1`, and the MCP server at `/mcp`."""
