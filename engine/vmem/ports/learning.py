"""The Summarizer, Promoter and Invalidator ports, which propose candidates."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, Protocol, runtime_checkable

from msgspec import Struct

from vmem.model.candidate import Candidate, Proposal
from vmem.model.memory import Memory
from vmem.model.transcript import Fact, Message, Transcript


class Summarizer(Protocol):
    def summarize(self, transcript: Transcript, first_new: int) -> list[Fact]:
        """Return the durable facts in `messages[first_new:]`. Earlier messages are there as context.

        The transcript is already redacted. A ProviderError leaves the session queued for another try.
        """


@runtime_checkable
class BatchSummarizer(Protocol):
    """A Summarizer that says how much it reads at once. It is also told the nearest known notes."""

    def batch_end(self, messages: Sequence[Message], start: int) -> int:
        """Return where the messages that it reads together end."""


class Recurrence(Struct, frozen=True):
    """Memories or waiting candidates that probably say the same thing."""

    memories: Sequence[Memory]
    candidates: Sequence[Candidate]


class Promoter(Protocol):
    def promote(self, recurrence: Recurrence) -> Proposal | None:
        """Return what to propose of it, if anything. A proposal's `key` keeps it from being made twice."""


class Checkout(Protocol):
    def file_change(self, path: str, since: datetime) -> str | Literal[False] | None:
        """Return a file's new path if the main branch renamed it since, False if it deleted it, else None."""


class Invalidator(Protocol):
    def examine(self, memory: Memory, checkout: Checkout | None) -> Proposal | None:
        """Propose to forget or update this memory, if need be. `checkout` is None if none is here."""
