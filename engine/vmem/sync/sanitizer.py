"""Checks the shape of revisions on their way in or out, redacts them, and empties the purged ones."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from vmem.model.candidate import CANDIDATE, USABLE, Effect
from vmem.model.conflict import DECISION
from vmem.model.document import COLLECTION, DOCUMENT, Section
from vmem.model.memory import LISTS, MEMORY, Memory
from vmem.model.revision import Revision, tombstone
from vmem.model.scope import SCOPE
from vmem.model.session import SNAPSHOT
from vmem.sync.following.follower import Link
from vmem.sync.selection import DEPARTURE
from vmem.text.cleaning import storable
from vmem.text.secrets import redact
from vmem.validation import MAX_TEXT_LENGTH

_Millis = Annotated[int, Meta(ge=0, le=200_000_000_000_000)]
_Id = Annotated[str, Meta(max_length=100)]
_Label = Annotated[str, Meta(max_length=2000)]
# An empty one would match every command or output.
_Trigger = Annotated[str, Meta(max_length=2000, pattern=r"[^\s!&|;]")]
_LONGEST_NAME = 1000
_SHORT = 40


class _AnyRecord(Struct):
    scope: _Id | None = None
    status: _Id | None = None
    rank: Annotated[int, Meta(ge=-(2**31), lt=2**31)] | None = None
    forgotten: bool | None = None
    left: _Id | None = None
    origin: _Label | None = None


class _Worded(_AnyRecord):
    text: Annotated[str, Meta(max_length=2 * MAX_TEXT_LENGTH)] | None = None
    kind: _Id | None = None
    importance: Annotated[int, Meta(ge=1, le=5)] | None = None
    files: list[_Label] | None = None
    cues: list[_Label] | None = None
    commands: Annotated[list[_Trigger], Meta(max_length=2000)] | None = None
    errors: Annotated[list[_Trigger], Meta(max_length=2000)] | None = None


class _Memory(_Worded):
    title: _Label | None = None
    topic: _Label | None = None
    metadata: dict[str, Any] | None = None
    pinned: bool | None = None
    unhelpful: bool | None = None
    stale: bool | None = None
    expires: _Millis | None = None
    created: _Millis | None = None
    guard: bool | None = None
    source: _Label | None = None
    triggers_by: _Id | None = None
    followed: Link | None = None


class _Candidate(_Worded):
    source: _Id | None = None
    effect: Effect | None = None
    reason: str | None = None
    sets: _Memory | None = None
    usable: bool | None = None
    expires: _Millis | None = None
    became: _Id | None = None


class _Quote(Struct):
    text: str = ""
    role: str = ""
    session: str = ""
    message: str = ""
    place: int = 0
    at: _Millis | Literal[""] | None = None


class _Departure(Struct):
    memory: _Id
    left: _Id
    after: tuple[_Id, ...] = ()
    seen: tuple[_Id, ...] = ()
    resolved: tuple[_Id, ...] = ()


class _Scope(Struct):
    left: None = None
    name: _Label | None = None
    merged_into: _Id | None = None


class _Snapshot(_AnyRecord):
    name: str | None = None
    session: str | None = None
    goal: str | None = None
    outcome: str | None = None
    decisions: list[str] | None = None
    open_steps: list[str] | None = None
    files: list[str] | None = None


class _Document(_AnyRecord):
    path: str | None = None
    passages: int | None = None
    content: list[Section] | None = None


class _Decision(_AnyRecord):
    overrules: list[tuple[_Id, _Id]] | None = None


class _Collection(_AnyRecord):
    name: str | None = None
    query: str | None = None
    topic: str | None = None
    tags: list[str] | None = None
    kinds: list[str] | None = None


_SHAPES: dict[str, type[Struct]] = {
    MEMORY: _Memory,
    CANDIDATE: _Candidate,
    SCOPE: _Scope,
    SNAPSHOT: _Snapshot,
    DOCUMENT: _Document,
    DECISION: _Decision,
    COLLECTION: _Collection,
    DEPARTURE: _Departure,
}


def flaw_in(revision: Revision) -> str:
    """Return why a revision cannot be stored, if it cannot. Unknown types and fields are no flaw."""
    try:
        msgspec.convert(revision.fields, _SHAPES.get(revision.record_type, _AnyRecord))
        for name, value in revision.fields.items():
            if len(name) > _LONGEST_NAME:
                return "the name of a field is too long"
            if revision.record_type == CANDIDATE and name.startswith("quote:") and value:
                msgspec.convert(value, _Quote)
        _each_text(revision.fields, str)  # Nesting that is too deep fails here.
    except (msgspec.ValidationError, RecursionError) as error:
        return str(error)
    return ""


def screened(log: Sequence[Revision], *, purged: bool) -> list[Revision]:
    """Redact one record's revisions. Those of a purged record keep only their place in its history."""
    if purged:
        return [replace(r, fields=tombstone(r.fields) if r.is_tombstone else {}) for r in log]
    return [
        r if (fields := _each_text(r.fields, _safe)) == r.fields else replace(r, fields=fields) for r in log
    ]


def redacted(memory: Memory) -> Memory:
    """Redact it again: this vmem may know a kind of secret that the one that saved it did not."""
    fields: dict[str, Any] = {name: redact(getattr(memory, name)) for name in ("text", "title", "source")}
    fields |= {name: tuple(map(redact, getattr(memory, name))) for name in LISTS}
    return replace(memory, **fields)


def unusable(revision: Revision) -> Revision:
    """Return a candidate's revision such that its words wait for review: anyone may have written them."""
    if revision.fields.get(USABLE) or (revision.parents and "text" in revision.fields):
        return replace(revision, fields={**revision.fields, USABLE: False})
    return revision


def _safe(text: str) -> str:
    # Kinds, origins and scopes' ids are most of the strings, and recur in every record.
    return (_safe_cached if len(text) <= _SHORT else _safe_cached.__wrapped__)(text)


@lru_cache(maxsize=1024)
def _safe_cached(text: str) -> str:
    return redact(storable(text))


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {_each_text(name, change): _each_text(item, change) for name, item in value.items()}
    return [_each_text(item, change) for item in value] if isinstance(value, list) else value
