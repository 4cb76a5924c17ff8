"""What the front ends share: how records are shown, and the person's own editor."""
