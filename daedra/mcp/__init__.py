"""The MCP server: one dispatcher behind two transports, stdio and Streamable HTTP.

The `mcp` SDK is not used, because it brings asyncio and a slow start. The tests use it as a client.
"""
