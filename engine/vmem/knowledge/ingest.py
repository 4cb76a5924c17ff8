"""Stages documents, and keeps the published ones in step with their files. A run that is stopped resumes."""

from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from vmem.curation.detection import DocumentScanner
from vmem.errors import InvalidInputError, Message
from vmem.files import stamp_of
from vmem.journal.journal import Change, Journal
from vmem.knowledge.reader import DocumentFile
from vmem.knowledge.sources import Roots, files_of_sources, is_under, source_name, walk
from vmem.knowledge.staging import STAMPS, StagedDocument, Staging, published_fields
from vmem.model.clock import now
from vmem.model.conflict import ConflictQuery
from vmem.model.document import DOCUMENT, Staged, State, named_id
from vmem.model.ids import digest
from vmem.model.progress import OnProgress, Progress
from vmem.model.record import Entry, EntryQuery
from vmem.ports.knowledge import Chunker
from vmem.ports.storage import VectorBackend
from vmem.retrieval.embeddings import Embeddings
from vmem.scopes.directory import visible_from, with_merged
from vmem.text.purged import PurgedTexts

# A kill loses the batch in hand, so it is small.
_EMBEDDED_AT_ONCE = 48
_READER_VERSION = "2"


class Cutter(Struct, frozen=True):
    """The chunker, with the settings that built it."""

    chunker: Chunker
    settings: str

    def digest(self, file: DocumentFile) -> str:
        """Return what changes when the file does, or the way in which it is read and cut."""
        return digest(file.digest, self.settings, _READER_VERSION)


class _IngestRun(Struct):
    scope_id: str
    published: dict[str, Entry]
    waiting: dict[str, StagedDocument]
    """Both by source."""
    named: Collection[Path]
    """The files that the person named, which alone bring purged text back."""
    stamps: dict[str, str]
    staged: dict[str, StagedDocument] = {}
    unchanged: int = 0
    skipped: list[str] = []


