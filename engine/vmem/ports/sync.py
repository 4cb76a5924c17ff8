"""The Merger and Serializer ports."""

from pathlib import Path
from typing import Literal, Protocol

from vmem.model.bundle import Bundle, Export, Notes
from vmem.model.plan import ImportConflict, Resolution


class Merger(Protocol):
    def rule(self, conflict: ImportConflict) -> Resolution:
        """Say what becomes of an edit that was made both here and elsewhere, if the person did not say."""


class Serializer(Protocol):
    @property
    def suffix(self) -> str:
        """The ending of the files that it writes, such as `.json`. Empty for a folder."""

    @property
    def carries(self) -> Literal["memories", "revisions", "vectors"]:
        """How much of an export it needs. `vectors` includes the revisions."""

    def write(self, export: Export, path: Path, *, overwrite: bool) -> None:
        """Write atomically, for the owner alone to read, and over an existing file only if told to."""

    def recognises(self, path: Path) -> bool:
        """Check quickly, by the content, whether this is its format, damaged or not."""

    def read(self, path: Path) -> Bundle | Notes:
        """Read the file. A truncated, newer or tampered one is an InvalidInputError that names it."""
