"""One table of operations, served over stdio, MCP and HTTP."""
