"""Long-term memory for coding agents that its owner can see and correct."""

import os

TYPE_CHECKING = False  # Importing `typing` would nearly double the time that a hook takes.
if TYPE_CHECKING:
    from typing import Any

    from vmem.engine import Engine, diagnose
    from vmem.errors import VmemError
    from vmem.model.memory import Draft, Edit, Memory
    from vmem.model.query import Filters, Hit, Selection
    from vmem.model.revision import Caller

# Read when numpy loads. Its idle threads would spin for 0.1 s after each search, on the agent's processor.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")

__all__ = [
    "Caller",
    "Draft",
    "Edit",
    "Engine",
    "Filters",
    "Hit",
    "Memory",
    "Selection",
    "VmemError",
    "diagnose",
]

_MODULES = {
    "engine": ("Engine", "diagnose"),
    "errors": ("VmemError",),
    "model.memory": ("Draft", "Edit", "Memory"),
    "model.query": ("Filters", "Hit", "Selection"),
    "model.revision": ("Caller",),
}


def __getattr__(name: str) -> "Any":
    """Import a public name on first use, so that hooks and `--help` do not wait for the engine."""
    from importlib import import_module

    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"vmem.{module}"), name)
    raise AttributeError(f"module 'vmem' has no attribute {name!r}")
