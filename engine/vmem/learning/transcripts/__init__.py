"""Readers of the sessions that hosts record."""
