"""Where documents come from. A source's name travels between machines, and its path does not."""

from itertools import chain, count
from pathlib import Path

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
        """Its name: the path within the project, or else the shortest ending that nothing else has."""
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
            self._backend.local.put(_AREA, self._prefix + name, storable(str(path)))
        return name

    def forget(self, name: str) -> None:
        """Inside the caller's transaction."""
        for known in self.all():
            if is_under(known, name):
                self._backend.local.remove(_AREA, self._prefix + known)

    def name_of(self, given: str) -> str:
        """For a path that a person typed, which may be a source's name already."""
        path = Path(given).expanduser().resolve()
        for name, root in (*self.all().items(), (".", self._project)):
            if path.is_relative_to(root):
                return source_name(name, path.relative_to(root))
        return given.rstrip("/")


def source_name(root_name: str, inside: Path) -> str:
    return storable(Path(root_name, inside).as_posix())


def is_under(source: str, root_name: str) -> bool:
    return root_name in (".", source) or source.startswith(f"{root_name}/")
