"""Keeps notes in step with the file that they came from: a rule file, or the one that a team shares."""
