"""Works out what incoming revisions would change. It writes nothing."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations

from msgspec import json
from msgspec.structs import replace

from vmem.conflicts.resolvers import edit_conflict_sides
from vmem.errors import Message
from vmem.journal.purges import tombstones_for_copies
from vmem.model.candidate import CANDIDATE
from vmem.model.clock import is_far_ahead
from vmem.model.conflict import EDIT, FORGOTTEN, Conflict, edit_conflict_reason, open_edit_conflicts, value_of
from vmem.model.document import COLLECTION, DOCUMENT
from vmem.model.ids import digest, short_id
from vmem.model.memory import MEMORY, TRIGGERS
from vmem.model.plan import DIFFERENCES, Difference, ImportConflict, Incoming, Item, Plan
from vmem.model.progress import OnProgress, Progress
from vmem.model.query import Selection
from vmem.model.revision import SOURCE, Record, Revision, fold
from vmem.model.scope import GLOBAL, SCOPE, Scope, follow_merges, scope_from
from vmem.model.session import SNAPSHOT
from vmem.ports.storage import VectorBackend
from vmem.sync.sanitizer import flaw_in, screened, unusable
from vmem.sync.selection import (
    DEPARTURE,
    departure_notice,
    emptied,
    named_scopes,
    outdated_stand_ins,
    stand_in,
    within,
)
from vmem.text.cleaning import dedupe_key

_ID = re.compile("[0-9a-f]{32}")
_CHANGED_DIGITS = 12
_BATCH = 2000
_LISTED_WHEN_NEW = (MEMORY, DOCUMENT, SNAPSHOT, COLLECTION, CANDIDATE)
_NAMING_FIELDS = ("text", "path", "name", "goal")
_BOOKKEEPING = ("key", "origin", "created", "followed", "accepted", "left")

_Logs = Mapping[str, Sequence[Revision]]


def make_plan(
    backend: VectorBackend, incoming: Incoming, on_progress: OnProgress, scopes: Sequence[str] = ()
) -> Plan:
    """Return what these revisions would change. With `scopes`, only what belongs to those."""
    with backend.snapshot():
        return _Planner(backend, _with_own_copies(backend, incoming)).plan(scopes, on_progress)


def by_record(revisions: Iterable[Revision]) -> dict[str, list[Revision]]:
    logs = defaultdict(list)
    for revision in {revision.id: revision for revision in revisions}.values():
        logs[revision.record_id].append(revision)
    return dict(logs)


def label_of(record: Record) -> str:
    """Return what a person knows a record by, even while its purge waits to be confirmed."""
    versions = (record.fields, *(revision.fields for revision in reversed(record.revisions)))
    names = (fields.get(name) for fields in versions for name in _NAMING_FIELDS)
    return next((name for name in names if name and isinstance(name, str)), "")


class _Planner:
    def __init__(self, backend: VectorBackend, incoming: Incoming) -> None:
        self._backend = backend
        self._incoming = incoming
        self._scopes = backend.scopes.all()
        self._skipped = list(incoming.skipped)
        self._warnings = list(incoming.warnings)
        self._triggers: dict[tuple[str, str], frozenset[str]] = {}
        """For each scope and text that is here or arriving, its triggers."""

    def plan(self, scope_names: Sequence[str], on_progress: OnProgress) -> Plan:
        revisions = [r for r in self._incoming.revisions if r.record_type != DEPARTURE]
        notices = [r for r in self._incoming.revisions if r.record_type == DEPARTURE and not flaw_in(r)]
        copies = tombstones_for_copies(self._backend, revisions)
        theirs = by_record([*revisions, *copies, *self._stand_ins(notices)])
        # Scopes first, since the other records are listed under their names.
        ids = sorted(theirs, key=lambda record_id: theirs[record_id][0].record_type != SCOPE)
        arriving: dict[str, Sequence[Revision]] = {}
        items: list[Item] = []
        placed: list[Record] = []
        for start in range(0, len(ids), _BATCH):
            if start:
                on_progress(Progress("Comparing", start, len(ids)))
            batch = {record_id: theirs[record_id] for record_id in ids[start : start + _BATCH]}
            found = []
            for record_id, new, before, after in self._merged(batch):
                placed += [after] if after and scope_names else []
                if new:
                    arriving[record_id] = new
                    found += [(item, after) for item in self._item(new, before, after) if after]
            items += self._without_duplicates(found)
        if scope_names:
            scope_ids = named_scopes(scope_names, self._scopes)
            chosen = within(scope_ids, placed)
            arriving = {record_id: new for record_id, new in arriving.items() if record_id in chosen}
            items = [item for item in items if item.id in chosen]
            # A wider file shows the move itself, which this store must not take.
            leaving = (departure_notice(record, scope_ids) for record in placed if record.id not in chosen)
            for record_id, new, before, after in self._merged(by_record(self._stand_ins(leaving))):
                if before and within(scope_ids, [before]):
                    arriving[record_id] = new
                    items += self._item(new, before, after)
        if ahead := sum(is_far_ahead(revision.clock) for new in arriving.values() for revision in new):
            template = (
                "The clock of {sender} is over a day ahead of this one (changes: {count}). "
                "An edit that you make from now on still replaces them."
            )
            self._warnings.append(Message(template, sender=self._incoming.sender, count=ahead))
        items.sort(key=lambda item: DIFFERENCES.index(item.difference))
        absent = self._absent(theirs, scope_names)
        return Plan(self._incoming, items, arriving, absent, tuple(self._skipped), tuple(self._warnings))

    def _stand_ins(self, notices: Iterable[Revision | None]) -> Iterator[Revision]:
        by_memory = {notice.fields[MEMORY]: notice for notice in notices if notice}
        for memory_id, log in self._backend.revisions.of_records(by_memory).items():
            if (record := fold(log)) and (revision := stand_in(record, by_memory[memory_id])):
                yield revision

    def _merged(self, theirs: _Logs) -> Iterator[tuple[str, list[Revision], Record | None, Record | None]]:
        """Yield each record's new revisions, and its state without and with them."""
        ours = self._backend.revisions.of_records(theirs)
        known = {revision.id for log in ours.values() for revision in log}
        taken = self._backend.revisions.owners(
            [r.id for log in theirs.values() for r in log if r.id not in known]
        )
        for record_id, log in theirs.items():
            own = ours.get(record_id, [])
            record_type = (own or log)[0].record_type
            new = [r for r in log if r.id not in known and self._is_sound(r, record_type, r.id in taken)]
            purged = any(revision.is_tombstone for revision in (*own, *new))
            if purged or not self._incoming.is_redacted:
                new = screened(new, purged=purged)
            if record_type == CANDIDATE and not (purged or self._incoming.is_own):
                new = list(map(unusable, new))
            before = fold(own)
            if own and new and (outdated := outdated_stand_ins([*own, *new])):
                own, new = emptied(own, outdated), emptied(new, outdated)
            after = fold([*own, *new]) if new else before
            if new and after and after.type == MEMORY and not (after.purged or label_of(after).strip()):
                self._skipped.append(f"memory {short_id(record_id)}: it has no text")
                continue
            if new and len(after.revisions if after else ()) < len(own) + len(new):
                self._skipped.append(
                    f"{record_type} {short_id(record_id)}: a change waits for an earlier one that is missing"
                )
            if new and after and after.type == SCOPE and not after.purged:
                self._note_scope(scope_from(after), is_new=before is None)
            yield record_id, new, before, after

    def _is_sound(self, revision: Revision, record_type: str, id_is_taken: bool) -> bool:
        if id_is_taken or revision.record_type != record_type or revision.record_id == GLOBAL:
            flaw = "its id belongs to something else"
        else:
            flaw = flaw_in(revision)
        if flaw:
            self._skipped.append(f"{revision.record_type} {short_id(revision.record_id)}: {flaw}")
        return not flaw

    def _note_scope(self, scope: Scope, *, is_new: bool) -> None:
        namesakes = [other for other in self._scopes.values() if other.name == scope.name]
        if is_new and namesakes and not scope.merged_into and not share_a_remote(scope, namesakes[0]):
            template = (
                'The scope "{name}" there is not known to be the one here, so it arrives as "{name}-{mark}". '
                "If they are one project, run `vmem scope merge {both}`."
            )
            mark = scope.id[:4]
            both = shlex.join([f"{scope.name}-{mark}", scope.name])
            self._warnings.append(Message(template, name=scope.name, mark=mark, both=both))
        self._scopes[scope.id] = scope

    def _item(self, new: Sequence[Revision], before: Record | None, after: Record | None) -> Iterator[Item]:
        if after is None or (before and before.purged) or (after.purged and before is None):
            return
        state = before if before and after.purged else after
        item = Item(after.id, after.type, "new", self._scope_of(state).name, label_of(state))
        if after.type == MEMORY:
            details = {name: value_of(state.fields.get(name), name) for name in ("title", "source", "guard")}
            details |= {name: tuple(state.fields.get(name) or ()) for name in TRIGGERS}
            item = replace(item, **details)
        if after.purged:
            yield replace(item, difference="purged")
        elif conflicts := tuple(self._import_conflicts(new, before, after)):
            yield replace(
                item, difference="conflicting", before=label_of(before or after), conflicts=conflicts
            )
        elif before is None:
            waits = after.type != CANDIDATE or after.fields.get("status") == "waiting"
            if after.type in _LISTED_WHEN_NEW and waits:
                yield replace(item, difference="forgotten") if after.fields.get(FORGOTTEN) else item
        elif after.type in (*_LISTED_WHEN_NEW, SCOPE) and (fields := _changed_fields(before, after)):
            gone = FORGOTTEN in fields and after.fields.get(FORGOTTEN)
            difference: Difference = "forgotten" if gone else "changed"
            yield replace(item, difference=difference, before=label_of(before), fields=fields)

    def _import_conflicts(
        self, new: Sequence[Revision], before: Record | None, after: Record
    ) -> Iterator[ImportConflict]:
        found = open_edit_conflicts(after) if after.type == MEMORY else []
        known = {conflict.id for conflict in open_edit_conflicts(before)} if before and found else set()
        for conflict in (conflict for conflict in found if conflict.id not in known):
            winner, loser = edit_conflict_sides(after, conflict, self._scopes)
            incoming_wins = all(revision.id != conflict.loser.id for revision in new)
            sides = (loser, winner) if incoming_wins else (winner, loser)
            shown = Conflict(conflict.id, EDIT, edit_conflict_reason(conflict), sides)
            yield ImportConflict(shown, incoming_wins)

    def _without_duplicates(self, found: Sequence[tuple[Item, Record]]) -> list[Item]:
        """Drop each text that its scope has already, with the same triggers: the two will show as one."""
        places = {
            item.id: (self._scope_of(record).id, dedupe_key(item.text))
            for item, record in found
            if (item.type, item.difference) == (MEMORY, "new")
        }
        for scope_id in {scope_id for scope_id, _ in places.values()}:
            keys = [key for own, key in places.values() if own == scope_id]
            duplicates = self._backend.memories.ids_with_text(scope_id, keys)
            memories = self._backend.memories.get([id_ for ids in duplicates.values() for id_ in ids])
            for key, ids in duplicates.items():
                for memory in (memories[id_] for id_ in ids if not memories[id_].forgotten):
                    known = self._triggers.get((scope_id, key))
                    self._triggers[scope_id, key] = (known or frozenset()) | set(memory.trigger_items)
        news = []
        for item, _ in found:
            known = self._triggers.get(place) if (place := places.get(item.id)) else None
            if known is None or not known.issuperset(item.trigger_items):
                news.append(item)
            if place:
                self._triggers[place] = (known or frozenset()) | set(item.trigger_items)
        return news

    def _scope_of(self, record: Record) -> Scope:
        home = record.id if record.type == SCOPE else record.fields.get("scope") or GLOBAL
        holder = follow_merges(home, self._scopes)
        return self._scopes.get(holder) or Scope(holder, short_id(holder))

    def _absent(self, theirs: _Logs, scope_names: Sequence[str]) -> int:
        if not self._incoming.has_history:
            return 0
        scope_ids = tuple(named_scopes(scope_names, self._scopes)) if scope_names else None
        return sum(id_ not in theirs for id_ in self._backend.memories.ids(Selection(scope_ids), "oldest"))


