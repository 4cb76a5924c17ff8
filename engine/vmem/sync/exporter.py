"""Gathers what an export holds, for a serializer to write."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from vmem.journal.journal import Journal
from vmem.journal.purges import bare_tombstone
from vmem.model.bundle import Bundle, Export
from vmem.model.clock import now
from vmem.model.memory import LISTS, Memory
from vmem.model.plan import Exported
from vmem.model.progress import OnProgress, Progress
from vmem.model.query import Selection
from vmem.model.revision import PURGED, Revision, fold
from vmem.ports.storage import VectorBackend
from vmem.ports.sync import Serializer
from vmem.retrieval.embeddings import Embeddings
from vmem.sync.sanitizer import screened
from vmem.sync.selection import (
    as_it_stands,
    departure_notice,
    forgetting_notice,
    named_scopes,
    within,
)
from vmem.text.secrets import redact

_BATCH = 2000


class Exporter:
    def __init__(
        self, backend: VectorBackend, journal: Journal, embeddings: Embeddings, machine: str
    ) -> None:
        self._backend = backend
        self._journal = journal
        self._embeddings = embeddings
        self._machine = machine

    def write(
        self,
        serializer: Serializer,
        path: Path,
        scopes: Sequence[str],
        on_progress: OnProgress,
        *,
        overwrite: bool,
    ) -> Exported:
        """Export the whole store with its history, or the named `scopes` as they stand."""
        bundle = Bundle(self._journal.node(), self._machine, now(), ())
        memories: list[Memory] = []
        with self._backend.snapshot():
            scope_ids = tuple(named_scopes(scopes, self._backend.scopes.all())) if scopes else None
            count = self._backend.memories.count(Selection(scope_ids))
            if serializer.carries == "memories":
                memories = list(
                    map(redacted, self._backend.memories.page(Selection(scope_ids), "oldest", 0, None))
                )
            else:
                bundle = replace(bundle, revisions=self._revisions(scope_ids, on_progress))
            if serializer.carries == "vectors" and (model := self._embeddings.model):
                ids = self._backend.memories.ids(Selection(scope_ids, corpus="both"), "oldest")
                bundle = replace(bundle, model=model, vectors=self._backend.vectors.packed(model, ids))
        on_progress(Progress("Writing the export"))
        serializer.write(Export(bundle, memories), path, overwrite=overwrite)
        return Exported(str(path), count, len(bundle.revisions))

    def _revisions(self, scope_ids: tuple[str, ...] | None, on_progress: OnProgress) -> list[Revision]:
        logs = dict(self._logs(on_progress))
        return [
            revision
            for log in (logs.values() if scope_ids is None else _partial(logs, set(scope_ids)))
            for revision in screened(log, purged=any(revision.is_tombstone for revision in log))
        ]

    def _logs(self, on_progress: OnProgress) -> Iterator[tuple[str, list[Revision]]]:
        ids = self._backend.revisions.record_ids()
        for start in range(0, len(ids), _BATCH):
            if start:
                on_progress(Progress("Reading the store", start, len(ids)))
            logs = self._backend.revisions.of_records(batch := ids[start : start + _BATCH])
            yield from ((record_id, list(map(_without_marks, logs[record_id]))) for record_id in batch)


def _without_marks(revision: Revision) -> Revision:
    return replace(revision, fields=bare_tombstone(revision.fields)) if revision.is_tombstone else revision


def _partial(logs: Mapping[str, list[Revision]], scope_ids: set[str]) -> Iterator[list[Revision]]:
    records = list(filter(None, map(fold, logs.values())))
    chosen = within(scope_ids, records)
    for record in records:
        if record.purged:
            yield [replace(r, fields={PURGED: True}) if r.is_tombstone else r for r in logs[record.id]]
        elif record.id in chosen:
            notice = forgetting_notice(record)
            yield [notice] if notice else as_it_stands(record, scope_ids)
        elif notice := departure_notice(record, scope_ids):
            yield [notice]


def redacted(memory: Memory) -> Memory:
    """Redact it again: this vmem may know a kind of secret that the one that saved it did not."""
    fields: dict[str, Any] = {name: redact(getattr(memory, name)) for name in ("text", "title", "source")}
    fields |= {name: tuple(map(redact, getattr(memory, name))) for name in LISTS}
    return replace(memory, **fields)
