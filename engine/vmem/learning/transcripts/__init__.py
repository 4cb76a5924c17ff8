"""Turns what a host stored of a session into a Transcript."""
