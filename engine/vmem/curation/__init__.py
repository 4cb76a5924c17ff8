"""Saving, changing and erasing memories."""
