"""Chooses what travels when only some scopes do: their records as they stand, with no history.

A record that is forgotten, or has left those scopes, travels as a notice of its id. A machine that cannot be
given the revision itself forgets the record with one that stands in for it. If the revision reaches it after
all, by a wider sync or because the record came back, the stand-in is emptied.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from vmem.model.candidate import CANDIDATE
from vmem.model.conflict import FORGOTTEN, open_edit_conflicts
from vmem.model.ids import digest
from vmem.model.memory import MEMORY
from vmem.model.record import ABOUT
from vmem.model.revision import Fields, Record, Revision, fold, members, with_ancestors
from vmem.model.scope import GLOBAL, SCOPE, Scope, follow_merges
from vmem.model.session import SNAPSHOT
from vmem.scopes.project import NAME

# They hold ids, not words.
_PLACES = ("scope", "merged_into", "left")


def named_scopes(names: Collection[str], scopes: Mapping[str, Scope]) -> set[str]:
    """Return the ids of the scopes that have or had these names, with all that are merged into them."""
    keys = {NAME + name for name in names}
    named = (s for s in scopes.values() if s.name in names or s.id in names or keys.intersection(s.keys))
    holders = {follow_merges(scope.id, scopes) for scope in named}
    return {scope_id for scope_id in scopes if follow_merges(scope_id, scopes) in holders}


def within(scope_ids: Collection[str], records: Iterable[Record]) -> set[str]:
    """Return the ids of these scopes' records, and of all purged ones. Those that quote chats stay."""
    chosen: set[str] = set()
    unplaced: dict[str, tuple[str, ...]] = {}
    for record in (record for record in records if record.purged or record.type not in (CANDIDATE, SNAPSHOT)):
        home = record.id if record.type == SCOPE else record.fields.get("scope")
        if record.purged or (home or (record.type == MEMORY and GLOBAL)) in scope_ids:
            chosen.add(record.id)
        elif not home and (about := members(record.fields, ABOUT)):
            unplaced[record.id] = about
    return chosen | {record_id for record_id, about in unplaced.items() if chosen.issuperset(about)}


def homes_of(record: Record) -> dict[str, str]:
    """Return the scope that each revision left the record in."""
    homes: dict[str, str] = {}
    for revision in record.revisions:
        moved = "scope" in revision.fields or not revision.parents
        homes[revision.id] = (revision.fields.get("scope") or GLOBAL) if moved else homes[revision.parents[0]]
    return homes


def as_it_stands(record: Record, scope_ids: Collection[str]) -> list[Revision]:
    """Return the revisions without the words that have been replaced. They merge to the same state."""
    if len(record.revisions) == 1:
        return list(record.revisions)
    homes = homes_of(record)
    sides = {side.id for c in open_edit_conflicts(record) for side in (c.winner, c.loser)}
    # A resolution names its two sides, so each must still be seen to set the field.
    blanks = any(revision.resolves for revision in record.revisions)
    revisions, shared = [], False
    for revision in record.revisions:
        shared |= homes[revision.id] in scope_ids
        waits = revision.id in sides and homes[revision.id] in scope_ids
        fields: dict[str, Any] = {}
        for name, value in revision.fields.items():
            present = record.fields.get(name)
            if ":" in name and not present:
                # A removed tag's name is a word too. Others need it only if they may have had the tag.
                fields |= {name: value} if shared and not value else {}
            elif waits or value == present or name in _PLACES or isinstance(value, int | None):
                fields[name] = value
            elif not revision.parents and name == "text":
                fields[name] = present
            elif blanks:
                fields[name] = None
        revisions.append(replace(revision, fields=fields))
    return revisions


DEPARTURE = "departure"
_LEFT = "left"
_AFTER, _SEEN, _RESOLVED = "after", "seen", "resolved"
"""A notice's lists of ids: its cause's parents and ancestors, and the record's resolved conflicts."""
_FORGETTING = {FORGOTTEN: True}


def departure_notice(record: Record, scope_ids: Collection[str]) -> Revision | None:
    """Return the notice for a memory that is now outside these scopes, if it ever was in one."""
    if record.type != MEMORY or len(record.revisions) == 1:
        return None
    homes = homes_of(record)
    for move in reversed(record.revisions):
        if homes[move.id] not in scope_ids and any(homes[parent] in scope_ids for parent in move.parents):
            return _notice(move, {})
    return None


def forgetting_notice(record: Record) -> Revision | None:
    """Return the notice that travels in place of a forgotten record."""
    if not record.fields.get(FORGOTTEN):
        return None
    last = next(revision for revision in reversed(record.revisions) if revision.fields.get(FORGOTTEN))
    fields = {_SEEN: [revision.id for revision in with_ancestors(record.revisions, last.parents)]}
    if resolved := sorted({id_ for revision in record.revisions for id_ in revision.resolves}):
        fields[_RESOLVED] = resolved
    if last.fields == _FORGETTING:
        fields[_AFTER] = list(last.parents)
    return _notice(replace(last, id=last.fields.get(_LEFT) or last.id), fields)


def stand_in(record: Record, notice: Revision) -> Revision | None:
    """Return the revision that forgets the record here, unless this store has heard of its going."""
    cause, after = notice.fields[_LEFT], tuple(notice.fields.get(_AFTER, ()))
    if record.type == SCOPE or record.purged:
        return None
    if any(cause in (revision.id, revision.fields.get(_LEFT)) for revision in record.revisions):
        return None
    revision = replace(notice, record_id=record.id, record_type=record.type)
    if after and {known.id for known in record.revisions}.issuperset(after):
        # With all that it builds on at hand, the forgetting itself can be made again.
        return replace(revision, id=cause, parents=after, fields=dict(_FORGETTING))
    # It follows only what the sender had seen, so that an edit made here waits in Conflicts.
    seen = set(notice.fields.get(_SEEN, ()))
    parents = (fold([known for known in record.revisions if known.id in seen]) or record).heads
    return replace(
        revision,
        id=digest(_LEFT, cause, *parents),
        parents=parents,
        fields={**_FORGETTING, _LEFT: cause},
        resolves=tuple(notice.fields.get(_RESOLVED, ())),
        undoes=None,
    )


def outdated_stand_ins(log: Sequence[Revision]) -> set[str]:
    """Return the ids of the stand-ins whose own revision is in the log."""
    ids = {revision.id for revision in log}
    return {revision.id for revision in log if revision.fields.get(_LEFT) in ids}


def emptied(log: Iterable[Revision], ids: Collection[str]) -> list[Revision]:
    return [replace(revision, fields={}) if revision.id in ids else revision for revision in log]


def _notice(cause: Revision, history: Fields) -> Revision:
    notice_id = digest(DEPARTURE, cause.id)
    fields = {MEMORY: cause.record_id, _LEFT: cause.id, **history}
    return replace(cause, id=notice_id, record_id=notice_id, record_type=DEPARTURE, parents=(), fields=fields)
