"""Builds a Transcript. All that the readers find passes through here, and only what was really said stays."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime

from vmem.learning.transcripts import echoes
from vmem.learning.transcripts.calls import ToolCall, clipped
from vmem.learning.transcripts.records import MalformedError
from vmem.learning.transcripts.todos import TODO_CALL, TodoList
from vmem.model.transcript import Message, Role, Transcript
from vmem.text.cleaning import clean

_HOST_TAGS = (
    r"system[-_]reminder|(?:local-)?command-[a-z]{1,20}|bash-(?:input|stdout|stderr)|ide_[a-z_]{1,20}"
    r"|vmem-guide|task-notification|teammate-message|user-prompt-submit-hook"
)
_HOST_SPAN = re.compile(rf"<({_HOST_TAGS})(?: [^<>]{{0,200}})?>(?:(?!<\1[ >]).)*?</\1>", re.DOTALL)
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,40}[mK]")
_HOST_NOTICE = re.compile(r"^\[Request interrupted by user[^\]\n]{0,40}\]$", re.MULTILINE)
_SAVED_BY_COMMAND = re.compile(
    r"memory-remember(?: +|</command-name>.{0,200}?<command-args>)"
    r"(?:--global +)?((?:(?!</command-args>).)+)",
    re.DOTALL,
)


class Collector:
    def __init__(self) -> None:
        self.title = ""
        self.session_id = ""
        """Set only where it can differ from the one that the file opens with."""
        self.scripted = False
        """A program gave the prompts, in a headless run."""
        self._messages: dict[str, Message] = {}
        self._notes: dict[str, None] = {}
        self._skipped: list[str] = []
        self._todos = TodoList()
        self._answering_vmem = False

    @contextmanager
    def reading(self, place: str) -> Iterator[None]:
        """Report a line or row that turns out to be malformed, and go on with the rest."""
        try:
            yield
        except MalformedError as error:
            self._skipped.append(clean(f"{place}: {error}"))

    def user(self, message_id: str, text: str, at: datetime | None) -> None:
        if echoes.is_own_slash_command(text.strip()):
            self._remember(_SAVED_BY_COMMAND.findall(text))
            self._answering_vmem = True  # The agent's answer can only repeat what is in memory.
            return
        said = _HOST_NOTICE.sub("", self._said(text)).strip()
        if said or "<command-name>" in text:
            self._answering_vmem = False
        self._add(Message(message_id, "user", said, at))

    def assistant(self, message_id: str, text: str, at: datetime | None) -> None:
        self._add(Message(message_id, "assistant", self._said(text), at))

    def tool(self, message_id: str, call: ToolCall, at: datetime | None) -> None:
        if echoes.is_own_call(call):
            self._remember(echoes.notes_in_call(call))
        elif self._todos.follow(call):
            self._add(Message(message_id, "tool", self._said(self._todos.checklist()), at, TODO_CALL))
        else:
            role: Role = "web" if call.fetches else "tool"
            text, files = clipped(self._said(_COLOUR.sub("", call.output))), tuple(map(clean, call.files))
            self._add(Message(message_id, role, text, at, self._said(call.label), call.failed, files))

    def hidden(self, text: str) -> None:
        """Take text that the host or a plugin added. Only vmem's notes in it matter."""
        self._said(text)

    def shown(self, text: str) -> None:
        """Take text that a plugin showed to the person alone. It may list memories."""
        self._remember(echoes.listed_notes(text))

    def transcript(
        self, session_id: str, host: str, folder: str | None, title: str | None = None
    ) -> Transcript:
        messages, notes = tuple(self._messages.values()), tuple(self._notes)
        return Transcript(
            clean(session_id),
            host,
            folder or None,
            self._said(title or self.title),
            messages,
            notes,
            tuple(self._skipped),
            self.scripted,
        )

    def _said(self, text: str) -> str:
        rest, notes = echoes.without_notes(clean(text))
        self._remember(notes)
        return _HOST_SPAN.sub("", rest).strip()

    def _remember(self, notes: Iterable[str]) -> None:
        self._notes.update(dict.fromkeys(filter(None, map(clean, notes))))

    def _add(self, message: Message) -> None:
        if (message.text or message.call) and not self._answering_vmem:
            self._messages.setdefault(message.id, message)
