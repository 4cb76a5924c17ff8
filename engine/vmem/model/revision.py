"""Revisions, the actions that group them, and the rule that turns them into a record's state."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

from vmem.model.clock import wall_time

Actor = Literal["person", "agent", "system"]
Fields = Mapping[str, Any]

PURGED = "purged"
SOURCE = "source"
"""The set of places that a record came from: a session's message, an importer's row."""
DIGEST, DUPLICATE = "digest", "duplicate"
"""The sets by which a tombstone of vmem 0.2 recognised the text that was purged, and its duplicates."""
REVIVED = "revived"
"""A set that is not empty if the record was given purged text on purpose, which is then let in again."""


class Caller(Struct, frozen=True):
    """Who is using the engine, and through what (`cli`, `tui`, `opencode`)."""

    actor: Actor = "person"
    origin: str = "python"
    session: str | None = None
    """An agent's session, whose pauses it obeys."""


class Revision(Struct, frozen=True):
    id: str
    record_id: str
    record_type: str
    parents: tuple[str, ...]
    clock: int
    node: str
    author: str
    actor: str
    action: str
    fields: Fields
    """What it sets. A purge empties this and leaves the rest."""
    resolves: tuple[str, ...] = ()
    undoes: str | None = None

    @property
    def at(self) -> datetime:
        return wall_time(self.clock)

    @property
    def is_guess(self) -> bool:
        """Whether it holds the chat model's triggers, which yield to any concurrent change."""
        return (
            self.actor == "system" and self.fields.get("triggers_by") == "model" and "text" not in self.fields
        )

    @property
    def is_tombstone(self) -> bool:
        return bool(self.fields.get(PURGED))


class Record(Struct, frozen=True):
    id: str
    type: str
    fields: Fields
    heads: tuple[str, ...]
    revisions: tuple[Revision, ...]
    """Parents before children."""

    @property
    def purged(self) -> bool:
        return bool(self.fields.get(PURGED))


def fold(revisions: Sequence[Revision]) -> Record | None:
    """Return one record's state, which depends on the set of revisions alone and never on their order.

    A revision with missing parents waits; a tombstone does not.
    """
    if len(revisions) == 1 and not ((only := revisions[0]).parents or only.is_tombstone):
        return Record(only.record_id, only.record_type, only.fields, (only.id,), (only,))
    ordered = tuple(_parents_first(revisions))
    fields: Fields = {name: value for change in steps(ordered) for name, value in change.items()}
    if any(revision.is_tombstone for revision in revisions):
        fields = tombstone({name: True for revision in revisions for name in revision.fields})
    elif not ordered:
        return None
    superseded = {parent for revision in ordered for parent in revision.parents}
    heads = tuple(sorted({revision.id for revision in ordered} - superseded))
    return Record(revisions[0].record_id, revisions[0].record_type, fields, heads, ordered)


def steps(parents_first: Sequence[Revision]) -> Iterator[Fields]:
    """Yield, for each revision, the values then in force of the fields that it sets.

    A setter that is an ancestor of another is dropped, and the greatest (clock, node, id) of the rest wins,
    unless it is a guess.
    """
    bit = {revision.id: 1 << place for place, revision in enumerate(parents_first)}
    ancestors: dict[str, int] = {}
    setters: dict[str, list[Revision]] = defaultdict(list)
    for revision in parents_first:
        seen = 0
        for parent in revision.parents:
            seen |= ancestors[parent] | bit[parent]
        ancestors[revision.id] = seen
        for name in revision.fields:
            setters[name] = [*(other for other in setters[name] if not seen & bit[other.id]), revision]
        yield {name: max(setters[name], key=_weight).fields[name] for name in revision.fields}


def tombstone(fields: Fields) -> Fields:
    """Return what is kept of a purged record's fields."""
    kept = (f"{family}:{item}" for family in (SOURCE, DIGEST, DUPLICATE) for item in members(fields, family))
    return dict.fromkeys((PURGED, *kept), True)


def with_ancestors(revisions: Iterable[Revision], revision_ids: Iterable[str]) -> list[Revision]:
    """Return these revisions of one record, and all that they build on."""
    unseen = {revision.id: revision for revision in revisions}
    found = [unseen.pop(id_) for id_ in revision_ids if id_ in unseen]
    for revision in found:
        found += [unseen.pop(parent) for parent in revision.parents if parent in unseen]
    return found


def members(fields: Fields, family: str) -> tuple[str, ...]:
    """Return a set's elements. Each is stored as a field (`tag:db`), so that sets merge per element."""
    prefix = f"{family}:"
    return tuple(sorted(name[len(prefix) :] for name in fields if name.startswith(prefix) and fields[name]))


def set_fields(family: str, add: Iterable[str], remove: Iterable[str] = ()) -> dict[str, bool]:
    return {f"{family}:{item}": False for item in remove} | {f"{family}:{item}": True for item in add}


def precedence(revision: Revision) -> tuple[int, str, str]:
    return revision.clock, revision.node, revision.id


def _weight(revision: Revision) -> tuple[bool, tuple[int, str, str]]:
    # Two machines may each propose a candidate under one id. An answer on either beats the other's proposal.
    is_proposal = revision.record_type == "candidate" and not revision.parents
    return not (revision.is_guess or is_proposal), precedence(revision)


def _parents_first(revisions: Iterable[Revision]) -> Iterator[Revision]:
    placed: set[str] = set()
    waiting: dict[str, list[Revision]] = defaultdict(list)
    stack = sorted(revisions, key=precedence, reverse=True)
    while stack:
        revision = stack.pop()
        if missing := next((parent for parent in revision.parents if parent not in placed), None):
            waiting[missing].append(revision)
        elif revision.id not in placed:
            placed.add(revision.id)
            yield revision
            stack.extend(reversed(waiting.pop(revision.id, ())))


class Action(Struct, frozen=True):
    """One thing that someone did on this machine, however many records it changed. Undo takes it whole."""

    id: str
    at: datetime
    actor: str
    author: str
    origin: str
    verb: str
    """Past tense: `forgot`, `pinned`."""
    noun: str
    count: int
    undoable: bool = True

    @property
    def summary(self) -> str:
        return f"{self.verb} {counted(self.count, self.noun)}"


class Undone(Struct, frozen=True):
    action: Action
    record_ids: tuple[str, ...]
    kept: tuple[str, ...]
    """Records left as they are, in whole or in part, because they changed again since."""


def counted(count: int, noun: str) -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"
