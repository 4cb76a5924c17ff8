"""Reads and writes vmem's own formats."""
