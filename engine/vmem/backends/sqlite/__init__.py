"""The default backend: one SQLite file."""
