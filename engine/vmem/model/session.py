"""What is kept of a session, so that work can go on from it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from vmem.model.ids import digest, short_id
from vmem.model.immutable import immutable
from vmem.model.transcript import Outline

SNAPSHOT = "snapshot"


@immutable
class Recap:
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


@immutable
class Captured:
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


@immutable
class Said:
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


@immutable
class SessionHit:
    said: Said
    excerpt: str
    """The part of a long message that matched."""
    before: tuple[Said, ...]
    after: tuple[Said, ...]


@immutable
class KeptSession:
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


@immutable
class Reference:
    """Something that an agent can open by id, other than a memory."""

    id: str
    kind: str
    text: str
    at: datetime
    scope_id: str
    source: str = ""
    disputed_by: tuple[str, ...] = ()