class Ingest:
    def __init__(self, backend: VectorBackend, embeddings: Embeddings, cutter: Cutter, author: str) -> None:
        self._backend = backend
        self._embeddings = embeddings
        self._cutter = cutter
        self._author = author
        self._staging = Staging(backend)

    def add(
        self, paths: Sequence[Path], scope_id: str, roots: Roots, on_progress: OnProgress, *, named: bool
    ) -> Staged:
        query = EntryQuery(DOCUMENT, "live", with_merged(self._backend, (scope_id,)))
        run = _IngestRun(
            scope_id,
            {entry.fields["path"]: entry for entry in self._backend.entries.select(query)},
            {waiting.path: waiting for waiting in self._staging.all((scope_id,)).values()},
            set(paths) if named else (),
            self._backend.local.all(STAMPS),
        )
        files = {source: file for path in paths for source, file in self._files(path, roots, run)}
        for done, (source, file) in enumerate(files.items()):
            on_progress(Progress("Reading files", done, len(files)))
            try:
                self._stage(source, file, run)
            except InvalidInputError as error:
                run.skipped.append(error.message)
        embedded = self.finish(scope_id, on_progress)
        conflicts = self._backend.conflicts.count_open(ConflictQuery(visible_from(scope_id), (DOCUMENT,)))
        documents = tuple(waiting.listed() for waiting in run.staged.values())
        return Staged(documents, run.unchanged, embedded, conflicts, tuple(run.skipped))

    def finish(self, scope_id: str, on_progress: OnProgress) -> int:
        """Embed and scan what waits in the scope, and return how many passages were embedded."""
        waiting = self._staging.all((scope_id,))
        ids = self._backend.memories.passage_ids(waiting)
        embedded = self._embeddings.fill(ids, on_progress, _EMBEDDED_AT_ONCE)
        if unscanned := [each for each in waiting.values() if not each.scanned]:
            on_progress(Progress("Looking for conflicts"))
            fresh = [passage for each in waiting.values() for passage in self._staging.passages(each)]
            DocumentScanner(self._backend).scan(scope_id, fresh, set(waiting))
            with self._backend.transaction():
                still_waiting = self._staging.all((scope_id,))
                for each in (each for each in unscanned if still_waiting.get(each.id) == each):
                    self._staging.update(replace(each, scanned=True))
        return embedded

    def _files(self, root: Path, roots: Roots, run: _IngestRun) -> Iterator[tuple[str, Path]]:
        """Yield the files under a root, and stage the deletion of those that have gone from it."""
        known = run.published.keys() | run.waiting.keys()
        found = list(walk(root)) if root.exists() else []
        name = roots.remember(root) if found else roots.name_of(str(root))
        # An empty folder is what an unmounted disk looks like.
        if not found and not (name in known and root.parent.is_dir() and any(root.parent.iterdir())):
            template = "{path} holds no documents." if root.exists() else "{path} does not exist."
            if any(is_under(source, name) for source in known):
                template = "{path} is missing or empty. Its documents stay."
            run.skipped.append(Message(template, path=str(root)))
            return
        sources = {source_name(name, path.relative_to(root)): (path, reason) for path, reason in found}
        run.skipped += [reason for _, reason in found if reason]
        unread = [source for source, (_, reason) in sources.items() if reason]
        for source in known - sources.keys():
            if is_under(source, name) and not any(is_under(source, other) for other in unread):
                self._stage_deletion(source, run)
        yield from ((source, path) for source, (path, reason) in sources.items() if not reason)

    def _stage(self, source: str, path: Path, run: _IngestRun) -> None:
        published, earlier, is_named = run.published.get(source), run.waiting.get(source), path in run.named
        id_ = published.id if published else earlier.id if earlier else self._free_id(path, source, run)
        stamp, file, purged = stamp_of(path), DocumentFile(path), self._backend.purged.texts()
        content, revives = self._cutter.digest(file), is_named and purged.quoted_in(file.text)
        if published and published.fields.get("digest") == content and not revives:
            run.unchanged += 1
            if earlier or run.stamps.get(id_) != stamp:
                with self._backend.transaction():
                    self._staging.remove(id_)
                    self._backend.local.put(STAMPS, id_, stamp, about=())
        elif earlier and earlier.digest == content and not revives:
            run.staged[source] = earlier
        else:
            sections = file.sections(self._cutter.chunker, PurgedTexts() if is_named else purged)
            run.skipped += filter(None, [file.notice])
            passages = sum(len(section.spans) for section in sections)
            state: State = "changed" if published else "new"
            run.staged[source] = StagedDocument(id_, run.scope_id, source, state, now(), content, passages)
            with self._backend.transaction():
                self._staging.put(run.staged[source], sections)
                self._backend.local.put(STAMPS, id_, stamp, about=())

    def _stage_deletion(self, source: str, run: _IngestRun) -> None:
        with self._backend.transaction():
            if published := run.published.get(source):
                run.staged[source] = StagedDocument(
                    published.id, run.scope_id, source, "deleted", now(), scanned=True
                )
                self._staging.put(run.staged[source], [])
            else:
                self._staging.remove(run.waiting[source].id)

    def _free_id(self, path: Path, source: str, run: _IngestRun) -> str:
        """Return an id that is the same on every machine. A purged file comes back under the next one."""
        team = self._backend.team
        first = id_ = named_id(DOCUMENT, run.scope_id, source, team.person if team else self._author)
        while (log := self._backend.revisions.of_records([id_]).get(id_)) and any(
            r.is_tombstone for r in log
        ):
            id_ = digest(id_)
        if id_ != first and not log and path not in run.named:
            template = "{path} was purged. To add it again, name the file itself."
            raise InvalidInputError(template, path=str(path))
        return id_


class Refresher:
    """Republishes a document when its file changes here, so it overrides no undo and nothing that synced in.

    A file that nobody has published, or whose change is staged, is left for the person to commit.
    """

    def __init__(self, backend: VectorBackend, journal: Journal, cutter: Callable[[], Cutter]) -> None:
        self._backend = backend
        self._journal = journal.as_system()
        self._cutter = cutter

    def run(self, should_stop: Callable[[], bool]) -> int:
        """Return how many documents changed. Their vectors and conflicts are left to other tasks."""
        stamps, staged, changed = self._backend.local.all(STAMPS), Staging(self._backend).all(None), 0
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
            self._backend.local.put(STAMPS, entry.id, stamp, about=())
        return bool(fields)

    def _read(self, entry: Entry, path: Path) -> dict[str, object]:
        try:
            file, cutter = DocumentFile(path), self._cutter()
            content = cutter.digest(file)
            if entry.status == "live" and content == entry.fields.get("digest"):
                return {}
            sections = file.sections(cutter.chunker, self._backend.purged.texts())
        except InvalidInputError:  # It may be half written. The last good version stays.
            return {}
        return published_fields(entry.scope_id, entry.fields["path"], content, sections)
