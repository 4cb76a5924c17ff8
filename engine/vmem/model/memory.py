"""Memories, the drafts and edits that make them, and the rule that merges duplicates."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, Literal, get_args

from msgspec import Struct, field
from msgspec.structs import replace

from vmem.model.authorship import authorship, reworded_at
from vmem.model.clock import from_millis, now, to_millis
from vmem.model.ids import digest, short_id
from vmem.model.revision import Action, Fields, Record, Revision, members, set_fields
from vmem.model.scope import GLOBAL
from vmem.model.trigger import TRIGGER_KINDS, Trigger, Triggers, derived_triggers, source_folder

MEMORY = "memory"
TAG = "tag"

Kind = Literal["preference", "decision", "fix", "fact", "summary"]
KINDS: tuple[Kind, ...] = get_args(Kind)

TRIGGERS = tuple(kind.field for kind in TRIGGER_KINDS)
"""The fields that say at which of an agent's actions a memory is sent."""
LISTS = (*TRIGGERS, "cues")

DEFAULTS: Mapping[str, Any] = {
    "text": "",
    "title": "",
    "scope": GLOBAL,
    "kind": "fact",
    "topic": "",
    "metadata": {},
    "importance": 3,
    "pinned": False,
    "expires": None,
    "origin": "",
    **{name: [] for name in LISTS},
    "triggers_by": "",
    "guard": False,
    "source": "",
    "forgotten": False,
    "unhelpful": False,
    "stale": False,
    "created": None,
}
"""The value of each stored field until a revision sets it."""


class Citation(Struct, frozen=True):
    """Where a passage stands in its document."""

    document_id: str
    source: str
    first: int
    last: int
    unit: Literal["line", "page"] = "line"
    staged: bool = False
    """It is not published yet, so nothing may recall it."""

    def __str__(self) -> str:
        span = str(self.first) if self.first == self.last else f"{self.first}-{self.last}"
        return f"{self.source}:{span}" if self.unit == "line" else f"{self.source}, page {span}"


class Memory(Triggers, frozen=True):
    """A memory. A document's passage and an unreviewed candidate are indexed and found as one too."""

    id: str
    text: str
    title: str
    scope: str
    scope_id: str
    kind: str
    topic: str
    tags: tuple[str, ...]
    metadata: Mapping[str, Any]
    importance: int
    pinned: bool
    expires_at: datetime | None
    origin: str
    forgotten: bool
    unhelpful: bool
    stale: bool
    """A file that it cites has been deleted."""
    created_at: datetime
    created_by: str
    """`person`, `agent` or `system`."""
    updated_at: datetime
    version: str
    """Pass it to an edit as `base`, so that the edit cannot overwrite a change that it never saw."""
    cues: tuple[str, ...] = ()
    """Phrases that say when it applies. They are searched like its text, and not shown to an agent."""
    citation: Citation | None = None
    guard: bool = False
    """It refuses its commands once a session."""
    source: str = ""
    """The file that it came from, relative to the repository."""
    triggers_by: str = ""
    """`file` or `model` if a rule file or the chat model set its triggers, and not a person or an agent."""
    written_by: str = "person"
    """The actor who last wrote its words."""
    approved_by: tuple[str, ...] = ()
    """The people who wrote or approved its words as they stand. To each of them it is their own rule."""
    reworded_at: datetime | None = None
    unreviewed: bool = False
    """It is a candidate that is used while it waits. Once that has ended, it counts as forgotten."""
    became: str = ""
    """For such a candidate, the memory that approving it gave."""

    @property
    def dated_at(self) -> datetime:
        """When its words were said or written. A new pin, tag or trigger does not make them newer."""
        return self.reworded_at or self.created_at

    @property
    def rule_folder(self) -> str:
        """The folder of its rule file, if that is its only trigger. It says little about any one note."""
        if self.triggers_by != "file" or len(self.trigger_items) > 1:
            return ""
        folder = source_folder(self.source)
        return folder if [path.removesuffix("**").rstrip("/") for path in self.files] == [folder] else ""

    @property
    def protected(self) -> bool:
        """Whether a person wrote, approved or pinned it, or it is a guard. An agent cannot change it."""
        return self.guard or self.pinned or bool(self.approved_by)

    @property
    def awaits_approval(self) -> bool:
        """Whether it is an agent's note in `global`, which one project could plant for all the others."""
        return self.scope_id == GLOBAL and self.written_by == "agent" and not self.protected

    @property
    def short_id(self) -> str:
        return short_id(self.id)

    @property
    def expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= now()

    @property
    def demoted(self) -> bool:
        """It ranks lower, and is injected only on a strong match."""
        return self.unhelpful or self.stale

    @property
    def content(self) -> str:
        """What is embedded, and what an agent is shown."""
        return f"{self.title}\n{self.text}" if self.title else self.text

    @property
    def content_digest(self) -> str:
        """Changes with anything that is embedded."""
        return digest(self.content, *self.cues)

    @property
    def triggers(self) -> Sequence[Trigger]:
        """Those that it was given, or else those derived from its words and its source."""
        if self.awaits_approval:
            return ()
        given = [] if self.rule_folder else self.given_triggers
        return given or (() if self.citation else derived_triggers(self.content, self.source))

    @property
    def anchors(self) -> set[str]:
        """The keys by which a file, a command or an error leads to it."""
        return {anchor for trigger in self.triggers for anchor in trigger.anchors}


