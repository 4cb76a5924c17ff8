"""Erases records from one database, with everything in it that quotes them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from vmem.journal.journal import Change, Journal
from vmem.journal.passages import passages_of, sections_in
from vmem.journal.purges import bare_tombstone, marks_of, note_purges, tombstones_for_copies
from vmem.model.candidate import CANDIDATE
from vmem.model.document import CONTENT, DOCUMENT, STAGED_TEXT, STAGING
from vmem.model.memory import MEMORY
from vmem.model.query import STATES, Selection
from vmem.model.record import ABOUT, EntryQuery
from vmem.model.revision import (
    SOURCE,
    Action,
    Record,
    Revision,
    members,
)
from vmem.model.scope import SCOPE, Scope
from vmem.model.session import SNAPSHOT
from vmem.ports.storage import FRAGMENTS, VectorBackend
from vmem.scopes.project import PLACES
from vmem.sessions.sent import Sessions
from vmem.text.purged import PurgedTexts, sentence_digests, whole_digests

_BATCH = 1000
Rewordings = Callable[[str], Iterable[str]]
"""Returns the sentences that are known to say the same as a text."""


def no_rewordings(_text: str) -> Iterable[str]:
    return ()


@dataclass(slots=True)
class Erased:
    """What a purge took. It holds no text, and is stored until the purge is finished."""

    record_ids: set[str] = field(default_factory=set)
    scope_ids: set[str] = field(default_factory=set)
    sessions: set[str] = field(default_factory=set)
    """The sessions that the text came from."""
    whole_sessions: set[str] = field(default_factory=set)
    """The sessions that were purged themselves, with their receipts."""
    keyed_digests: set[str] = field(default_factory=set)
    wholes: set[str] = field(default_factory=set)
    """Those of the digests that recognise all of a memory."""
    digests: set[str] = field(default_factory=set)
    """What vmem 0.2 stored in place of keyed ones."""


class Erasure:
    """Works inside the caller's transaction."""

    def __init__(self, backend: VectorBackend, journal: Journal, action: Action) -> None:
        self._backend = backend
        self._journal = journal
        self._action = action

    def erase(
        self,
        record_ids: Collection[str],
        scope_ids: Collection[str] = (),
        rewordings: Rewordings = no_rewordings,
    ) -> Erased:
        """Erase these records, and the entries, receipts and local state of these scopes."""
        in_scopes = self._backend.entries.ids_in_scopes(scope_ids)
        staged = self._unstage({*record_ids, *in_scopes}, scope_ids)
        records = list(self._journal.records({*record_ids, *in_scopes, *staged}).values())
        digests = {record.id: _digests(record, staged.get(record.id), rewordings) for record in records}
        if team := self._backend.team:
            shared = team.unclaimed(digests)
            own = [record for record in records if record.id in shared]
            # A staged version is this person's alone.
            wordings = {
                text for record in own for text in (*_versions(record, "text"), *_other_texts(record))
            }
            team.erase_copies(_parties(own), scope_ids, wordings, _topics(own))
        index = self._backend.purged
        keyed = {index.keyed(found) for own in digests.values() for found in own}
        keyed.update(*index.marks_of(digests).values())  # All that is left of a copy that was never stored.
        erased = self._erase_quotations(records, PurgedTexts(keyed, key=index.key), scope_ids, digests.keys())
        texts = (text for r in records if r.type == MEMORY for text in _versions(r, "text"))
        erased.wholes.update(index.keyed(found) for text in texts for found in whole_digests(text))
        self._write_tombstones(records, digests)
        return erased

    def erase_sessions(self, sessions: Collection[str]) -> None:
        """Erase these sessions' receipts, and the local state that quotes them."""
        if sessions:
            keys = self._backend.local.erase([f"session:{session}" for session in sessions], PurgedTexts())
            self._backend.receipts.drop_sessions(sessions)
            self._backend.receipts.erase(keys, (), PurgedTexts(), ())

    def follow(
        self, logs: Collection[Sequence[Revision]], marks: Mapping[str, Collection[str]], erased: Erased
    ) -> None:
        """Repeat a purge in a backup, given what is left of the purged records in the store itself."""
        self._backend.purged.add(marks)
        revisions = [revision for log in logs for revision in log]
        revisions += tombstones_for_copies(self._backend, revisions)
        known = self._backend.revisions.owners([revision.id for revision in revisions])
        for of_scopes in (False, True):
            new = [r for r in revisions if r.id not in known and (r.record_type == SCOPE) == of_scopes]
            self._journal.receive(new, None)
        self.erase({revision.record_id for revision in revisions}, erased.scope_ids)
        own = self._backend.purged.marks_of(marks).values()
        self._backend.purged.discard(set().union(*own).difference(*marks.values()), marks)
        self.erase_sessions(erased.whole_sessions)

    def _unstage(self, record_ids: Collection[str], scope_ids: Collection[str]) -> dict[str, Any]:
        """Drop these documents' staged versions, and return their sections."""
        local, sections = self._backend.local, {}
        for document_id, staged in local.all(STAGING).items():
            if document_id in record_ids or staged["scope"] in scope_ids:
                sections[document_id] = local.get(STAGED_TEXT, document_id)
                local.remove(STAGING, document_id)
                local.remove(STAGED_TEXT, document_id)
                passages = self._backend.memories.passage_ids([document_id])
                self._backend.conflicts.remove([c.id for c in self._backend.conflicts.involving(passages)])
                self._backend.memories.remove(passages)
                # One that was never committed needs a record, to carry its tombstone.
                if not self._journal.records([document_id]):
                    self._journal.extend(
                        self._action, [Change(document_id, DOCUMENT, {"scope": staged["scope"]})]
                    )
        return sections

    def _erase_quotations(
        self,
        records: Sequence[Record],
        texts: PurgedTexts,
        scope_ids: Collection[str],
        spared: Collection[str],
    ) -> Erased:
        """Erase what quotes or depends on these records. The caller sees to those that are `spared`."""
        backend, ids = self._backend, {record.id for record in records}
        linked = backend.entries.linked([f"{ABOUT}:{record_id}" for record_id in ids])
        dependent = {record_id for own in linked.values() for record_id in own}
        dependent.update(backend.entries.ids_in_scopes(scope_ids))
        for record_type in (CANDIDATE, SNAPSHOT):
            entries = backend.entries.select(EntryQuery(record_type))
            dependent.update(entry.id for entry in entries if texts.quoted_in(dict(entry.fields)))
        others = [r for r in self._journal.records(dependent - set(spared)).values() if not r.purged]
        sources = (key for record in (*records, *others) for key in members(record.fields, SOURCE))
        sessions = {key.split(":")[1] for key in sources if key.startswith("session:")}
        erased = Erased(
            ids | {r.id for r in others}, set(scope_ids), sessions, keyed_digests=set(texts.digests)
        )

        Sessions(backend).erase(ids)
        names = {FRAGMENTS, *erased.record_ids, *scope_ids, *(f"session:{session}" for session in sessions)}
        # A receipt's line may point to a row of local state, such as a summary, by its key.
        keys = backend.local.erase(names, texts)
        parties = _parties(records)
        backend.receipts.erase({*parties, *erased.record_ids, *keys}, scope_ids, texts, _topics(records))
        backend.conflicts.remove([conflict.id for conflict in backend.conflicts.involving(parties)])
        for key, place in backend.local.all(PLACES).items():
            if place["scope"] in ids:
                backend.local.remove(PLACES, key)
        self._write_tombstones(others, {})
        return erased

    def _write_tombstones(self, records: Sequence[Record], digests: Mapping[str, set[str]]) -> None:
        logs = self._backend.revisions.of_records([record.id for record in records])
        marks = {r.id: marks_of(r, logs[r.id]) | digests.get(r.id, set()) for r in records}
        self._backend.revisions.erase([r.id for log in logs.values() for r in log if not r.is_tombstone])
        # Scopes go last, since the memories in them must be taken out of their indexes first.
        for group in ([r for r in records if r.type != SCOPE], [r for r in records if r.type == SCOPE]):
            changes = [Change(r.id, r.type, bare_tombstone(r.fields)) for r in group if not r.purged]
            self._journal.extend(self._action, changes)
        note_purges(self._backend, marks)


