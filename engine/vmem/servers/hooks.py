"""A host's hook event, as its handler sees it in whichever process answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from vmem.model.deadline import Deadline
from vmem.servers.calls import Reply, Request


class Operations(Protocol):
    def call(
        self, name: str, request: Request, *, for_person: bool, deadline: Deadline, origin: str
    ) -> Reply: ...


@dataclass(frozen=True, slots=True)
class Hook:
    """A server of another session may answer, so a handler reads nothing from its own process."""

    host: str
    event: str
    """From `--event`, for a host whose input does not name it."""
    input: bytes
    environment: Mapping[str, str]
    folder: str
    """The hook's working folder."""
    deadline: Deadline
    operations: Operations

    def call(self, name: str, request: Request) -> Reply:
        """Run an operation. Raise VmemError if it fails or misses the deadline."""
        return self.operations.call(name, request, for_person=True, deadline=self.deadline, origin=self.host)


class Answer(NamedTuple):
    output: str = ""
    status: int = 0
