"""Keeps what is known of each session: its summary, pauses, receipts and the notes that it was sent."""
