"""The documents of a scope: adding, publishing, removing and reading them."""

from __future__ import annotations

import builtins
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from vmem.curation.detection import DocumentScanner
from vmem.curation.eraser import Eraser
from vmem.errors import InvalidInputError, NotFoundError
from vmem.journal.journal import Change, Journal
from vmem.journal.passages import overruled_in, passages_of, sections_in, without
from vmem.knowledge.ingest import Ingest
from vmem.knowledge.sources import Roots, changes_in, is_under
from vmem.knowledge.staging import STAMPS, StagedDocument, Staging, published_fields
from vmem.model.conflict import CONTRADICTIONS, ConflictQuery
from vmem.model.document import DOCUMENT, Document, Staged
from vmem.model.memory import Memory, Purged
from vmem.model.progress import OnProgress, Progress, ignore_progress
from vmem.model.query import Hit, Selection
from vmem.model.record import EntryQuery
from vmem.model.revision import Action
from vmem.model.scope import Scope
from vmem.model.session import Reference
from vmem.ports.storage import VectorBackend
from vmem.retrieval.embeddings import Embeddings
from vmem.retrieval.searcher import Searcher
from vmem.scopes.directory import Scopes, with_merged
from vmem.validation import one_by_prefix

MOST_PASSAGES_AT_ONCE = 5000


