"""Reads the paths that a person types at a shell."""

import os
from collections.abc import Iterable
from pathlib import Path

from vmem.engine import Engine


def cited(engine: Engine, patterns: Iterable[str]) -> list[str]:
    """Resolve paths and globs against the current folder, unless they plainly start at the project's root."""
    root, here = Path(engine.scopes.project_root()), Path(engine.config.folder).resolve()

    def resolved(pattern: str) -> str:
        if pattern.startswith("!"):
            return f"!{resolved(pattern[1:])}"
        first = pattern.replace("\\", "/").partition("/")[0]
        from_root = os.path.lexists(root / first) and not os.path.lexists(here / first)
        if not pattern or from_root or not here.is_relative_to(root):
            return pattern
        # A bare glob such as *.sql means any depth, here as at the root.
        deep = "**" if here != root and "/" not in pattern and "*" in pattern else ""
        return os.path.normpath(here / deep / pattern.replace("\\", "/"))

    return [resolved(pattern) for pattern in patterns]
