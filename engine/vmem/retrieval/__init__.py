"""Finding and ordering memories."""