class Draft(Struct, frozen=True):
    """A memory to save. What is left as None takes its default, or stays as it is on a duplicate."""

    text: str
    title: str | None = None
    kind: Kind | None = None
    topic: str | None = None
    tags: Sequence[str] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict)
    importance: int | None = None
    pinned: bool = False
    ttl: timedelta | None = None
    files: Sequence[str] = ()
    origin: str | None = None
    """Where it came from, if not from the caller itself."""
    sources: Sequence[str] = ()
    cues: Sequence[str] = ()
    commands: Sequence[str] = ()
    errors: Sequence[str] = ()
    guard: bool = False
    source: str | None = None
    triggers_by: Literal["", "file", "model"] = ""


class Edit(Struct, frozen=True):
    """A change to a memory. What is left as None stays; an empty title or topic removes it."""

    text: str | None = None
    title: str | None = None
    kind: Kind | None = None
    topic: str | None = None
    tags: Sequence[str] | None = None
    metadata: Mapping[str, Any] | None = None
    importance: int | None = None
    ttl: timedelta | Literal["never"] | None = None
    files: Sequence[str] | None = None
    cues: Sequence[str] | None = None
    commands: Sequence[str] | None = None
    errors: Sequence[str] | None = None
    guard: bool | None = None
    source: str | None = None


class Saved(Struct, frozen=True):
    memory: Memory
    created: bool
    conflicts: tuple[str, ...] = ()
    """The ids of the open disagreements that it is in."""
    redacted: bool = False
    """A secret or a private span was taken out of the text."""
    queued: bool = False
    """The database is busy or its server is away, so it waits on disk."""


class Changed(Struct, frozen=True):
    memories: tuple[Memory, ...]
    """The memories that were named, as they are now."""
    action: Action | None
    """None if they were that way already."""
    proposed: tuple[str, ...] = ()
    """The candidates that wait in the Inbox, where an agent tried to change a person's rule."""


class Version(Struct, frozen=True):
    """One step of a memory's history."""

    revision: Revision
    verb: str
    memory: Memory
    """As it stood after this revision."""


class Purged(Struct, frozen=True):
    count: int
    out_of_reach: tuple[str, ...]
    """Where copies of the text may remain."""
    discarded: tuple[str, ...] = ()
    """The backups that were deleted, because they were too damaged to erase the text from."""


def known_kind(kind: str) -> Kind | None:
    return next((known for known in KINDS if known == kind), None)


