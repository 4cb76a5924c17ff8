"""The steps behind a key, shared by the screens that bind it."""
