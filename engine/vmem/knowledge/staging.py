"""Documents that wait for a commit. Their passages and vectors are stored, and nothing can recall them."""

from collections.abc import Collection
from datetime import datetime

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from vmem.journal.passages import overruled_in, passage_entry, passages_of, without
from vmem.model.document import CONTENT, STAGED_TEXT, STAGING, Document, Section, State
from vmem.model.memory import Memory
from vmem.model.scope import follow_merges
from vmem.ports.storage import VectorBackend

STAMPS = "document-stamps"
"""The area of local state with, for each document, what `stamp_of` said when its file was last read here."""


class StagedDocument(Struct, frozen=True):
    id: str
    scope: str
    path: str
    state: State
    at: datetime
    digest: str = ""
    passages: int = 0
    scanned: bool = False

    def listed(self) -> Document:
        return Document(self.id, self.path, self.scope, self.state, self.passages, self.at)


def published_fields(scope_id: str, source: str, digest: str, sections: list[Section]) -> dict[str, object]:
    passages = sum(len(section.spans) for section in sections)
    content = msgspec.json.decode(msgspec.json.encode(sections))
    about = {"scope": scope_id, "path": source, "digest": digest, "passages": passages}
    return {**about, CONTENT: content, "forgotten": False}


class Staging:
    """The documents that wait. Changes are made inside the caller's transaction."""

    def __init__(self, backend: VectorBackend) -> None:
        self._backend = backend

    def all(self, scope_ids: Collection[str] | None) -> dict[str, StagedDocument]:
        scopes = self._backend.scopes.all()
        waiting = msgspec.convert(self._backend.local.all(STAGING), dict[str, StagedDocument])
        if scope_ids is None:
            return waiting
        return {id_: each for id_, each in waiting.items() if follow_merges(each.scope, scopes) in scope_ids}

    def get(self, document_id: str) -> StagedDocument | None:
        stored = self._backend.local.get(STAGING, document_id)
        return msgspec.convert(stored, StagedDocument) if stored else None

    def sections(self, document_id: str) -> list[Section]:
        return msgspec.convert(self._backend.local.get(STAGED_TEXT, document_id) or [], list[Section])

    def passages(self, waiting: StagedDocument) -> list[Memory]:
        """Return all of the new version's passages, with those that the old one shares."""
        scopes = self._backend.scopes.all()
        scope = scopes[follow_merges(waiting.scope, scopes)]
        made = passages_of(waiting.id, waiting.path, self.sections(waiting.id), scope, waiting.at)
        overruled = overruled_in(self._backend, waiting.id)
        return [
            replace(
                p, text=without(p.text, overruled), citation=p.citation and replace(p.citation, staged=True)
            )
            for p, _ in made
        ]

    def put(self, waiting: StagedDocument, sections: list[Section]) -> None:
        """Stage sections. The caller has struck purged text from them, unless the person named the file."""
        self.update(waiting)
        self._backend.local.put(STAGED_TEXT, waiting.id, sections, about=[waiting.id], explicit=True)
        passages = self.passages(waiting)
        published = self._drop_passages(waiting.id, but={passage.id for passage in passages})
        self._backend.memories.put(
            [passage_entry(p, waiting.scope) for p in passages if p.id not in published]
        )

    def update(self, waiting: StagedDocument) -> None:
        self._backend.local.put(STAGING, waiting.id, waiting, about=())

    def remove(self, document_id: str) -> None:
        self._drop_passages(document_id, but=())
        self._backend.local.remove(STAGING, document_id)
        self._backend.local.remove(STAGED_TEXT, document_id)

    def drop_purged(self) -> None:
        """Drop the documents whose staged text a purge has taken, since their passages quote it too."""
        with self._backend.transaction():
            for document_id in self.all(None):
                if self._backend.local.get(STAGED_TEXT, document_id) is None:
                    self.remove(document_id)

    def _drop_passages(self, document_id: str, but: Collection[str]) -> set[str]:
        """Drop the staged passages, and return the ids of those that are published."""
        stored = self._backend.memories.get(self._backend.memories.passage_ids([document_id]))
        staged = {passage.id for passage in stored.values() if passage.citation and passage.citation.staged}
        gone = staged.difference(but)
        self._backend.conflicts.remove([conflict.id for conflict in self._backend.conflicts.involving(gone)])
        self._backend.memories.remove(gone)
        return stored.keys() - staged
