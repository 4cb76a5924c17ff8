"""Moving memories between machines, and in from other tools."""