class Library(Struct, frozen=True):
    _backend: VectorBackend
    _journal: Journal
    _scopes: Scopes
    _embeddings: Embeddings
    _searcher: Searcher
    _staging: Staging
    _ingest: Callable[[], Ingest]

    def add(
        self,
        paths: Sequence[str | Path] = (),
        scope: str | None = None,
        on_progress: OnProgress = ignore_progress,
    ) -> Staged:
        """Stage what is new, changed or gone. With no paths, look again at all that were added here."""
        return self._add(self._paths(paths, scope), scope, on_progress, named=bool(paths))

    def _add(
        self, paths: Sequence[Path], scope: str | None, on_progress: OnProgress, *, named: bool
    ) -> Staged:
        scope_id = self._scopes.find_or_create(scope).id
        return self._ingest().add(paths, scope_id, self._roots(scope_id), on_progress, named=named)

    def watch(
        self, paths: Sequence[str | Path], scope: str | None, stop: threading.Event
    ) -> Iterator[Staged]:
        """Publish what changes, as it changes. What else is staged goes on waiting."""
        roots = self._paths(paths, scope)
        for _ in changes_in(roots, stop):
            staged = self._add(roots, scope, ignore_progress, named=False)
            self.commit(scope, only={document.id for document in staged.documents})
            yield staged

    def _paths(self, given: Sequence[str | Path], scope: str | None) -> builtins.list[Path]:
        try:
            named = [given] if isinstance(given, str | Path) else given
            paths = [Path(path).expanduser().resolve() for path in named]
        except (OSError, RuntimeError, ValueError) as error:
            raise InvalidInputError("That path cannot be followed: {reason}", reason=str(error)) from None
        if not (paths := paths or builtins.list(self._roots(self._scopes.find(scope).id).all().values())):
            raise InvalidInputError("Nothing has been added here yet. Name a file or folder.")
        return paths

    def list(self, scope_ids: tuple[str, ...] | None = None) -> builtins.list[Document]:
        """Return what waits for a commit, then what is published, each in order of source."""
        homes = None if scope_ids is None else with_merged(self._backend, scope_ids)
        documents = {}
        for e in self._backend.entries.select(EntryQuery(DOCUMENT, "live", homes)):
            path, passages = e.fields.get("path") or "", e.fields.get("passages") or 0
            documents[e.id] = Document(e.id, path, e.scope_id, "published", passages, e.updated_at)
        documents |= {id_: each.listed() for id_, each in self._staging.all(scope_ids).items()}
        return sorted(
            documents.values(), key=lambda document: (document.state == "published", document.source)
        )

    def passages(self, document: Document) -> builtins.list[Memory]:
        """Return a document's passages in order. For a staged one, those that a commit would publish."""
        if waiting := self._staging.get(document.id):
            return self._staging.passages(waiting)
        stored = self._backend.memories.get(self._backend.memories.passage_ids([document.id])).values()
        return sorted(
            stored,
            key=lambda passage: (passage.citation.first, passage.citation.last) if passage.citation else (),
        )

    def commit(
        self,
        scope: str | None = None,
        on_progress: OnProgress = ignore_progress,
        *,
        only: Collection[str] | None = None,
    ) -> Action | None:
        """Publish what is staged, as one action. Conflicts that nobody has decided stay open."""
        scope_id = self._scopes.find(scope).id
        self._ingest().finish(scope_id, on_progress)
        waiting, count = self._waiting(scope_id, only), 0
        action = self._journal.new_action("published", DOCUMENT, 1)
        # A very large commit takes a transaction for each document, which lets other writers in between.
        is_large = sum(each.passages for each in waiting) > MOST_PASSAGES_AT_ONCE
        with nullcontext() if is_large else self._backend.transaction():
            for done, each in enumerate(waiting):
                on_progress(Progress("Publishing", done, len(waiting)))
                with self._backend.transaction():
                    if self._staging.get(each.id) != each:
                        continue
                    self._journal.write(action, [self._change(each)])
                    if each.state == "new" and each.scanned:
                        self._backend.memories.mark_examined(self._staging.passages(each))
                    self._staging.remove(each.id)
                count += 1
        if not count:
            return None
        self._embeddings.fill(self._backend.memories.passage_ids([each.id for each in waiting]), on_progress)
        DocumentScanner(self._backend).catch_up()
        return replace(action, count=count)

    def discard(self, scope: str | None = None, *, only: Collection[str] | None = None) -> int:
        """Drop what is staged. Published documents stay as they are."""
        with self._backend.transaction():
            waiting = self._waiting(self._scopes.find(scope).id, only)
            for each in waiting:
                self._staging.remove(each.id)
        return len(waiting)

    def named(self, sources: Sequence[str], scope: str | None = None) -> builtins.list[Document]:
        """Find documents by source, folder, path or id. A name that matches nothing is refused."""
        scope_id = self._scopes.find(scope).id
        documents, roots = self.list((scope_id,)), self._roots(scope_id)
        found: dict[str, Document] = {}
        for given in sources:
            names = (given.rstrip("/"), roots.name_of(given))
            matches = [
                d
                for d in documents
                if given in (d.id, d.short_id) or any(is_under(d.source, n) for n in names)
            ]
            if not matches:
                template = "No document here comes from {path}. `vmem kb list` shows them."
                raise NotFoundError(template, path=given)
            found |= {document.id: document for document in matches}
        return builtins.list(found.values())

    def remove(self, documents: Sequence[Document]) -> Action:
        """Take documents out, undoably. The files are not touched."""
        action = self._journal.new_action("removed", "document", len(documents))
        with self._backend.transaction():
            for document in documents:
                self._staging.remove(document.id)
                self._backend.local.put(STAMPS, document.id, "removed", about=())
            changes = [Change(d.id, DOCUMENT, {"forgotten": True}) for d in documents if d.state != "new"]
            self._journal.write(action, changes)
            self._forget_empty_roots(documents)
        return action

    def purge(self, documents: Sequence[Document], eraser: Eraser) -> Purged:
        """Erase documents, staged or published, with their earlier versions. The files are not touched."""
        with self._backend.transaction():
            self._forget_empty_roots(documents)
        return eraser.purge_records([document.id for document in documents], DOCUMENT)

    def _forget_empty_roots(self, leaving: Sequence[Document]) -> None:
        ids = {document.id for document in leaving}
        for scope_id in {document.scope_id for document in leaving}:
            roots, left = self._roots(scope_id), [d for d in self.list((scope_id,)) if d.id not in ids]
            for name in roots.all():
                if not any(is_under(document.source, name) for document in left):
                    roots.forget(name)

    def search(self, query: str, scope: str | None = None, *, limit: int = 10) -> builtins.list[Hit]:
        return self._searcher.recall(query, Selection(self._scopes.visible(scope), corpus="passages"), limit)

    def expand(self, passage_id: str) -> Reference:
        """Return the whole section that a passage is from."""
        return one_by_prefix(passage_id, self.references, "passage", "vmem kb search")

    def references(self, prefix: str) -> builtins.list[Reference]:
        found = self._backend.memories.get(self._backend.memories.ids_starting(prefix, 10, "passages"))
        return [reference for passage in found.values() if (reference := self._section_of(passage))]

    def _section_of(self, passage: Memory) -> Reference | None:
        if (citation := passage.citation) is None:
            return None
        id_, scope = citation.document_id, Scope(passage.scope_id, passage.scope)
        sections = sections_in(self._journal.records([id_])[id_].fields)
        made = list(passages_of(id_, citation.source, sections, scope, passage.updated_at))
        section = next(section for each, section in made if each.id == passage.id)
        text = without(section.text, overruled_in(self._backend, id_)).strip("\n")
        source = str(replace(citation, first=section.lines[0][0], last=section.lines[-1][1]))
        siblings = tuple(each.id for each, own in made if own is section)
        query = ConflictQuery(self._scopes.visible(), CONTRADICTIONS, siblings)
        parties = {party.memory_id for each in self._backend.conflicts.open(query) for party in each.parties}
        others = tuple(sorted(parties.difference(siblings)))
        titled = f"{section.heading}\n\n{text}".lstrip("\n")
        return Reference(passage.id, "section", titled, passage.updated_at, scope.id, source, others)

    def _change(self, waiting: StagedDocument) -> Change:
        if waiting.state == "deleted":
            return Change(waiting.id, DOCUMENT, {"forgotten": True})
        sections = self._staging.sections(waiting.id)
        return Change(
            waiting.id, DOCUMENT, published_fields(waiting.scope, waiting.path, waiting.digest, sections)
        )

    def _waiting(self, scope_id: str, only: Collection[str] | None) -> builtins.list[StagedDocument]:
        return [each for each in self._staging.all((scope_id,)).values() if only is None or each.id in only]

    def _roots(self, scope_id: str) -> Roots:
        return Roots(self._backend, scope_id, Path(self._scopes.project_root()))
