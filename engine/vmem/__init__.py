"""Long-term memory for coding agents that its owner can see and correct."""

import os

TYPE_CHECKING = False  # Importing `typing` would nearly double the time that a hook takes.
if TYPE_CHECKING:
    from typing import Any

    from vmem.engine import Engine
    from vmem.engine.standalone import diagnose
    from vmem.errors import VmemError
    from vmem.model.candidate import Candidate
    from vmem.model.conflict import Conflict
    from vmem.model.document import Collection, Document, Staged
    from vmem.model.health import Check, Stats
    from vmem.model.injection import Block, InjectedHit, Receipt, Usage, When
    from vmem.model.memory import Changed, Draft, Edit, Memory, Purged, Saved, Version
    from vmem.model.plan import Exported, Imported, Plan, Synced
    from vmem.model.query import Filters, Hit, Selection
    from vmem.model.revision import Action, Caller, Undone
    from vmem.model.scope import Scope, ScopeSummary
    from vmem.model.session import Captured, Pause, Recap
    from vmem.model.trigger import Trigger

# Read when numpy loads. Its idle threads would spin for 0.1 s after each search, on the agent's processor.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")

__all__ = [
    "Action",
    "Block",
    "Caller",
    "Candidate",
    "Captured",
    "Changed",
    "Check",
    "Collection",
    "Conflict",
    "Document",
    "Draft",
    "Edit",
    "Engine",
    "Exported",
    "Filters",
    "Hit",
    "Imported",
    "InjectedHit",
    "Memory",
    "Pause",
    "Plan",
    "Purged",
    "Recap",
    "Receipt",
    "Saved",
    "Scope",
    "ScopeSummary",
    "Selection",
    "Staged",
    "Stats",
    "Synced",
    "Trigger",
    "Undone",
    "Usage",
    "Version",
    "VmemError",
    "When",
    "diagnose",
]

_MODULES = {
    "engine": ("Engine",),
    "engine.standalone": ("diagnose",),
    "errors": ("VmemError",),
    "model.candidate": ("Candidate",),
    "model.conflict": ("Conflict",),
    "model.document": ("Collection", "Document", "Staged"),
    "model.health": ("Check", "Stats"),
    "model.injection": ("Block", "InjectedHit", "Receipt", "Usage", "When"),
    "model.memory": ("Changed", "Draft", "Edit", "Memory", "Purged", "Saved", "Version"),
    "model.plan": ("Exported", "Imported", "Plan", "Synced"),
    "model.query": ("Filters", "Hit", "Selection"),
    "model.revision": ("Action", "Caller", "Undone"),
    "model.scope": ("Scope", "ScopeSummary"),
    "model.session": ("Captured", "Pause", "Recap"),
    "model.trigger": ("Trigger",),
}


def __getattr__(name: str) -> "Any":
    """Import a public name on first use, so that hooks and `--help` do not wait for the engine."""
    from importlib import import_module

    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"vmem.{module}"), name)
    raise AttributeError(f"module 'vmem' has no attribute {name!r}")
