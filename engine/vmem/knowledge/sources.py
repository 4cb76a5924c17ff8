"""Where documents come from. A source's name travels between machines, and its path does not."""

from collections.abc import Iterable, Iterator
from itertools import chain, count
from pathlib import Path

from vmem.model.record import Entry
from vmem.model.scope import follow_merges
from vmem.ports.storage import VectorBackend
from vmem.text.cleaning import storable

_AREA = "document-roots"
_STAMPS = "document-stamps"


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


class FileStamps:
    """For each document, what `stamp_of` said when its file was last read on this machine."""

    def __init__(self, backend: VectorBackend) -> None:
        self._local = backend.local

    def all(self) -> dict[str, str]:
        return self._local.all(_STAMPS)

    def put(self, document_id: str, stamp: str) -> None:
        self._local.put(_STAMPS, document_id, stamp, about=())


def stamp_of(path: Path) -> str:
    """Return what changes whenever the file does, or "" if there is no such file."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError:
        return "unreadable"
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ino}"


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
