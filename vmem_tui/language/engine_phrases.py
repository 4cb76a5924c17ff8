"""What the engine says that the catalogue translates. A test holds each to the engine's source."""

PHRASES: frozenset[str] = frozenset()
