"""Choosing what an agent is told, and accounting for it."""
