"""Finds, names and watches documents' files. A name travels between machines, and a path does not."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from pathlib import Path

from pathspec import GitIgnoreSpec

from vmem.errors import InvalidInputError, Message
from vmem.files import MEGABYTE, read_lines
from vmem.knowledge.reader import is_document
from vmem.model.record import Entry
from vmem.model.scope import follow_merges
from vmem.ports.storage import VectorBackend
from vmem.text.cleaning import storable

_AREA = "document-roots"


class Roots:
    """The files and folders that were added to one scope on this machine."""

    def __init__(self, backend: VectorBackend, scope_id: str, project: Path) -> None:
        self._backend = backend
        self._prefix = f"{scope_id}/"
        self._project = project

    def all(self) -> dict[str, Path]:
        stored = self._backend.local.all(_AREA, self._prefix)
        return {key.removeprefix(self._prefix): Path(path) for key, path in stored.items()}

    def remember(self, path: Path) -> str:
        """Record a root, and return its name: its path in the project, or its shortest unused ending."""
        known = self.all()
        for name, root in known.items():
            if path.is_relative_to(root):
                return source_name(name, path.relative_to(root))
        within = [path.relative_to(self._project).as_posix()] if path.is_relative_to(self._project) else []
        endings = ("/".join(path.parts[-length:]) for length in range(1, len(path.parts)))
        outside = (
            name
            for name in chain(endings, (f"{path.name}-{n}" for n in count(2)))
            if not (self._project / name).exists()
        )
        name = storable(next(name for name in chain(within, outside) if name not in known))
        with self._backend.transaction():
            self._backend.local.put(_AREA, self._prefix + name, storable(str(path)), about=())
        return name

    def forget(self, name: str) -> None:
        """Drop the roots at or under a name, inside the caller's transaction."""
        for known in self.all():
            if is_under(known, name):
                self._backend.local.remove(_AREA, self._prefix + known)

    def name_of(self, given: str) -> str:
        """Return the source's name for a path that a person typed, which may be such a name already."""
        path = Path(given).expanduser().resolve()
        for name, root in (*self.all().items(), (".", self._project)):
            if path.is_relative_to(root):
                return source_name(name, path.relative_to(root))
        return given.rstrip("/")


def files_of_sources(
    backend: VectorBackend, documents: Iterable[Entry]
) -> Iterator[tuple[Entry, Path, Path]]:
    """Yield each document that was added on this machine, with its root and its file."""
    scopes, roots = backend.scopes.all(), {}
    for key, path in backend.local.all(_AREA).items():
        scope_id, _, name = key.partition("/")
        roots[follow_merges(scope_id, scopes), name] = Path(path)
    for document in documents if roots else ():
        source, scope_id = Path(document.fields.get("path") or "."), follow_merges(document.scope_id, scopes)
        for above in (source, *source.parents):
            if root := roots.get((scope_id, above.as_posix())):
                yield document, root, root / source.relative_to(above)
                break


def source_name(root_name: str, inside: Path) -> str:
    return storable(Path(root_name, inside).as_posix())


def is_under(source: str, root_name: str) -> bool:
    return root_name in (".", source) or source.startswith(f"{root_name}/")


_Rules = Sequence[tuple[Path, GitIgnoreSpec]]
_BAD_LINK = "{path} is a link that loops, or leads to a folder, nowhere or outside."
_OTHER_KIND = "{path} is not Markdown, text, reStructuredText, HTML or PDF."
_Found = Iterator[tuple[Path, str]]
"""Each path, with the reason for skipping it if there is one."""


def walk(root: Path) -> _Found:
    """Yield the documents in a folder, as git would see it."""
    if not root.is_dir():
        return iter([(root, "")])
    repository = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)
    above = [folder for folder in reversed(root.parents) if folder.is_relative_to(repository)]
    rules = [rule for folder in above for rule in _rules_in(folder)]
    # A folder that was named is wanted, even if git ignores it.
    return _walk(root, root, [] if _is_ignored(root, True, rules) else rules)


def _walk(root: Path, folder: Path, rules: _Rules) -> _Found:
    rules = [*rules, *_rules_in(folder)]
    try:
        paths = [(path, path.is_symlink()) for path in sorted(folder.iterdir())]
    except OSError as error:
        yield folder, Message("{path} cannot be read: {reason}.", path=str(folder), reason=error.strerror)
        return
    for path, is_link in paths:
        is_folder = not is_link and path.is_dir()
        if path.name.startswith(".") or path.name == "node_modules" or _is_ignored(path, is_folder, rules):
            continue
        if is_folder:
            yield from _walk(root, path, rules)
        elif is_link and not (path.is_file() and path.resolve().is_relative_to(root)):
            # A cloned repository's link could lead to any private file.
            yield path, Message(_BAD_LINK, path=str(path))
        else:
            yield path, "" if is_document(path) else Message(_OTHER_KIND, path=str(path))


def _rules_in(folder: Path) -> _Rules:
    try:
        return [(folder, GitIgnoreSpec.from_lines(read_lines(folder / ".gitignore", MEGABYTE)))]
    except InvalidInputError:
        return []
    except ValueError as error:
        raise InvalidInputError(
            "{path} has a pattern that cannot be read: {reason}", path=folder / ".gitignore", reason=error
        ) from None


def _is_ignored(path: Path, is_folder: bool, rules: _Rules) -> bool:
    for folder, spec in reversed(rules):
        verdict = spec.check_file(path.relative_to(folder).as_posix() + "/" * is_folder).include
        if verdict is not None:
            return verdict
    return False


_FIRST_LOOK_MILLISECONDS = 200
_LOOK_ANYWAY_EVERY = 300


def changes_in(roots: Sequence[Path], stop: threading.Event) -> Iterator[None]:
    """Yield when the watch has begun, after each change, and every minute for mounts that tell of none."""
    import watchfiles

    # Editors replace a file when they save it, so a file is watched through its folder.
    if not (folders := {root if root.is_dir() else root.parent for root in roots if root.exists()}):
        raise InvalidInputError("{path} does not exist.", path=roots[0])

    def concerns_us(_change: object, path: str) -> bool:
        inside = (Path(path).relative_to(root) for root in roots if Path(path).is_relative_to(root))
        return any(not any(part.startswith(".") for part in each.parts[:-1]) for each in inside)

    ticks = watchfiles.watch(
        *folders,
        watch_filter=concerns_us,
        stop_event=stop,
        rust_timeout=_FIRST_LOOK_MILLISECONDS,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    for tick, changes in enumerate(ticks):
        if changes or tick % _LOOK_ANYWAY_EVERY == 0:
            yield
