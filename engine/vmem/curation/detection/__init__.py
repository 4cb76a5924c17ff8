"""Finds memories and documents that repeat or contradict each other."""
