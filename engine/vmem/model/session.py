"""What is kept of a session, so that work can go on from it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from vmem.model.ids import short_id
from vmem.model.transcript import Outline

SNAPSHOT = "snapshot"


@dataclass(frozen=True, slots=True)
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


@dataclass(frozen=True, slots=True)
class Captured:
    sessions: int = 0
    messages: int = 0
    """Those that had not been read before."""
    candidates: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()
    """What could not be read, and why."""
    paused: int = 0
    """Sessions left alone because capture is paused for them."""

    def __add__(self, other: "Captured") -> "Captured":
        return Captured(
            self.sessions + other.sessions,
            self.messages + other.messages,
            tuple(dict.fromkeys(self.candidates + other.candidates)),
            self.skipped + other.skipped,
            self.paused + other.paused,
        )


@dataclass(frozen=True, slots=True)
class Reference:
    """Something that an agent can open by id, other than a memory."""

    id: str
    kind: str
    text: str
    at: datetime
    scope_id: str
    source: str = ""
    disputed_by: tuple[str, ...] = ()
