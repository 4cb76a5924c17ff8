"""Frozen records and pure rules. No I/O."""
