"""Keeps an agent that vmem runs as its summarizer from setting off capture again."""

INSIDE_SUMMARIZER = "VMEM_INSIDE_SUMMARIZER"
"""The environment variable that is `1` in the chat command and in whatever it starts."""
