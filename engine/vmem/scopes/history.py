"""What became of a repository's files."""

from collections import defaultdict
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Literal

from vmem.scopes.git import git

_LONGEST_CHAIN = 20


class GitCheckout:
    """Reads the main branch: a file that is missing from another branch, or uncommitted, is no deletion."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def file_change(self, path: str, since: datetime) -> str | Literal[False] | None:
        if not self.main_commit or path in self._files:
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
    def main_commit(self) -> str:
        """Return the main branch's commit, or "" if there is none or it is unclear which branch that is."""
        default = git(self._root, "symbolic-ref", "--short", "refs/remotes/origin/HEAD")
        for name in filter(None, (default.partition("/")[2], default, "main", "master", "trunk")):
            if commit := git(self._root, "rev-parse", "--verify", "-q", f"{name}^{{commit}}"):
                return commit
        branches = git(self._root, "for-each-ref", "--format=%(objectname)", "refs/heads").split()
        return branches[0] if len(branches) == 1 else ""

    @cached_property
    def _on_main_branch(self) -> bool:
        return git(self._root, "rev-parse", "HEAD") == self.main_commit

    @cached_property
    def _files(self) -> frozenset[str]:
        return frozenset(git(self._root, "ls-tree", "-r", "-z", "--name-only", self.main_commit).split("\0"))

    @cached_property
    def _departures(self) -> dict[str, list[tuple[int, str | None]]]:
        """Return for each path, newest first, when it left and where to."""
        # Telling a rename from a deletion takes file contents, which a blobless clone lacks and git may
        # not fetch. There only exact renames count, and deletions in commits that add no file.
        log = self._log("-M", "DR") or self._log("-M100%", "ADR")
        commits: list[tuple[int, list[tuple[str, str, str | None]]]] = []
        words = iter(log.split("\0"))
        for word in (word.strip() for word in words):
            if word.isdigit():
                commits.append((int(word), []))
            elif word:
                commits[-1][1].append((word[0], next(words, ""), next(words, "") if word[0] == "R" else None))
        departures = defaultdict(list)
        for moment, changes in commits:
            adds = any(status == "A" for status, _, _ in changes)
            for status, path, new_path in changes:
                if status == "R" or not adds:
                    departures[path].append((moment, new_path))
        return departures

    def _log(self, renames: str, statuses: str) -> str:
        options = ("--first-parent", "-m", "--name-status", "-z", "--max-count=2000", "--format=%ct")
        return git(self._root, "log", *options, renames, f"--diff-filter={statuses}", self.main_commit, "--")
