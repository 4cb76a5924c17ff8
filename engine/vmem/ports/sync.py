from pathlib import Path
from typing import Literal, Protocol

from vmem.model.bundle import Bundle, Export, Notes
from vmem.model.plan import ImportConflict, Resolution


class Merger(Protocol):
    def rule(self, conflict: ImportConflict) -> Resolution:
        """What becomes of an edit that was made both here and elsewhere, if the person did not say."""


class Serializer(Protocol):
    @property
    def suffix(self) -> str:
        """Of the files that it writes, such as `.json`. Empty for a folder."""

    @property
    def carries(self) -> Literal["memories", "revisions", "vectors"]:
        """How much of an export it needs. `vectors` includes the revisions."""

    def write(self, export: Export, path: Path, *, overwrite: bool) -> None:
        """Atomically, readable by the owner alone, and over an existing file only if told to."""

    def recognises(self, path: Path) -> bool:
        """Whether this is its format, damaged or not. It looks at the content, and is quick."""

    def read(self, path: Path) -> Bundle | Notes:
        """A truncated, newer or tampered file is an InvalidInputError that names it."""
