"""Keeps published documents in step with their files, in the background."""

from collections.abc import Callable
from pathlib import Path

from vmem.errors import InvalidInputError
from vmem.files import stamp_of
from vmem.journal.journal import Change, Journal
from vmem.knowledge.ingest import Cutter
from vmem.knowledge.reader import SourceFile
from vmem.knowledge.sources import FileStamps, files_of_sources
from vmem.knowledge.staging import Staging, published_fields
from vmem.model.document import DOCUMENT
from vmem.model.record import Entry, EntryQuery
from vmem.ports.storage import VectorBackend


class Refresher:
    """Acts only when a file changes on this machine, so it overrides no undo and no version that synced in.

    A file that nobody has published, or whose change is staged, is left for the person to commit.
    """

    def __init__(self, backend: VectorBackend, journal: Journal, cutter: Callable[[], Cutter]) -> None:
        self._backend = backend
        self._journal = journal.as_system()
        self._cutter = cutter
        self._stamps = FileStamps(backend)

    def run(self, should_stop: Callable[[], bool]) -> int:
        """Return how many documents changed. Their vectors and conflicts are left to other tasks."""
        stamps, staged, changed = self._stamps.all(), Staging(self._backend).all(None), 0
        entries = self._backend.entries.select(EntryQuery(DOCUMENT))
        for entry, root, path in files_of_sources(self._backend, entries):
            seen, stamp = stamps.get(entry.id), stamp_of(path)
            # One that left with its file, as on another branch, returns with it.
            is_followed = entry.status == "live" or seen == ""
            if is_followed and stamp != seen and entry.id not in staged and not should_stop():
                changed += self._refresh(entry, root, path, stamp)
        return changed

    def _refresh(self, entry: Entry, root: Path, path: Path, stamp: str) -> bool:
        fields: dict[str, object] = {}
        if not stamp:
            folder = root.parent if path == root else root
            # An absent or empty folder is what an unmounted disk looks like.
            if not next(folder.glob("*"), None):
                return False
            fields = {"forgotten": True}
        elif path.resolve().is_relative_to(root):  # A pulled link could lead to any private file.
            fields = self._read(entry, path)
        with self._backend.transaction():
            if self._backend.entries.get([entry.id]).get(entry.id) != entry:
                return False
            self._journal.write(None, [Change(entry.id, DOCUMENT, fields)] if fields else [])
            self._stamps.put(entry.id, stamp)
        return bool(fields)

    def _read(self, entry: Entry, path: Path) -> dict[str, object]:
        try:
            file, cutter = SourceFile(path), self._cutter()
            content = cutter.digest(file)
            if entry.status == "live" and content == entry.fields.get("digest"):
                return {}
            sections = file.sections(cutter.chunker, self._backend.purged.texts())
        except InvalidInputError:  # It may be half written. The last good version stays.
            return {}
        return published_fields(entry.scope_id, entry.fields["path"], content, sections)
