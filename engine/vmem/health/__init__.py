"""Checks, figures, logs and maintenance."""
