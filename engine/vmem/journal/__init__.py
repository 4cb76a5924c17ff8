"""The one way to write: revisions, the state derived from them, and undo."""
