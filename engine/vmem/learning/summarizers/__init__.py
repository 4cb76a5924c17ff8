"""Adapters of the Summarizer port."""
