"""Calls the chat model within the daily budget, and parses its replies."""
