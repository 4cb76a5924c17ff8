"""Adapters for embedding models that run outside vmem."""
