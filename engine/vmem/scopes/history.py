"""The one check of a note's files against a repository, for Tidy and the invalidator alike."""

from collections import Counter, defaultdict
from datetime import datetime
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Literal

from vmem.model.file_patterns import fixed_start, folded, literal_part, matches
from vmem.scopes.git import git
from vmem.scopes.places import identify

_LONGEST_CHAIN = 20
_MOST_BRANCHES = 500


class GitCheckout:
    """Reads the main branch: a file that is missing from another branch, or uncommitted, is no deletion."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def file_change(self, path: str, since: datetime) -> str | Literal[False] | None:
        """Return the new spelling of a file, folder or glob that has moved, and False for a deleted file."""
        if not self.main_commit or path in self._files:
            return None
        return self._followed(path, since) if path in self._departures else self._moved_folder(path, since)

    def is_dead(self, pattern: str, since: datetime) -> bool:
        """Tell whether a pattern's file was deleted, or it matches nothing on any branch or worktree."""
        if self.file_change(pattern, since) is False:
            return True
        piece = literal_part(pattern)
        return not any(matches(pattern, path) for path in self._everywhere if piece in path)

    def _moved_folder(self, pattern: str, since: datetime) -> str | None:
        """Follow the folder that a pattern starts with to where most of its files went."""
        folder = fixed_start(pattern)
        gone = [path for path in self._departed_from.get(folder, ()) if matches(pattern, path)]
        if not gone or any(matches(pattern, path) for path in self._files if path.startswith(f"{folder}/")):
            return None
        moves = ((self._followed(path, since), path.removeprefix(folder)) for path in gone)
        homes = Counter(new.removesuffix(rest) for new, rest in moves if new and new.endswith(rest))
        return homes.most_common(1)[0][0] + pattern.removeprefix(folder) if homes else None

    def _followed(self, path: str, since: datetime) -> str | Literal[False] | None:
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
        default = git(self._root, "rev-parse", "--verify", "-q", "--abbrev-ref", "refs/remotes/origin/HEAD")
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
    def _everywhere(self) -> set[str]:
        """The files of the main branch, those that the latest branches add to it, and every worktree's."""
        base, found = self.main_commit or "HEAD", set(self._files)
        latest = ("--sort=-committerdate", f"--count={_MOST_BRANCHES}", f"--no-merged={base}")
        tips = git(
            self._root, "for-each-ref", *latest, "--format=%(objectname)", "refs/heads", "refs/remotes"
        )
        added = ("diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", base)
        for tip in set(tips.split()):
            found.update(git(self._root, *added, tip).split("\0"))
        for root in identify(str(self._root)).worktree_roots():
            found.update(
                git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
            )
        return {folded(path) for path in found if path}

    @cached_property
    def _departed_from(self) -> dict[str, list[str]]:
        by_folder = defaultdict(list)
        for path in self._departures:
            for folder in PurePosixPath(path).parents:
                by_folder[str(folder)].append(path)
        return by_folder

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
