"""The Engine, which builds the adapters and the services."""

from vmem.engine.engine import Engine

__all__ = ["Engine"]
