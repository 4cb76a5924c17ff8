"""Long-term memory for coding agents that its owner can see and correct."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vmem.engine import Engine, diagnose
    from vmem.errors import VmemError
    from vmem.model.memory import Draft, Edit, Memory
    from vmem.model.query import Filters, Hit, Selection
    from vmem.model.revision import Caller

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


def __getattr__(name: str) -> Any:
    """Loaded on first use, so that `--help` and the first paint of the UI do not wait for the engine."""
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"vmem.{module}"), name)
    raise AttributeError(f"module 'vmem' has no attribute {name!r}")