def other_holders(backend: VectorBackend, texts: PurgedTexts) -> Iterator[tuple[str, set[str]]]:
    """Yield each memory or document that quotes the texts, with the digests that it quotes."""
    for state in STATES if texts else ():
        ids = backend.memories.ids(Selection(state=state, corpus="both"), "oldest")
        for start in range(0, len(ids), _BATCH):
            for memory in backend.memories.get(ids[start : start + _BATCH]).values():
                if found := texts.found_in([memory.title, memory.text]):
                    yield memory.citation.document_id if memory.citation else memory.id, found


def _digests(record: Record, staged: Any, rewordings: Rewordings) -> set[str]:
    """Return the digests of every text that a record has ever had, and of their rewordings."""
    found: set[str] = set()
    for text in _versions(record, "text"):
        found.update(whole_digests(text), *map(sentence_digests, (text, *rewordings(text))))
    return found.union(*map(sentence_digests, _other_texts(record, staged)))


def _other_texts(record: Record, staged: Any = None) -> set[str]:
    others = [text for name in ("title", "goal", "outcome") for text in _versions(record, name)]
    others += [
        text for name in ("decisions", "open_steps") for own in _versions(record, name) for text in own
    ]
    for sections in (*_versions(record, CONTENT), staged or ()):
        others += [section[name] for section in sections for name in ("heading", "text")]
    return set(others)


def _parties(records: Sequence[Record]) -> list[str]:
    return [id_ for record in records for id_ in (record.id, *_passage_ids(record))]


def _topics(records: Sequence[Record]) -> set[str]:
    return {topic.split("/")[0] for record in records for topic in _versions(record, "topic")}


def _versions(record: Record, name: str) -> list[Any]:
    return [revision.fields[name] for revision in record.revisions if revision.fields.get(name)]


def _passage_ids(record: Record) -> Iterator[str]:
    for revision in record.revisions if record.type == DOCUMENT else ():
        made = passages_of(record.id, "", sections_in(revision.fields), Scope("", ""), revision.at)
        yield from (passage.id for passage, _ in made)
