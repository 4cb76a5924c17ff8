"""Keeps what each agent has been sent, so that nothing is sent twice and corrections can follow."""

from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from typing import Self

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from vmem.model.clock import after
from vmem.model.ids import digest
from vmem.model.memory import Memory
from vmem.ports.storage import VectorBackend

_SENT = "sessions"
_STATES = "session-states"
_KEPT_FOR = timedelta(days=30)
# Hosts do not say which calls were made together. Those that come this soon are taken to be.
_TOGETHER_WITHIN = timedelta(seconds=5)


class Refusal(Struct, frozen=True):
    at: datetime
    lines: tuple[str, ...]
    """Digests of the command lines that were refused."""


class Sent(Struct, frozen=True):
    content_digest: str
    in_full: bool
    strong: bool
    scope_id: str


class Conversation(Struct, frozen=True):
    """What one agent, the main one or a subagent, has been told in a session."""

    sent: Mapping[str, Sent] = field(default_factory=dict)
    started: bool = False
    """It has had its first block since it began or was compacted."""
    prompted: bool = False
    """It has had a prompt since then."""
    oriented: bool = False
    """It has had its chance to be pointed to where work left off."""
    pointed: tuple[str, ...] = ()
    """The ids of the past sessions and snapshots that it has been pointed to."""
    refused: tuple[str, ...] = ()
    """The guards that have acted since it began or was compacted."""
    refusals: Mapping[str, Refusal] = field(default_factory=dict)
    """Those of them whose reason it may not have read yet."""
    task: Mapping[str, float] = field(default_factory=dict)
    """How well notes fit its latest prompts, so that an action can be ranked without the model."""
    words: tuple[int, ...] = ()
    """Marks of those prompts' words, which tell whether the task is plainly about a file."""

    def at_guards(self, guard_ids: Collection[str], line: str, at: datetime) -> tuple[list[str], Self]:
        """Return the guards that refuse a command line, and the conversation after that.

        A guard acts once. But of parallel calls, the second must not pass as a retry of the first.
        """
        refusing, refusals = [], dict(self.refusals)
        for id_ in sorted(guard_ids):
            earlier = refusals.pop(id_, None) if id_ in self.refused else Refusal(at, ())
            if earlier and line not in earlier.lines and at - earlier.at < _TOGETHER_WITHIN:
                refusing.append(id_)
                refusals[id_] = replace(earlier, lines=(*earlier.lines, line))
        refused = tuple(dict.fromkeys((*self.refused, *refusing)))
        return refusing, replace(self, refused=refused, refusals=refusals)


def sent_digest(memory: Memory) -> str:
    """Identify what an agent is shown of a memory. A change to its cues alone needs no correction."""
    return digest(memory.content)


def conversation_key(session: str, agent: str | None) -> str:
    return f"{session}\n{agent}" if agent else session


class Sessions(Struct, frozen=True):
    backend: VectorBackend

    def load(self, key: str) -> Conversation:
        local = self.backend.local
        return msgspec.convert(
            {**(local.get(_STATES, key) or {}), "sent": local.get(_SENT, key) or {}}, Conversation
        )

    def save(self, key: str, conversation: Conversation) -> None:
        self.backend.local.put(_SENT, key, conversation.sent, after(_KEPT_FOR), about=())
        self.backend.local.put(_STATES, key, replace(conversation, sent={}), after(_KEPT_FOR), about=())

    def erase(self, memory_ids: Collection[str]) -> None:
        """Drop purged texts' digests. Their ids stay, so that each session is told to disregard them."""
        purged = set(memory_ids)
        for key, stored in self.backend.local.all(_SENT).items():
            if purged.intersection(stored):
                had = self.load(key)
                blank = {id_: replace(had.sent[id_], content_digest="") for id_ in purged & had.sent.keys()}
                self.save(key, replace(had, sent={**had.sent, **blank}))
