"""Builds a Transcript. All that the hosts find passes through here, and only what was really said stays."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import islice

from vmem.learning.transcripts import echoes
from vmem.learning.transcripts.rows import MalformedError, patched_files
from vmem.model.transcript import Message, Role, Route, Transcript
from vmem.ports.hosts import Opening, ToolCall
from vmem.text.cleaning import clean, storable
from vmem.text.display import one_line
from vmem.text.secrets import Removed, redact, redacted_ends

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

_COMMAND_ARGUMENTS = re.compile(r"<command-args>((?:(?!<command-args>).)*?)</command-args>", re.DOTALL)
KEPT_AT_EACH_END = 1000
_FILE_ARGUMENTS = ("filePath", "file_path", "notebook_path")
_MAIN_ARGUMENTS = ("command", *_FILE_ARGUMENTS, "url", "query", "pattern", "path", "description")
_WEB_TOOL = re.compile(r"fetch|web_?search|codesearch|browser|scrape|crawl")
_DOWNLOAD = re.compile(r"(?:^|[;&|] ?)(?:curl|wget) ")
TODO_CALL = "todowrite"
_BOX = "- [ ] "
_CLOSED = ("completed", "cancelled", "deleted")
_MAX_STEPS = 20


class TranscriptBuilder:
    """The Collector that every host's reader is given."""

    def __init__(self, scripted: bool = False) -> None:
        self.title = ""
        self.session_id = ""
        self.scripted = scripted
        self._messages: dict[str, Message] = {}
        self._notes: dict[str, None] = {}
        self._routes: dict[Route, None] = {}
        self._skipped: list[str] = []
        self._todos = _TodoList()
        self._answering_vmem = False

    @contextmanager
    def reading(self, place: str) -> Iterator[None]:
        try:
            yield
        except MalformedError as error:
            self._skipped.append(clean(f"{place}: {error}"))

    def user(self, message_id: str, text: str, at: datetime | None) -> None:
        if echoes.is_own_slash_command(text.strip()):
            self._remember(_SAVED_BY_COMMAND.findall(text))
            self._answering_vmem = True  # The agent's answer can only repeat what is in memory.
            return
        said = _HOST_NOTICE.sub("", self._said(_COMMAND_ARGUMENTS.sub(_typed_arguments, text))).strip()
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
            role: Role = "web" if _fetches(call) else "tool"
            text, removed = _clipped(self._said(_COLOUR.sub("", call.output)))
            label, files = self._said(_label(call)), tuple(map(clean, _files(call)))
            self._add(Message(message_id, role, text, at, label, call.failed, files, removed))

    def sent_to(self, route: Route) -> None:
        if route.provider:
            self._routes.pop(route, None)
            self._routes[route] = None

    def hidden(self, text: str) -> None:
        self._said(text)

    def shown(self, text: str) -> None:
        self._remember(echoes.listed_notes(text))

    def transcript(self, host: str, opening: Opening, *, is_partial: bool) -> Transcript:
        return Transcript(
            clean(self.session_id or opening.session_id),
            host,
            storable(opening.folder or "") or None,
            self._said(self.title),
            tuple(self._messages.values()),
            tuple(self._notes),
            tuple(self._skipped),
            self.scripted,
            is_partial,
            routes=tuple(self._routes),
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


def _typed_arguments(found: re.Match[str]) -> str:
    """Keep what follows a slash command, unless it is one word for the host itself, as in `/model opus`."""
    is_prompt = found.string.lstrip().startswith("<command-message>")
    return found[1] if is_prompt or len(found[1].split()) > 1 or not found[1].isascii() else ""


def _label(call: ToolCall) -> str:
    main = one_line(redact(call.argument(*_MAIN_ARGUMENTS)))
    return f"{call.tool}: {main}" if main else call.tool


def _fetches(call: ToolCall) -> bool:
    return bool(_WEB_TOOL.search(call.tool) or _DOWNLOAD.search(call.argument("command")))


def _files(call: ToolCall) -> tuple[str, ...]:
    names = (*_FILE_ARGUMENTS, "path") if call.tool in ("read", "edit", "write") else _FILE_ARGUMENTS
    paths = [call.argument(*names), *patched_files(call.argument("patchText", "patch"))]
    return () if call.failed else tuple(dict.fromkeys(path.strip() for path in paths if path))


def _clipped(output: str) -> tuple[str, tuple[Removed, ...]]:
    """Keep the start and the end, which is where a command names its error."""
    removed: list[Removed] = []
    if len(output) > 2 * KEPT_AT_EACH_END:
        output = redacted_ends(output, KEPT_AT_EACH_END, removed)
    return output, tuple(removed)


class _TodoList:
    """The hosts' todo lists, as one kind of message: a checklist of the steps that are still open."""

    def __init__(self) -> None:
        self._open: dict[str, str] = {}

    def follow(self, call: ToolCall) -> bool:
        """Apply a call, and say whether it changed the list. The Task tools change one step at a time."""
        todos = call.arguments.get("todos")
        if call.failed:
            return False
        if call.tool == TODO_CALL and isinstance(todos, list):
            steps = (todo for todo in todos if isinstance(todo, dict) and todo.get("status") not in _CLOSED)
            self._open = {f"todo {n}": str(step.get("content", "")) for n, step in enumerate(steps)}
        elif call.tool == "taskcreate" and (number := re.search(r"#(\d+)", call.output)):
            self._open[number[1]] = call.argument("subject")
        elif call.tool == "taskupdate" and call.argument("status") in _CLOSED:
            self._open.pop(str(call.arguments.get("taskId")), None)
        else:
            return False
        return True

    def checklist(self) -> str:
        steps = islice(self._open.values(), _MAX_STEPS)
        return "\n".join(_BOX + one_line(step, 1000) for step in steps if step) or "No open steps."


def open_steps(message: Message) -> list[str]:
    return [line.removeprefix(_BOX) for line in message.text.splitlines() if line.startswith(_BOX)]
