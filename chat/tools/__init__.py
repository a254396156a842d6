"""MCP tool servers, and the calls to them. docs/tools.md follows a call through."""
