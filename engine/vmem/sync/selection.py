"""Chooses what travels when only some scopes do: their records as they stand, with no history."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from msgspec.structs import replace

from vmem.model.candidate import CANDIDATE
from vmem.model.conflict import open_edit_conflicts
from vmem.model.memory import MEMORY
from vmem.model.record import ABOUT
from vmem.model.revision import DUPLICATE, PURGED, Record, Revision, members
from vmem.model.scope import GLOBAL, SCOPE, Scope, follow_merges
from vmem.model.session import SNAPSHOT
from vmem.scopes.names import NAME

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


def without_foreign_digests(log: Iterable[Revision], scope_ids: Collection[str]) -> list[Revision]:
    """Return a purged record's revisions. Digests of its text go only to those who share its scope."""
    return [
        revision
        if not revision.is_tombstone
        or any(mark.partition(":")[2] in scope_ids for mark in members(revision.fields, DUPLICATE))
        else replace(revision, fields={PURGED: True})
        for revision in log
    ]
