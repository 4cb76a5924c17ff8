"""What opens over a tab. Escape always closes it."""
