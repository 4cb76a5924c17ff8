"""What became of a repository's files."""

from collections import defaultdict
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Literal

from vmem.scopes.places import git

_LONGEST_CHAIN = 20


class GitCheckout:
    """Only the main branch counts: a file missing from another branch, or uncommitted, is no deletion."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def file_change(self, path: str, since: datetime) -> str | Literal[False] | None:
        if not self._branch or path in self._files:
            return None
        # Commit times are whole seconds.
        current, after = path, int(since.timestamp())
        for _ in range(_LONGEST_CHAIN):
            last = next((event for event in self._departures.get(current, ()) if event[0] >= after), None)
            if last is None:
                return None
            after, new_path = last
            if new_path is None:
                return None if (self._root / path).exists() and self._on_main_branch else False
            if new_path in self._files:
                return new_path
            current = new_path
        return None

    @cached_property
    def _branch(self) -> str:
        default = git(self._root, "symbolic-ref", "--short", "refs/remotes/origin/HEAD")
        names = filter(None, (default.partition("/")[2], default, "main", "master", "trunk", "HEAD"))
        return next(
            (
                commit
                for name in names
                if (commit := git(self._root, "rev-parse", "--verify", "-q", f"{name}^{{commit}}"))
            ),
            "",
        )

    @cached_property
    def _on_main_branch(self) -> bool:
        return git(self._root, "rev-parse", "HEAD") == self._branch

    @cached_property
    def _files(self) -> frozenset[str]:
        return frozenset(git(self._root, "ls-tree", "-r", "-z", "--name-only", self._branch).split("\0"))

    @cached_property
    def _departures(self) -> dict[str, list[tuple[int, str | None]]]:
        """For each path, newest first: when it left, and where to."""
        options = (
            "--first-parent",
            "-m",
            "-M",
            "--diff-filter=DR",
            "--name-status",
            "-z",
            "--max-count=2000",
        )
        words = iter(git(self._root, "log", *options, "--format=%ct", self._branch, "--").split("\0"))
        departures, moment = defaultdict(list), 0
        for word in (word.strip() for word in words):
            if word.isdigit():
                moment = int(word)
            elif word:
                path = next(words, "")
                departures[path].append((moment, next(words, "") if word.startswith("R") else None))
        return departures
