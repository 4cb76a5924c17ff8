"""Lists a project's files, and says how many of them a trigger covers."""

import math
import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import chain, islice
from pathlib import Path, PurePath

from vmem.model.file_patterns import folded, literal_part
from vmem.model.trigger import Trigger, name_key
from vmem.scopes.git import git
from vmem.scopes.places import identify
from vmem.text.cleaning import clean

_KEPT_SECONDS = 120
_MOST_WALKED = 20_000
_SAMPLE = 300
_USUAL_CHECKOUT = 1000
_LONGEST_PATH = 1024


class CheckoutFiles:
    def __init__(self, root: PurePath) -> None:
        self.root = root
        self._counts: dict[Trigger, int] = {}

    @cached_property
    def files(self) -> list[str]:
        """Relative to the root, without what git ignores."""
        listed = git(self.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", timeout=1)
        return sorted(filter(None, listed.split("\0")) if listed else islice(self._walk(), _MOST_WALKED))

    def count(self, trigger: Trigger) -> int:
        piece = literal_part(trigger.pattern)
        if trigger.kind == "name":
            return self._names[name_key(trigger.pattern)]
        return sum(trigger.covers(path) for path in self._folded if piece in path)

    def may_have(self, trigger: Trigger) -> bool:
        """Tell quickly whether a file trigger's plain words occur in any path."""
        return literal_part(trigger.pattern) in self._listing

    def narrowness(self, trigger: Trigger) -> float:
        """Return 1 for a trigger that covers one file, and 0 for one that covers them all."""
        if trigger not in self._counts:
            self._counts[trigger] = self.count(trigger) if trigger.kind == "name" else self._estimate(trigger)
        # A glob also covers files that are yet to be written.
        count = max(self._counts[trigger], 1) + ("*" in trigger.pattern and not trigger.derived)
        return 1 - math.log(count) / math.log(max(len(self.files), _USUAL_CHECKOUT))

    def relative(self, paths: Iterable[str]) -> Iterator[str]:
        """Spell paths as memories cite them. A relative one starts at the root; one outside is left out."""
        for given in paths:
            if (tidy := clean(given)) and len(tidy) <= _LONGEST_PATH:
                path = os.path.normpath(self.root / tidy.replace("\\", "/"))
                # A note may name a link or its target. The root, too, has its links resolved.
                spellings = dict.fromkeys((path, os.path.realpath(path)))
                yield from filter(None, dict.fromkeys(map(self._within, spellings)))

    def inner_repositories(self, paths: Iterable[str]) -> list[PurePath]:
        """Return the other repositories below the root that hold these files or folders."""
        roots = []
        for path in map(Path, dict.fromkeys(map(os.path.realpath, dict.fromkeys(paths)))):
            # This runs at every tool call, and nearly always finds no .git on the way up.
            depth = len(path.parts) - len(self.root.parts) if path.is_relative_to(self.root) else 0
            below = islice(chain([path], path.parents), depth)
            if any(os.path.exists(each / ".git") for each in below) and os.path.exists(path):  # noqa: PTH110
                inner = identify(str(path))
                roots += [inner.root] if inner.path != identify(str(self.root)).path else []
        return list(dict.fromkeys(roots))

    def _within(self, spelled: str) -> str:
        path = type(self.root)(spelled)
        root = self._worktree_of(Path(spelled)) or self.root
        return path.relative_to(root).as_posix() if path.is_relative_to(root) and path != root else ""

    def _worktree_of(self, path: Path) -> PurePath | None:
        """Find the other worktree of this repository that holds a path. An agent may have entered one."""
        for folder in path.parents:
            if folder == self.root:
                break
            if os.path.exists(folder / ".git"):  # noqa: PTH110 - pathlib raises for a name that is too long
                other = identify(str(folder))
                return other.root if other.path == identify(str(self.root)).path else None
        return None

    def _estimate(self, trigger: Trigger) -> int:
        piece = literal_part(trigger.pattern)
        likely = [path for path in self._folded if piece in path]
        stride = len(likely) // _SAMPLE + 1
        return stride * sum(map(trigger.covers, likely[::stride]))

    @cached_property
    def _listing(self) -> str:
        return folded("\n".join(self.files))

    @cached_property
    def _folded(self) -> list[str]:
        return self._listing.splitlines()

    @cached_property
    def _names(self) -> Counter[str]:
        return Counter(map(name_key, self.files))

    def _walk(self) -> Iterator[str]:
        for parent, folders, names in islice(os.walk(self.root), _MOST_WALKED // 4):
            folders[:] = sorted(set(folders) - {".git", ".venv", "node_modules"})
            prefix = Path(parent).relative_to(self.root).as_posix()
            yield from (f"{prefix}/{name}".removeprefix("./") for name in names)


def checkout_at(root: PurePath) -> CheckoutFiles:
    """Return the checkout, whose listing may be two minutes old."""
    return _recent(root, int(time.monotonic() // _KEPT_SECONDS))


@lru_cache(maxsize=8)
def _recent(root: PurePath, _period: int) -> CheckoutFiles:
    return CheckoutFiles(root)
