"""Coding agents: their hooks, their settings, and MCP."""
