"""The agents that vmem lives in, one module each, with their installation and their hooks."""
