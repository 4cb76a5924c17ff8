"""Settings, their layers, and where vmem keeps its files."""
