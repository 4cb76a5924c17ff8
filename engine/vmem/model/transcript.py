"""A session as any host recorded it, and what can be learnt from one."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from vmem.model.memory import Kind
from vmem.model.trigger import Triggers

Role = Literal["user", "assistant", "tool", "web"]
"""`tool` is a tool's output, and `web` a page or search result that a tool fetched."""


class Message(Struct, frozen=True):
    id: str
    """Unique in its session, and the same each time that the session is read, from a store or an export."""
    role: Role
    text: str
    at: datetime | None = None
    call: str = ""
    """For a tool's output: the tool and its main argument, such as `bash: make test`."""
    failed: bool = False
    files: tuple[str, ...] = ()
    """The files that the call read or changed, as the host names them."""
    removed: tuple[tuple[str, str], ...] = ()
    """Each secret, and its kind, that went when a long output was cut. Intake hides them, and drops this."""

    @property
    def is_speech(self) -> bool:
        return self.role in ("user", "assistant") and bool(self.text.strip())

    @property
    def only_reads(self) -> bool:
        return self.call.startswith(("read", "notebookread", "view"))


class KnownNote(Struct, frozen=True):
    """A memory or candidate that is close to what a session says."""

    id: str
    text: str
    later: bool = False
    """It is newer than these messages."""


class Route(Struct, frozen=True):
    """Where a host sent a request, in the host's own words. What it does not say is empty."""

    provider: str = ""
    credential: str = ""
    """The kind, such as a key or a login."""
    model: str = ""

    def allows(self, other: "Route") -> bool:
        return self.provider in ("", other.provider) and self.credential in ("", other.credential)


class Account(Struct, frozen=True):
    """A provider and whoever pays there, as one host reaches them."""

    host: str
    identity: str = ""
    """A digest of the address and the credential. It is empty if they cannot be told."""
    route: Route = Route()
    folder: str = ""
    """Where the session ran, since a project's settings can choose the provider."""
    withheld: Literal["", "unknown", "several", "unreachable"] = ""
    """Why the host's model is not given the session."""


class Transcript(Struct, frozen=True):
    session_id: str
    host: str
    folder: str | None
    title: str
    messages: tuple[Message, ...]
    """What people and the agent said and did. Nothing that vmem or the host put in is among them."""
    from_memory: tuple[str, ...] = ()
    """Each note that vmem injected or its tools returned, so that echoes can be recognised."""
    skipped: tuple[str, ...] = ()
    """Each line or row that could not be read: where, and why."""
    scripted: bool = False
    """A program gave the prompts, in a headless run."""
    partial: bool = False
    """It is only the end of the session."""
    known: tuple[KnownNote, ...] = ()
    """Nearest first. Only a summarizer that reads in batches is given them."""
    routes: tuple[Route, ...] = ()
    """Where the host says that it sent the session, the latest last."""
    account: Account = Account("")
    """Set as it is captured."""


class Quote(Struct, frozen=True):
    message_id: str
    role: Role
    text: str


class Fact(Triggers, frozen=True):
    """Something durable that a summarizer found."""

    text: str
    kind: Kind
    importance: int
    quotes: tuple[Quote, ...]
    """Word for word from the session, and never empty."""
    cues: tuple[str, ...] = ()
    replaces: tuple[str, ...] = ()
    """The ids of the known notes that it corrects."""
    minor: bool = False
    """It goes straight to the Inbox's archive."""
    lasting: Literal["", "rated", "marked"] = ""
    """How it is known to last: a model rated it important, or the person marked it, as with "from now on".

    Only such a fact can be used before it is reviewed.
    """


class Outline(Struct, frozen=True):
    """Where a session stands."""

    goal: str = ""
    decisions: tuple[str, ...] = ()
    open_steps: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    outcome: str = ""
