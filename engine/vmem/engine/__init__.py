"""The Engine, which builds the adapters and the services."""

from vmem.engine.engine import Engine, compare_files, diagnose

__all__ = ["Engine", "compare_files", "diagnose"]
