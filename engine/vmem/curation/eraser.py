"""Purges: the one change that cannot be undone. Front ends ask first."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import fields
from functools import partial

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from vmem.curation.catalog import Catalog
from vmem.curation.erasure import Erased, Erasure, Rewordings, no_rewordings, other_holders
from vmem.errors import Message, StaleEditError, StoreBusyError, VmemError
from vmem.journal.journal import Journal
from vmem.model.ids import new_id, short_id
from vmem.model.memory import Purged
from vmem.model.query import STATES, Selection
from vmem.model.revision import Action
from vmem.model.scope import GLOBAL, Extent
from vmem.ports.storage import VectorBackend
from vmem.scopes.directory import Scopes
from vmem.sessions.pauses import Pauses
from vmem.text.purged import PurgedTexts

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


class Eraser:
    def __init__(
        self,
        backend: VectorBackend,
        journal: Journal,
        catalog: Catalog,
        scopes: Scopes,
        pauses: Pauses,
        steps: Sequence[PurgeStep],
    ) -> None:
        self._backend = backend
        self._journal = journal
        self._catalog = catalog
        self._scopes = scopes
        self._pauses = pauses
        self._steps = steps

    def purge(self, memory_ids: Iterable[str]) -> Purged:
        """Erase these memories and their duplicates, with every earlier version."""
        self._prepare()
        with self._backend.transaction():
            memories = self._catalog.get_many(memory_ids)
            groups = self._catalog.duplicates_of(memories, forgotten_or_not=True)
            ids = {id_ for group in groups.values() for id_ in group}
            self._erase(ids, self._journal.new_action("purged", "memory", len(memories)))
        return self._report(len(memories))

    def purge_records(self, record_ids: Collection[str], noun: str) -> Purged:
        """Erase candidates, snapshots or the like, by their full ids."""
        self._prepare()
        with self._backend.transaction():
            self._erase(record_ids, self._journal.new_action("purged", noun, len(record_ids)))
        return self._report(len(record_ids))

    def purge_sessions(self, sessions: Collection[str], record_ids: Collection[str]) -> Purged:
        """Erase these sessions' summaries and receipts, and these records that quote them."""
        self._prepare()
        with self._backend.transaction():
            action = self._journal.new_action("purged", "session", len(sessions))
            self._erase(record_ids, action, sessions=sessions)
        return self._report(len(sessions))

    def follow_tombstones(self, record_ids: Collection[str]) -> None:
        """Erase what another machine has purged, inside the caller's transaction. Then call `finish`."""
        action = replace(self._journal.new_action("purged", "record", len(record_ids)), undoable=False)
        self._erase(record_ids, action)

    def extent(self, name: str | None) -> Extent:
        holder = self._scopes.get(name)
        count = sum(self._catalog.count(Selection((holder.id,), state=s)) for s in STATES)
        return Extent(holder, frozenset(scope.id for scope in self._scopes.members(holder.id)), count)

    def purge_scope(self, name: str | None, *, agreed: Extent | None = None) -> Purged:
        """Erase a scope: its memories, its receipts, its name and what ties it to folders.

        `agreed` is what the person was asked about. A scope that has grown since is refused.
        """
        self._prepare()
        with self._backend.transaction():
            extent = self.extent(name)
            if agreed and extent.exceeds(agreed):
                raise StaleEditError("The scope has grown since you were asked, so nothing was purged.")
            holder, scope_ids, count = extent.scope, sorted(extent.merged_ids), extent.memories
            # Without its scope, a project that was paused on purpose would start to be remembered again.
            paused = any(pause.level == "scope" for pause in self._pauses.in_force(holder.id))
            erased_scopes = set() if paused else set(scope_ids) - {GLOBAL}
            doomed = [*self._backend.memories.ids_at_home_in(scope_ids), *erased_scopes]
            self._erase(doomed, self._journal.new_action("purged", "memory", count), scope_ids)
        kept = ["the scope's own name, which its pause needs"] if paused else []
        return self._report(count, *kept)

    def finish(self) -> list[str]:
        """Clear purged text from free space, backups and other files. Return where it may remain.

        If this fails or is cut short, maintenance comes back to it.
        """
        return self._finish([], set())

    def _finish(self, discarded: list[str], quoted_by: set[str]) -> list[str]:
        if not (owed := self._backend.local.all(_AREA, _UNFINISHED)):
            return []
        erased = Erased()
        # An older vmem noted no more than that something was owed.
        for each in (msgspec.convert(value, Erased) for value in owed.values() if isinstance(value, dict)):
            for name in (field.name for field in fields(Erased)):
                getattr(erased, name).update(getattr(each, name))
        index = self._backend.purged
        texts = PurgedTexts({*erased.keyed_digests, *map(index.keyed, erased.digests)}, key=index.key)
        every_step = [
            PurgeStep("other memories", after=partial(self._spare_shared_sentences, quoted_by)),
            *self._steps,
            PurgeStep("backups", after=lambda *_: self._erase_from_backups(discarded, erased)),
            PurgeStep("the database's free space", after=lambda *_: self._backend.scrub()),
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
            with suppress(StoreBusyError), self._backend.transaction():
                for key in owed:
                    self._backend.local.remove(_AREA, key)
        return out_of_reach

    def _prepare(self) -> None:
        for step in self._steps:
            step.before()

    def _erase(
        self,
        record_ids: Collection[str],
        action: Action,
        scope_ids: Collection[str] = (),
        sessions: Collection[str] = (),
    ) -> None:
        self._backend.actions.add(action)
        erasure = Erasure(self._backend, self._journal, action)
        # Each search takes milliseconds, during which no one else can write.
        rewordings = self._rewordings if len(record_ids) <= _MOST_SEARCHED else no_rewordings
        erased = erasure.erase(record_ids, scope_ids, no_rewordings if scope_ids else rewordings)
        erased.whole_sessions.update(sessions)
        erasure.erase_sessions(sessions)
        self._backend.local.put(_AREA, f"{_UNFINISHED}-{new_id()}", erased, about=())

    def _rewordings(self, text: str) -> list[str]:
        return [sentence for step in self._steps for sentence in step.rewordings(text)]

    def _spare_shared_sentences(self, quoted_by: set[str], erased: Erased, texts: PurgedTexts) -> None:
        """Let in the sentences that other notes have too. It reads every note, so it holds no lock."""
        in_use: set[str] = set()
        for holder, found in other_holders(self._backend, texts):
            in_use |= found - erased.wholes
            quoted_by.update([holder] if found & erased.wholes else ())
        if in_use:
            with self._backend.transaction():
                self._backend.purged.discard(in_use, erased.record_ids)

    def _erase_from_backups(self, discarded: list[str], erased: Erased) -> None:
        discarded += self._backend.revise_backups(partial(self._erase_from, erased))

    def _erase_from(self, erased: Erased, backup: VectorBackend) -> None:
        journal = Journal(backup, self._journal.caller, self._journal.author)
        action = replace(journal.new_action("purged", "record", 0), undoable=False)
        logs = self._backend.revisions.of_records(erased.record_ids).values()
        Erasure(backup, journal, action).follow(
            logs, self._backend.purged.marks_of(erased.record_ids), erased
        )

    def _report(self, count: int, *kept: str) -> Purged:
        discarded: list[str] = []
        quoted_by: set[str] = set()
        places = [*kept, *self._finish(discarded, quoted_by)]
        if quoted_by:
            ids = ", ".join(sorted(map(short_id, quoted_by))[:10])
            places.insert(0, Message("other memories or documents that quote it ({ids})", ids=ids))
        if self._backend.team:
            places.append("the database server's free space, logs and backups")
        return Purged(count, (*places, _ALWAYS_OUT_OF_REACH), tuple(discarded))