def share_a_remote(one: Scope, other: Scope) -> bool:
    return any(key.startswith("remote:") for key in set(one.keys) & set(other.keys))


def _changed_fields(before: Record, after: Record) -> tuple[str, ...]:
    changed = (
        name.partition(":")[0]
        for name, value in after.fields.items()
        if not name.startswith(f"{SOURCE}:")
        and (value_of(value, name) or None) != (value_of(before.fields.get(name), name) or None)
    )
    return tuple(name for name in dict.fromkeys(changed) if name not in _BOOKKEEPING)


def _with_own_copies(backend: VectorBackend, incoming: Incoming) -> Incoming:
    """Give new ids to the private records whose ids a teammate on the same server holds already."""
    if not (team := backend.team):
        return incoming
    person = team.person
    own = {revision.record_id: _own_id(revision.record_id, person) for revision in incoming.revisions}
    # A copy stays in use after the teammate has undone their import.
    copied = backend.revisions.of_records(own.values())
    taken = team.hidden(own) | {id_ for id_ in own if own[id_] in copied}
    logs = by_record(revision for revision in incoming.revisions if revision.record_id in taken)
    ids = {id_: own[id_] for id_ in taken}
    for log in logs.values():
        ids |= {revision.id: _own_id(revision.id, person) for revision in log}
        # The id of an edit conflict derives from those of its two revisions.
        for pair in combinations([r.id for r in log], 2) if any(r.resolves for r in log) else ():
            ids[digest("edit", *sorted(pair))] = digest("edit", *sorted(ids[id_] for id_ in pair))
    return replace(
        incoming,
        revisions=[_renamed(r, ids) if r.record_id in taken else r for r in incoming.revisions],
        vectors=[replace(v, record_id=ids.get(v.record_id, v.record_id)) for v in incoming.vectors],
    )


def _own_id(id_: str, person: str) -> str:
    """Return the same id for a record and for anyone's copy of it, so that copies cannot multiply by sync."""
    rest = id_[_CHANGED_DIGITS:]
    return digest(person, rest)[:_CHANGED_DIGITS] + rest


def _renamed(revision: Revision, ids: Mapping[str, str]) -> Revision:
    fields = _ID.sub(lambda found: ids.get(found[0], found[0]), json.encode(revision.fields).decode())
    return replace(
        revision,
        id=ids[revision.id],
        record_id=ids[revision.record_id],
        parents=tuple(ids.get(id_, id_) for id_ in revision.parents),
        resolves=tuple(ids.get(id_, id_) for id_ in revision.resolves),
        fields=json.decode(fields),
    )
