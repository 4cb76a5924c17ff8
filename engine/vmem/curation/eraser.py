from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from vmem.curation.catalog import Catalog
from vmem.curation.purged_texts import PurgedTexts
from vmem.errors import StaleEditError, StoreError
from vmem.journal.journal import Change, Journal
from vmem.model.action import Action
from vmem.model.candidate import CANDIDATE
from vmem.model.document import STAGED_TEXT, STAGING
from vmem.model.ids import new_id
from vmem.model.memory import Purged
from vmem.model.query import Selection
from vmem.model.record import ABOUT, EntryQuery
from vmem.model.revision import SOURCE, Record, members, tombstone
from vmem.model.scope import GLOBAL, SCOPE, Extent
from vmem.model.session import SNAPSHOT
from vmem.ports.storage import VectorBackend
from vmem.scopes.directory import Scopes
from vmem.scopes.project import PLACES
from vmem.sessions.pauses import Pauses
from vmem.sessions.recaps import Recaps
from vmem.sessions.sent import Sessions

_ALWAYS_OUT_OF_REACH = (
    "exports, your own backups, machines that have yet to sync, and sessions that were given the text"
)
_UNFINISHED = ("purge", "unfinished")


class Eraser:
    """Purging: the one change that cannot be undone. Front ends ask first."""

    def __init__(
        self,
        backend: VectorBackend,
        journal: Journal,
        catalog: Catalog,
        scopes: Scopes,
        pauses: Pauses,
        recaps: Recaps,
    ) -> None:
        self._backend = backend
        self._journal = journal
        self._catalog = catalog
        self._scopes = scopes
        self._pauses = pauses
        self._recaps = recaps

    def purge(self, memory_ids: Iterable[str]) -> Purged:
        """Erase these memories and their twins, with every earlier version."""
        self._journal.caller.must_be_person("purge")
        with self._backend.transaction():
            memories = self._catalog.get_many(memory_ids)
            ids = {
                duplicate
                for m in memories
                for duplicate in self._catalog.duplicate_ids(m, forgotten_or_not=True)
            }
            self._erase(ids, self._journal.new_action("purged", "memory", len(memories)))
        return Purged(len(memories), self._beyond_reach())

    def purge_records(self, record_ids: Collection[str], noun: str) -> Purged:
        """Erase candidates, snapshots or the like, by their full ids."""
        self._journal.caller.must_be_person("purge")
        with self._backend.transaction():
            self._erase(record_ids, self._journal.new_action("purged", noun, len(record_ids)))
        return Purged(len(record_ids), self._beyond_reach())

    def follow_tombstones(self, record_ids: Collection[str]) -> None:
        """Erase what another machine has purged, inside the caller's transaction. Then call `finish`."""
        action = replace(self._journal.new_action("purged", "record", len(record_ids)), undoable=False)
        self._erase(record_ids, action)

    def _beyond_reach(self) -> tuple[str, ...]:
        server = ["the database server's free space, logs and backups"] if self._backend.team else []
        return (*self.finish(), *server, _ALWAYS_OUT_OF_REACH)

    def extent(self, name: str | None) -> Extent:
        holder = self._scopes.get(name)
        count = sum(
            self._catalog.count(Selection((holder.id,), state=s)) for s in ("live", "expired", "forgotten")
        )
        return Extent(holder, frozenset(scope.id for scope in self._scopes.members(holder.id)), count)

    def purge_scope(self, name: str | None, *, agreed: Extent | None = None) -> Purged:
        """Erase a scope: its memories, its receipts, its name and what ties it to folders.

        `agreed` is what the person was asked about. A scope that has grown since is refused.
        """
        self._journal.caller.must_be_person("purge")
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
            for key, place in self._backend.local.all(PLACES).items():
                if place["scope"] in erased_scopes:
                    self._backend.local.remove(PLACES, key)
        kept = ["the scope's own name, which its pause needs"] if paused else []
        return Purged(count, (*kept, *self._beyond_reach()))

    def finish(self) -> list[str]:
        """Clear the store's files of purged text. If that is cut short, maintenance comes back to it."""
        if not (owed := self._backend.local.get(*_UNFINISHED)):
            return []
        try:
            if not (out_of_reach := self._backend.scrub()):
                with self._backend.transaction():
                    if self._backend.local.get(*_UNFINISHED) == owed:
                        self._backend.local.remove(*_UNFINISHED)
        except StoreError as error:
            out_of_reach = [f"the database's free space ({error})"]
        return [f"{place}; `vmem maintain` tries again" for place in out_of_reach]

    def _erase_quotations(self, records: Sequence[Record], scope_ids: Collection[str] = ()) -> list[Record]:
        """Clear local state of these records' texts. Returns the records that quote them, and must go too."""
        ids, purged_texts = [record.id for record in records], PurgedTexts(records)
        linked = self._backend.entries.linked([f"{ABOUT}:{record_id}" for record_id in ids])
        dependent = {record_id for own in linked.values() for record_id in own}
        dependent.update(self._backend.entries.ids_in_scopes(scope_ids))
        for record_type in (CANDIDATE, SNAPSHOT):
            entries = self._backend.entries.select(EntryQuery(record_type))
            dependent.update(entry.id for entry in entries if purged_texts.quoted_in(dict(entry.fields)))
        others = [
            record for record in self._journal.records(dependent - set(ids)).values() if not record.purged
        ]

        quoting = [
            id_ for id_, prompt in self._backend.receipts.prompts().items() if purged_texts.quoted_in(prompt)
        ]
        self._backend.receipts.erase(ids, quoting, scope_ids)
        self._backend.conflicts.remove([conflict.id for conflict in self._backend.conflicts.involving(ids)])
        for document_id, staged in self._backend.local.all(STAGING).items():
            if document_id in ids or staged["scope"] in scope_ids:
                self._backend.local.remove(STAGING, document_id)
                self._backend.local.remove(STAGED_TEXT, document_id)
                self._backend.memories.remove(self._backend.memories.passage_ids([document_id]))
        sources = (key for record in (*records, *others) for key in members(record.fields, SOURCE))
        self._recaps.erase(
            purged_texts.quoted_in,
            scope_ids,
            {key.split(":")[1] for key in sources if key.startswith("session:")},
        )
        return others

    def _erase(self, record_ids: Collection[str], action: Action, scope_ids: Collection[str] = ()) -> None:
        records = list(self._journal.records(record_ids).values())
        self._backend.actions.add(action)
        self._backend.local.put(*_UNFINISHED, new_id())
        if team := self._backend.team:
            shared = team.unclaimed(record_ids)
            with team.as_everyone():
                quoting = self._erase_quotations(
                    [r for r in records if r.id in shared], set(scope_ids) - {GLOBAL}
                )
                self._write_tombstones([record for record in quoting if record.id not in record_ids], action)
        Sessions(self._backend).erase(record_ids)
        self._write_tombstones([*records, *self._erase_quotations(records, scope_ids)], action)

    def _write_tombstones(self, records: Sequence[Record], action: Action) -> None:
        # Scopes go last, since the memories in them must be taken out of their indexes first.
        for group in ([r for r in records if r.type != SCOPE], [r for r in records if r.type == SCOPE]):
            logs = self._backend.revisions.of_records([record.id for record in group]).values()
            self._backend.revisions.erase([r.id for log in logs for r in log if not r.is_tombstone])
            tombstones = [Change(r.id, r.type, tombstone(r.fields)) for r in group if not r.purged]
            self._journal.extend(action, tombstones)
