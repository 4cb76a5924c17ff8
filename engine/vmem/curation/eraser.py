"""Purges: the one change that cannot be undone. Front ends ask first."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from vmem.curation.catalog import Catalog
from vmem.errors import Message, StaleEditError, StoreBusyError, VmemError
from vmem.journal.journal import Change, Journal
from vmem.journal.passages import passages_of, sections_in
from vmem.journal.purges import bare_tombstone, marks_of, note_purges, tombstones_for_copies
from vmem.model.candidate import CANDIDATE
from vmem.model.document import CONTENT, DOCUMENT, STAGED_TEXT, STAGING
from vmem.model.ids import new_id, short_id
from vmem.model.memory import MEMORY, Purged
from vmem.model.query import STATES, Selection
from vmem.model.record import ABOUT, EntryQuery
from vmem.model.revision import SOURCE, Action, Record, Revision, members
from vmem.model.scope import GLOBAL, SCOPE, Extent, Scope
from vmem.model.session import SNAPSHOT
from vmem.ports.storage import FRAGMENTS, VectorBackend, memories_in
from vmem.scopes.directory import Scopes
from vmem.scopes.project import PLACES
from vmem.sessions.pauses import Pauses
from vmem.sessions.sent import Sessions
from vmem.text.purged import PurgedTexts, sentence_digests, whole_digests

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


class Erasure(Struct, frozen=True):
    """Works inside the caller's transaction."""

    backend: VectorBackend
    journal: Journal
    action: Action

    def erase(
        self,
        record_ids: Collection[str],
        scope_ids: Collection[str] = (),
        rewordings: Rewordings = no_rewordings,
    ) -> Erased:
        """Erase these records, and the entries, receipts and local state of these scopes."""
        in_scopes = self.backend.entries.ids_in_scopes(scope_ids)
        staged = self._unstage({*record_ids, *in_scopes}, scope_ids)
        records = list(self.journal.records({*record_ids, *in_scopes, *staged}).values())
        digests = {record.id: _digests(record, staged.get(record.id), rewordings) for record in records}
        if team := self.backend.team:
            shared = team.unclaimed(digests)
            own = [record for record in records if record.id in shared]
            # A staged version is this person's alone.
            wordings = {
                text for record in own for text in (*_versions(record, "text"), *_other_texts(record))
            }
            team.erase_copies(_parties(own), scope_ids, wordings, _topics(own))
        index = self.backend.purged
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
            keys = self.backend.local.erase([f"session:{session}" for session in sessions], PurgedTexts())
            self.backend.receipts.drop_sessions(sessions)
            self.backend.receipts.erase(keys, (), PurgedTexts(), ())

    def follow(
        self, logs: Collection[Sequence[Revision]], marks: Mapping[str, Collection[str]], erased: Erased
    ) -> None:
        """Repeat a purge in a backup, given what is left of the purged records in the store itself."""
        self.backend.purged.add(marks)
        revisions = [revision for log in logs for revision in log]
        revisions += tombstones_for_copies(self.backend, revisions)
        known = self.backend.revisions.owners([revision.id for revision in revisions])
        for of_scopes in (False, True):
            new = [r for r in revisions if r.id not in known and (r.record_type == SCOPE) == of_scopes]
            self.journal.receive(new, None)
        self.erase({revision.record_id for revision in revisions}, erased.scope_ids)
        own = self.backend.purged.marks_of(marks).values()
        self.backend.purged.discard(set().union(*own).difference(*marks.values()), marks)
        self.erase_sessions(erased.whole_sessions)

    def _unstage(self, record_ids: Collection[str], scope_ids: Collection[str]) -> dict[str, Any]:
        """Drop these documents' staged versions, and return their sections."""
        local, sections = self.backend.local, {}
        for document_id, staged in local.all(STAGING).items():
            if document_id in record_ids or staged["scope"] in scope_ids:
                sections[document_id] = local.get(STAGED_TEXT, document_id)
                local.remove(STAGING, document_id)
                local.remove(STAGED_TEXT, document_id)
                passages = self.backend.memories.passage_ids([document_id])
                self.backend.conflicts.remove([c.id for c in self.backend.conflicts.involving(passages)])
                self.backend.memories.remove(passages)
                # One that was never committed needs a record, to carry its tombstone.
                if not self.journal.records([document_id]):
                    self.journal.extend(
                        self.action, [Change(document_id, DOCUMENT, {"scope": staged["scope"]})]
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
        backend, ids = self.backend, {record.id for record in records}
        linked = backend.entries.linked([f"{ABOUT}:{record_id}" for record_id in ids])
        dependent = {record_id for own in linked.values() for record_id in own}
        dependent.update(backend.entries.ids_in_scopes(scope_ids))
        for record_type in (CANDIDATE, SNAPSHOT):
            entries = backend.entries.select(EntryQuery(record_type))
            dependent.update(entry.id for entry in entries if texts.quoted_in(dict(entry.fields)))
        others = [r for r in self.journal.records(dependent - set(spared)).values() if not r.purged]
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
        logs = self.backend.revisions.of_records([record.id for record in records])
        marks = {r.id: marks_of(r, logs[r.id]) | digests.get(r.id, set()) for r in records}
        self.backend.revisions.erase([r.id for log in logs.values() for r in log if not r.is_tombstone])
        # Scopes go last, since the memories in them must be taken out of their indexes first.
        for group in ([r for r in records if r.type != SCOPE], [r for r in records if r.type == SCOPE]):
            changes = [Change(r.id, r.type, bare_tombstone(r.fields)) for r in group if not r.purged]
            self.journal.extend(self.action, changes)
        note_purges(self.backend, marks)


def other_holders(backend: VectorBackend, texts: PurgedTexts) -> Iterator[tuple[str, set[str]]]:
    """Yield each memory or document that quotes the texts, with the digests that it quotes."""
    for state in STATES if texts else ():
        ids = backend.memories.ids(Selection(state=state, corpus="both"), "oldest")
        for memory in memories_in(backend, ids):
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


_ALWAYS_OUT_OF_REACH = (
    "exports, your own backups, machines that have yet to sync, and sessions that were given the text"
)
_MOST_SEARCHED = 100
_AREA = "purge"
_UNFINISHED = "unfinished"


class PurgeStep(Struct, frozen=True):
    """Extends purges to a place outside the database."""

    place: str
    before: Callable[[], object] = lambda: None
    """Runs ahead of the transaction, to bring in what waits to be written."""
    after: Callable[[Erased, PurgedTexts], Iterable[str] | None] = lambda *_: None
    """Runs after the commit, and in maintenance until it raises no error. It returns what it cannot reach."""
    rewordings: Rewordings = no_rewordings
    """Finds what the place holds of a memory's text in other words, so that those are purged with it."""


class Eraser(Struct, frozen=True):
    backend: VectorBackend
    journal: Journal
    catalog: Catalog
    scopes: Scopes
    pauses: Pauses
    steps: Sequence[PurgeStep]

    def purge(self, memory_ids: Iterable[str]) -> Purged:
        """Erase these memories and their duplicates, with every earlier version."""
        self._prepare()
        with self.backend.transaction():
            memories = self.catalog.get_many(memory_ids)
            groups = self.catalog.duplicates_of(memories, forgotten_or_not=True)
            ids = {id_ for group in groups.values() for id_ in group}
            self._erase(ids, self.journal.new_action("purged", "memory", len(memories)))
        return self._report(len(memories))

    def purge_records(self, record_ids: Collection[str], noun: str) -> Purged:
        """Erase candidates, snapshots or the like, by their full ids."""
        self._prepare()
        with self.backend.transaction():
            self._erase(record_ids, self.journal.new_action("purged", noun, len(record_ids)))
        return self._report(len(record_ids))

    def purge_sessions(self, sessions: Collection[str], record_ids: Collection[str]) -> Purged:
        """Erase these sessions' summaries and receipts, and these records that quote them."""
        self._prepare()
        with self.backend.transaction():
            action = self.journal.new_action("purged", "session", len(sessions))
            self._erase(record_ids, action, sessions=sessions)
        return self._report(len(sessions))

    def follow_tombstones(self, record_ids: Collection[str]) -> None:
        """Erase what another machine has purged, inside the caller's transaction. Then call `finish`."""
        action = replace(self.journal.new_action("purged", "record", len(record_ids)), undoable=False)
        self._erase(record_ids, action)

    def extent(self, name: str | None) -> Extent:
        holder = self.scopes.get(name)
        count = sum(self.catalog.count(Selection((holder.id,), state=s)) for s in STATES)
        return Extent(holder, frozenset(scope.id for scope in self.scopes.members(holder.id)), count)

    def purge_scope(self, name: str | None, *, agreed: Extent | None = None) -> Purged:
        """Erase a scope: its memories, its receipts, its name and what ties it to folders.

        `agreed` is what the person was asked about. A scope that has grown since is refused.
        """
        self._prepare()
        with self.backend.transaction():
            extent = self.extent(name)
            if agreed and extent.exceeds(agreed):
                raise StaleEditError("The scope has grown since you were asked, so nothing was purged.")
            holder, scope_ids, count = extent.scope, sorted(extent.merged_ids), extent.memories
            # Without its scope, a project that was paused on purpose would start to be remembered again.
            paused = any(pause.level == "scope" for pause in self.pauses.in_force(holder.id))
            erased_scopes = set() if paused else set(scope_ids) - {GLOBAL}
            doomed = [*self.backend.memories.ids_at_home_in(scope_ids), *erased_scopes]
            self._erase(doomed, self.journal.new_action("purged", "memory", count), scope_ids)
        kept = ["the scope's own name, which its pause needs"] if paused else []
        return self._report(count, *kept)

    def finish(self) -> list[str]:
        """Clear purged text from free space, backups and other files. Return where it may remain.

        If this fails or is cut short, maintenance comes back to it.
        """
        return self._finish([], set())

    def _finish(self, discarded: list[str], quoted_by: set[str]) -> list[str]:
        if not (owed := self.backend.local.all(_AREA, _UNFINISHED)):
            return []
        erased = Erased()
        # An older vmem noted no more than that something was owed.
        for each in (msgspec.convert(value, Erased) for value in owed.values() if isinstance(value, dict)):
            for name in (each.name for each in fields(Erased)):
                getattr(erased, name).update(getattr(each, name))
        index = self.backend.purged
        texts = PurgedTexts({*erased.keyed_digests, *map(index.keyed, erased.digests)}, key=index.key)
        erase_from = partial(self._erase_from, erased)
        every_step = [
            PurgeStep("other memories", after=partial(self._spare_shared_sentences, quoted_by)),
            *self.steps,
            PurgeStep("backups", after=lambda *_: discarded.extend(self.backend.revise_backups(erase_from))),
            PurgeStep("the database's free space", after=lambda *_: self.backend.scrub()),
        ]
        out_of_reach: list[str] = []
        failed = False
        for step in every_step:
            try:
                out_of_reach += step.after(erased, texts) or ()
            except (VmemError, OSError) as error:
                failed = True
                template = "{place} ({error}); `vmem maintain` tries again"
                out_of_reach.append(Message(template, place=step.place, error=str(error)))
        if not failed:
            with suppress(StoreBusyError), self.backend.transaction():
                for key in owed:
                    self.backend.local.remove(_AREA, key)
        return out_of_reach

    def _prepare(self) -> None:
        for step in self.steps:
            step.before()

    def _erase(
        self,
        record_ids: Collection[str],
        action: Action,
        scope_ids: Collection[str] = (),
        sessions: Collection[str] = (),
    ) -> None:
        self.backend.actions.add(action)
        erasure = Erasure(self.backend, self.journal, action)
        # Each search takes milliseconds, during which no one else can write.
        rewordings = self._rewordings if len(record_ids) <= _MOST_SEARCHED else no_rewordings
        erased = erasure.erase(record_ids, scope_ids, no_rewordings if scope_ids else rewordings)
        erased.whole_sessions.update(sessions)
        erasure.erase_sessions(sessions)
        self.backend.local.put(_AREA, f"{_UNFINISHED}-{new_id()}", erased, about=())

    def _rewordings(self, text: str) -> list[str]:
        return [sentence for step in self.steps for sentence in step.rewordings(text)]

    def _spare_shared_sentences(self, quoted_by: set[str], erased: Erased, texts: PurgedTexts) -> None:
        """Let in the sentences that other notes have too. It reads every note, so it holds no lock."""
        in_use: set[str] = set()
        for holder, found in other_holders(self.backend, texts):
            in_use |= found - erased.wholes
            quoted_by.update([holder] if found & erased.wholes else ())
        if in_use:
            with self.backend.transaction():
                self.backend.purged.discard(in_use, erased.record_ids)

    def _erase_from(self, erased: Erased, backup: VectorBackend) -> None:
        journal = Journal(backup, self.journal.caller, self.journal.author)
        action = replace(journal.new_action("purged", "record", 0), undoable=False)
        logs = self.backend.revisions.of_records(erased.record_ids).values()
        Erasure(backup, journal, action).follow(logs, self.backend.purged.marks_of(erased.record_ids), erased)

    def _report(self, count: int, *kept: str) -> Purged:
        discarded: list[str] = []
        quoted_by: set[str] = set()
        places = [*kept, *self._finish(discarded, quoted_by)]
        if quoted_by:
            ids = ", ".join(sorted(map(short_id, quoted_by))[:10])
            places.insert(0, Message("other memories or documents that quote it ({ids})", ids=ids))
        if self.backend.team:
            places.append("the database server's free space, logs and backups")
        return Purged(count, (*places, _ALWAYS_OUT_OF_REACH), tuple(discarded))
