"""The MCP server: one dispatcher behind two transports, stdio and Streamable HTTP."""
