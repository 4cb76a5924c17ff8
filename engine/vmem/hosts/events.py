"""A hook event in one shape, whichever host fired it."""

from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct

Moment = Literal[
    "start",  # A session begins, resumes or was compacted.
    "greeting",  # The same, in a host where the first block must wait for the first prompt.
    "subagent",
    "prompt",
    "slash",
    "before_tool",
    "after_tool",
    "tool_failed",
    "compaction",
    "turn_end",
    "session_end",
]
Use = Literal["read", "edit", "shell", "own"]
"""What a tool does. `own` is one of vmem's."""


class Fields(Struct, frozen=True):
    """The names of an event's fields. Of several names, the first that holds text counts."""

    session: tuple[str, ...] = ("session_id",)
    agent: str = "agent_id"
    transcript: str = "transcript_path"
    tool: str = "tool_name"
    arguments: str = "tool_input"
    output: tuple[str, ...] = ("error", "tool_response.llmContent", "tool_response.stdout", "tool_response")


class Event(Struct, frozen=True):
    name: str
    moment: Moment
    data: Mapping[str, Any]
    """All that the host sent."""
    environment: Mapping[str, str]
    project: str
    session: str
    """The root session, also in a subagent."""
    agent: str
    transcript: str
    use: Use | None
    files: tuple[str, ...]
    command: str
    output: str
    failed: bool
    blocks: list[str] | None = None
    """vmem's blocks that are still in the conversation, if they may differ from those that were sent."""

    def text(self, name: str) -> str:
        return text_at(self.data, name)


def text_at(data: object, *paths: str) -> str:
    """Return the first text found at one of the dotted paths."""
    for path in paths:
        value = data
        for name in path.split("."):
            value = value.get(name) if isinstance(value, Mapping) else None
        if value and isinstance(value, str):
            return value
    return ""
