"""Slash commands. Each is a file in commands/ and a function here."""

from collections.abc import Callable

from vmem.errors import NotFoundError
from vmem.servers.calls import Arguments, Call, Operation, Reply
from vmem.servers.slash import files, memories, sessions, status
from vmem.servers.slash.catalogue import slash_commands
from vmem.text.display import one_line

__all__ = ["COMMAND", "HANDLERS", "slash_commands"]

HANDLERS: dict[str, Callable[[Call, str], Reply]] = {
    "memory-remember": memories.remember,
    "memory-recall": memories.recall,
    "memory-forget": memories.forget,
    "memory-status": status.status,
    "memory-tui": status.tui,
    "memory-summarize": sessions.summarize,
    "memory-snapshot": sessions.snapshot,
    "memory-export": files.export,
    "memory-import": files.import_,
    "memory-kb": files.kb,
}


class Invocation(Arguments, frozen=True):
    name: str
    text: str = ""


def _run(call: Call, given: Invocation) -> Reply:
    if given.name not in HANDLERS:
        raise NotFoundError(f"vmem has no command /{one_line(given.name, 40)}.")
    return HANDLERS[given.name](call, given.text.strip())


COMMAND = Operation("command", Invocation, _run, actor="person")
