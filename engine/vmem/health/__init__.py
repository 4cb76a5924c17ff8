"""Checks, figures, logs and background upkeep."""
