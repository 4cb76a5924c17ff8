"""Staging files. Each step stores what it has done, so that running it again goes on from there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from vmem.curation.detection.documents import DocumentScanner
from vmem.errors import InvalidInputError
from vmem.knowledge.folders import walk
from vmem.knowledge.reader import SourceFile
from vmem.knowledge.sources import Roots, is_under, source_name
from vmem.knowledge.staging import Staging, Waiting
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

# A kill loses the batch in hand, so it is small.
_EMBEDDED_AT_ONCE = 48


@dataclass(slots=True)
class _Run:
    scope_id: str
    published: dict[str, Entry]
    waiting: dict[str, Waiting]
    """Both by source."""
    staged: dict[str, Waiting] = field(default_factory=dict)
    unchanged: int = 0
    skipped: list[str] = field(default_factory=list)


class Ingest:
    def __init__(
        self, backend: VectorBackend, embeddings: Embeddings, chunker: Chunker, chunking: str, author: str
    ) -> None:
        """`chunking` describes the chunker's settings. When they change, so has every document."""
        self._backend = backend
        self._embeddings = embeddings
        self._chunker = chunker
        self._chunking = chunking
        self._author = author
        self._staging = Staging(backend)

    def add(self, paths: Sequence[Path], scope_id: str, roots: Roots, on_progress: OnProgress) -> Staged:
        query = EntryQuery(DOCUMENT, "live", with_merged(self._backend, (scope_id,)))
        run = _Run(
            scope_id,
            {entry.fields["path"]: entry for entry in self._backend.entries.select(query)},
            {waiting.path: waiting for waiting in self._staging.all((scope_id,)).values()},
        )
        files = {source: file for path in paths for source, file in self._files(path, roots, run)}
        for done, (source, file) in enumerate(files.items()):
            on_progress(Progress("Reading files", done, len(files)))
            try:
                self._stage(source, file, run)
            except InvalidInputError as error:
                run.skipped.append(str(error))
        embedded = self.finish(scope_id, on_progress)
        conflicts = self._backend.conflicts.count_open(ConflictQuery(visible_from(scope_id), (DOCUMENT,)))
        documents = tuple(waiting.listed() for waiting in run.staged.values())
        return Staged(documents, run.unchanged, embedded, conflicts, tuple(run.skipped))

    def finish(self, scope_id: str, on_progress: OnProgress) -> int:
        """Embed and scan what waits in the scope. Returns how many passages it embedded."""
        waiting = self._staging.all((scope_id,))
        ids = self._backend.memories.passage_ids(waiting)
        embedded = self._embeddings.fill(ids, on_progress, _EMBEDDED_AT_ONCE)
        if unscanned := [each for each in waiting.values() if not each.scanned]:
            on_progress(Progress("Looking for conflicts"))
            fresh = [passage for each in waiting.values() for passage in self._staging.passages(each)]
            DocumentScanner(self._backend, self._embeddings).scan(scope_id, fresh, set(waiting))
            with self._backend.transaction():
                still_waiting = self._staging.all((scope_id,))
                for each in (each for each in unscanned if still_waiting.get(each.id) == each):
                    self._staging.update(replace(each, scanned=True))
        return embedded

    def _files(self, root: Path, roots: Roots, run: _Run) -> Iterator[tuple[str, Path]]:
        """Also stages the deletion of what has gone from it."""
        known = run.published.keys() | run.waiting.keys()
        found = list(walk(root)) if root.exists() else []
        name = roots.remember(root) if found else roots.name_of(str(root))
        # An empty folder is what an unmounted disk looks like.
        if not found and not (name in known and root.parent.is_dir() and any(root.parent.iterdir())):
            stay = " Its documents stay." if any(is_under(source, name) for source in known) else ""
            run.skipped.append(f"{root} {'holds no documents' if root.exists() else 'does not exist'}.{stay}")
            return
        sources = {source_name(name, path.relative_to(root)): (path, reason) for path, reason in found}
        run.skipped += [reason for _, reason in found if reason]
        unread = [source for source, (_, reason) in sources.items() if reason]
        for source in known - sources.keys():
            if is_under(source, name) and not any(is_under(source, other) for other in unread):
                self._stage_deletion(source, run)
        yield from ((source, path) for source, (path, reason) in sources.items() if not reason)

    def _stage(self, source: str, path: Path, run: _Run) -> None:
        file, published, earlier = SourceFile(path), run.published.get(source), run.waiting.get(source)
        content = digest(file.digest, self._chunking)
        if published and published.fields.get("digest") == content:
            run.unchanged += 1
            if earlier:
                with self._backend.transaction():
                    self._staging.remove(earlier.id)
        elif earlier and earlier.digest == content:
            run.staged[source] = earlier
        else:
            sections = file.sections(self._chunker)
            id_ = (
                published.id if published else earlier.id if earlier else self._free_id(run.scope_id, source)
            )
            passages = sum(len(section.spans) for section in sections)
            state: State = "changed" if published else "new"
            run.staged[source] = Waiting(id_, run.scope_id, source, state, now(), content, passages)
            with self._backend.transaction():
                self._staging.put(run.staged[source], sections)

    def _stage_deletion(self, source: str, run: _Run) -> None:
        with self._backend.transaction():
            if published := run.published.get(source):
                run.staged[source] = Waiting(
                    published.id, run.scope_id, source, "deleted", now(), scanned=True
                )
                self._staging.put(run.staged[source], [])
            else:
                self._staging.remove(run.waiting[source].id)

    def _free_id(self, scope_id: str, source: str) -> str:
        """The same on every machine. A tombstone is for good, so a purged file comes back under the next."""
        id_ = named_id(DOCUMENT, scope_id, source, self._author)
        while any(r.is_tombstone for r in self._backend.revisions.of_records([id_]).get(id_, ())):
            id_ = digest(id_)
        return id_
