"""Replies, which are for the person alone."""

from collections.abc import Iterable

from vmem.errors import InvalidInputError
from vmem.model.memory import Memory
from vmem.model.scope import GLOBAL
from vmem.servers.calls import Reply
from vmem.servers.slash.catalogue import slash_commands
from vmem.text.display import one_line, visible

_LINE_LENGTH = 70


def memory_lines(memories: Iterable[Memory]) -> list[str]:
    return [f"{m.short_id}  {_mark(m)}{one_line(m.content, _LINE_LENGTH)}" for m in memories]


def _mark(memory: Memory) -> str:
    return "(global) " if memory.scope_id == GLOBAL else "(unreviewed) " if memory.unreviewed else ""


def say(*lines: str) -> Reply:
    return {"text": visible("\n".join(lines))}


def usage(name: str) -> InvalidInputError:
    return InvalidInputError(f"Usage: /{name} {slash_commands()[name].hint}")
