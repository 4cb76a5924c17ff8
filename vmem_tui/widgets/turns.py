"""Draws the messages of a past session."""

from textual.content import Content

from vmem.model.session import Said
from vmem.text.display import one_line
from vmem_tui.language import phrase, tr
from vmem_tui.widgets.text import muted

SPEAKERS = {
    "user": phrase("You"),
    "assistant": phrase("The agent"),
    "memory": phrase("A memory"),
    "tool": phrase("Tool output, not your words"),
    "web": phrase("A fetched page, not your words"),
}


def speaker(role: str) -> str:
    return tr(SPEAKERS.get(role, role))


def neighbour(said: Said, length: int = 200) -> Content:
    """Draw a message that is shown only as context, cut short."""
    return muted(f"{speaker(said.role)}: ").stylize("bold") + muted(one_line(said.text, length))
