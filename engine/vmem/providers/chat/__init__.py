"""Adapters for chat models."""
