"""Readers of other tools' memories."""