def memory_from(record: Record, scope_id: str, scope_name: str) -> Memory:
    values = {**DEFAULTS, **{name: value for name, value in record.fields.items() if value is not None}}
    first, last = record.revisions[0], record.revisions[-1]
    written_by, approved_by = authorship(record)
    lists: dict[str, Any] = {name: tuple(values[name]) for name in LISTS}
    return Memory(
        id=record.id,
        text=values["text"],
        title=values["title"],
        scope=scope_name,
        scope_id=scope_id,
        kind=values["kind"],
        topic=values["topic"],
        tags=members(record.fields, TAG),
        metadata=dict(values["metadata"]),
        importance=values["importance"],
        pinned=values["pinned"],
        expires_at=None if values["expires"] is None else from_millis(values["expires"]),
        origin=values["origin"],
        forgotten=values["forgotten"],
        unhelpful=values["unhelpful"],
        stale=values["stale"],
        created_at=first.at if values["created"] is None else from_millis(values["created"]),
        created_by=first.actor,
        updated_at=last.at,
        version=last.id,
        **lists,
        guard=values["guard"],
        source=values["source"],
        triggers_by=values["triggers_by"],
        written_by=written_by,
        reworded_at=reworded_at(record),
        approved_by=approved_by,
    )


_FIRST_GIVEN = ("title", "topic", "kind", "source")
_GREATEST = ("importance", "pinned", "guard")
_AS_STORED = (*_FIRST_GIVEN, *_GREATEST, "metadata", "triggers_by")


def united(states: Sequence[Fields]) -> dict[str, Any]:
    """Return the union of these stored fields, but for text and scope. Of single values, the first wins."""

    def given(name: str) -> list[Any]:
        return [state[name] for state in states if state.get(name)]

    expiries = given("expires")
    triggered = [state for state in states if any(state.get(name) for name in TRIGGERS)]
    return {
        **{
            name: next((v for v in given(name) if v != DEFAULTS[name]), DEFAULTS[name])
            for name in _FIRST_GIVEN
        },
        **{name: max(given(name), default=DEFAULTS[name]) for name in _GREATEST},
        **{name: list(dict.fromkeys(item for own in given(name) for item in own)) for name in LISTS},
        **set_fields(TAG, (tag for state in states for tag in members(state, TAG))),
        "metadata": {key: value for own in reversed(given("metadata")) for key, value in own.items()},
        "expires": max(expiries) if len(expiries) == len(states) else None,
        # The names sort from the strongest source to the weakest.
        "triggers_by": min((state.get("triggers_by") or "" for state in triggered), default=""),
    }


def fields_of(memory: Memory) -> dict[str, Any]:
    """Return the stored form of the fields that `united` merges."""
    return {
        **{name: getattr(memory, name) for name in _AS_STORED},
        **{name: list(getattr(memory, name)) for name in LISTS},
        **set_fields(TAG, memory.tags),
        "expires": memory.expires_at and to_millis(memory.expires_at),
    }


def merge_duplicates(duplicates: Sequence[Memory]) -> Memory:
    """Return the one memory, under the lowest id, that equal texts in one scope show as."""
    if len(duplicates) == 1:
        return duplicates[0]
    ordered = sorted(duplicates, key=lambda each: each.id)
    # An agent must not change a person's rule by writing a duplicate of it.
    is_rule = any(each.protected for each in ordered)
    heard = [each for each in ordered if not is_rule or each.protected or each.written_by != "agent"]
    fields, newest = united(list(map(fields_of, heard))), max(ordered, key=lambda each: each.updated_at)
    fields |= {name: tuple(fields[name]) for name in LISTS}
    return replace(
        ordered[0],
        **{name: fields[name] for name in (*_AS_STORED, *LISTS)},
        tags=members(fields, TAG),
        expires_at=fields["expires"] and from_millis(fields["expires"]),
        approved_by=tuple(
            sorted({who for m in heard if m.title == fields["title"] for who in m.approved_by})
        ),
        unhelpful=all(each.unhelpful for each in heard),
        stale=any(each.stale for each in heard),
        created_at=min(each.created_at for each in ordered),
        updated_at=newest.updated_at,
        version=newest.version,
    )
