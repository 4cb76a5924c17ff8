"""What is kept of a session, and the pauses that keep things out of it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, get_args

from msgspec import Struct

from vmem.model.ids import digest, short_id
from vmem.model.transcript import Outline

SNAPSHOT = "snapshot"
EARLIER_SESSION = "earlier session"


class Recap(Struct, frozen=True):
    """A session's one summary, kept up to date on this machine, or a snapshot, which is fixed and syncs."""

    id: str
    kind: Literal["summary", "snapshot"]
    session: str
    scope_id: str
    origin: str
    at: datetime
    outline: Outline
    name: str = ""

    @property
    def short_id(self) -> str:
        return short_id(self.id)

    @property
    def headline(self) -> str:
        return self.name or self.outline.goal or self.outline.outcome or "(nothing of note)"

    @property
    def text(self) -> str:
        outline = self.outline
        lines = [f"{label}: {text}" for label, text in (("Name", self.name), ("Goal", outline.goal)) if text]
        for label, items in (("Decisions", outline.decisions), ("Open steps", outline.open_steps)):
            lines += [f"{label}:", *(f"- {item}" for item in items)] if items else []
        lines += [f"Files: {', '.join(outline.files)}"] if outline.files else []
        return "\n".join([*lines, *([f"Last: {outline.outcome}"] if outline.outcome else [])])


class Captured(Struct, frozen=True):
    sessions: int = 0
    messages: int = 0
    """Those that had not been read before."""
    candidates: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()
    """What could not be read, and why."""
    paused: int = 0
    """Sessions left alone because capture is paused for them."""
    waiting: int = 0
    """Sessions that are kept, and queued for the chat model to read."""

    def __add__(self, other: "Captured") -> "Captured":
        return Captured.total([self, other])

    @staticmethod
    def total(parts: Sequence["Captured"]) -> "Captured":
        return Captured(
            sum(part.sessions for part in parts),
            sum(part.messages for part in parts),
            tuple(dict.fromkeys(id_ for part in parts for id_ in part.candidates)),
            tuple(reason for part in parts for reason in part.skipped),
            sum(part.paused for part in parts),
            sum(part.waiting for part in parts),
        )


class Said(Struct, frozen=True):
    """A message of the person's or the agent's in a past session, redacted."""

    session: str
    message: str
    role: str
    text: str
    at: datetime
    host: str
    scope_id: str

    @property
    def short_id(self) -> str:
        """Its session's id, as vmem lists it."""
        return short_id(summary_id(self.session))


class SessionHit(Struct, frozen=True):
    said: Said
    excerpt: str
    """The part of a long message that matched."""
    before: tuple[Said, ...]
    after: tuple[Said, ...]


class KeptSession(Struct, frozen=True):
    session: str
    host: str
    scope_id: str
    at: datetime
    """When its last message was said."""
    opening: str
    """The start of its first message."""
    messages: int

    @property
    def short_id(self) -> str:
        return short_id(summary_id(self.session))


def summary_id(session: str) -> str:
    return digest("summary", session)


class Pointer(Struct, frozen=True):
    """The past session that a prompt clearly matches."""

    session: str
    at: datetime
    opening: str
    """The start of the person's own sentences in it."""
    messages: tuple[str, ...]
    """The ids of those that matched."""

    @property
    def id(self) -> str:
        return summary_id(self.session)


class Reference(Struct, frozen=True):
    """Something that an agent can open by id, other than a memory."""

    id: str
    kind: str
    text: str
    at: datetime
    scope_id: str
    source: str = ""
    disputed_by: tuple[str, ...] = ()
    session: str = ""


Activity = Literal["injection", "capture"]
ACTIVITIES: tuple[Activity, ...] = get_args(Activity)


class Pause(Struct, frozen=True):
    activity: Activity
    level: Literal["everywhere", "scope", "session"]
    target: str = ""
    """The scope's id or the session's."""
    label: str = ""
    """The scope's name or the session's id."""
    until: datetime | None = None

    @property
    def where(self) -> str:
        return "everywhere" if self.level == "everywhere" else f"in {self.level} {self.label}"

    @property
    def sentence(self) -> str:
        return f"{self.activity.capitalize()}{str(self).removeprefix(self.activity)}."

    def __str__(self) -> str:
        ending = f"{self.until.astimezone():%Y-%m-%d %H:%M}" if self.until else "resumed"
        return f"{self.activity} is paused {self.where} until {ending}"
