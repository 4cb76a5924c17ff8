"""A host is an agent program that vmem lives in. Each is a subclass of `Host`, in the group `vmem.hosts`.

Every hook imports its host's module, so that module should import slow things only where it uses them.
"""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from msgspec import Struct

from vmem.config.adapters import installed_adapters, is_installed, load_adapter
from vmem.errors import Message
from vmem.model.ids import digest
from vmem.model.transcript import Account, Route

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


class EventFields(Struct, frozen=True):
    """The names of an event's fields, with dots between nested ones."""

    session: tuple[str, ...] = ("session_id",)
    """The first that holds text counts."""
    agent: str = "agent_id"
    transcript: str = "transcript_path"
    tool: str = "tool_name"
    arguments: str = "tool_input"
    output: tuple[str, ...] = (
        "error",
        "tool_response",
        "tool_response.llmContent",
        "tool_response.stdout",
        "tool_response.stderr",
    )
    """All that hold text are joined."""


class Hooks(Struct, frozen=True):
    """How a host's hooks behave. The defaults are Claude Code's conventions, which most hosts follow."""

    events: Mapping[str, Moment]
    tools: Mapping[str, Use] = {}
    """By a regular expression for the tool's name."""
    fields: EventFields = EventFields()
    max_characters: int | None = None
    project_variable: str | None = "CLAUDE_PROJECT_DIR"
    """Names the project that the session began in, while `cwd` follows the agent's shell."""
    failure: re.Pattern[str] | None = None
    """Marks a failed command's output, where a failure has no event of its own."""
    typed_command: re.Pattern[str] | None = None
    """Finds the `name` and `text` of one of vmem's commands in a prompt, where a command has no event."""
    starts_late: bool = False
    """No event can carry a subagent's first block, or that after compaction, so the next tool result does."""


class Event(Struct, frozen=True):
    """A hook event in one shape, whichever host fired it."""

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
    folder: str
    """Where the command runs."""
    command: str
    output: str
    failed: bool
    blocks: list[str] | None = None
    """vmem's blocks that are still in the conversation, if they may differ from those that were sent."""


class RuleFiles(Struct, frozen=True):
    """The rule files that a host loads by itself, in each folder from the project's root down to its own."""

    names: tuple[tuple[str, ...], ...] = ()
    """Groups of files' names. It loads the first group of which the folder has a file."""
    falls_back_as_a_whole: bool = False
    """A file of the first group, in or above the folder that it starts in, turns the other groups off."""
    nested: bool = False
    """It loads those of the folders below too, once it opens a file there."""
    folders: tuple[str, ...] = ()
    """Folders of rules, each of which applies always or to the files that its front matter names."""
    includes: tuple[str, ...] = ()
    """The endings of the names of those in which `@path` takes in another file."""
    reading_line: str = ""
    """A regular expression for the command lines that it counts as opening their files."""
    bare_agents: tuple[str, ...] = ()
    """The types of subagent that start without any."""
    personal: tuple[str, ...] = ()
    """Files in its own folder, of which it loads the first that exists, in every project."""
    excluded: tuple[str, ...] = ()
    """Globs for the absolute paths of those that it leaves out."""
    max_bytes: int | None = None
    """Where it cuts off the project's files, taken together."""


class Launch(Struct, frozen=True):
    """The choices made at installation. An upgrade rewrites the files and keeps these."""

    command: list[str]
    """What starts vmem."""
    deadline: float
    hook_client: list[str] = []
    """What starts it sooner, for a hook, if anything does."""


class FileEdit(Protocol):
    """vmem's part of a user's file. Both changes raise ValueError for text that they cannot understand."""

    @property
    def path(self) -> Path: ...

    def added_to(self, text: str) -> str: ...

    def removed_from(self, text: str) -> str: ...


class Setup(Struct, frozen=True):
    """What an installation consists of: files that are vmem's own, and edits of files that are the user's."""

    folder: Path | None = None
    """A folder that is vmem's own. It holds a record of the installation."""
    files: Mapping[Path, str] = {}
    edits: Sequence[FileEdit] = ()
    leftovers: Sequence[FileEdit] = ()
    """What the host writes by itself about `edits`."""

    @property
    def places(self) -> list[Path]:
        outside = [path for path in self.files if not (self.folder and path.is_relative_to(self.folder))]
        return [*filter(None, [self.folder]), *outside, *dict.fromkeys(edit.path for edit in self.edits)]


class Row(NamedTuple):
    """One line of a transcript, or all of one that is a single JSON object."""

    data: dict[str, Any]
    offset: int
    place: str
    """Where it is, in words."""

    @property
    def id(self) -> str:
        """An id for a message that has none, and which is the same at each reading."""
        return f"byte-{self.offset}"


class Opening(NamedTuple):
    """Which session a transcript holds."""

    session_id: str
    """Empty if the file's name gives it."""
    folder: str | None
    is_child: bool = False
    scripted: bool = False
    updated_at: datetime | None = None
    """None if the file's time gives it."""


class ToolCall(Struct, frozen=True):
    name: str
    arguments: Mapping[str, Any]
    output: str
    failed: bool

    @property
    def tool(self) -> str:
        return self.name.lower()

    def argument(self, *names: str) -> str:
        """Return the first of these arguments that holds text."""
        values = (self.arguments.get(name) for name in names)
        return next((value for value in values if value and isinstance(value, str)), "")


class Collector(Protocol):
    """Takes what a host finds in a transcript. An id is unique there, and the same at each reading."""

    title: str
    session_id: str
    """Set only where it can differ from the one that the file opens with."""
    scripted: bool
    """A program gave the prompts, in a headless run."""

    def reading(self, place: str) -> AbstractContextManager[None]:
        """Report a row that turns out to be malformed, and go on with the rest."""

    def user(self, message_id: str, text: str, at: datetime | None) -> None:
        """Take what the person typed, without anything that the host added."""

    def assistant(self, message_id: str, text: str, at: datetime | None) -> None: ...

    def tool(self, message_id: str, call: ToolCall, at: datetime | None) -> None: ...

    def sent_to(self, route: Route) -> None:
        """Take a provider that was sent the session. Only a host that lends its model need say."""

    def hidden(self, text: str) -> None:
        """Take text that the host or a plugin added. Only vmem's notes in it matter."""

    def shown(self, text: str) -> None:
        """Take text that a plugin showed to the person alone. It may list memories."""


class Host:
    """All that vmem knows of one agent. A subclass must give the four names and `setup`."""

    name: str
    """As in its entry point."""
    title: str
    program: str
    folder: str
    """The host's own folder, from the user's home."""
    moved_by: tuple[str, str] | None = None
    """A variable that moves the folder, and the folder's path from the variable's value."""
    next_step = Message("Restart it to begin.")
    hooks: Hooks | None = None
    has_plugin = False
    """A plugin in the host talks to `vmem serve --stdio`, in place of hooks."""
    server_options: tuple[str, ...] = ()
    """What `vmem mcp` needs in this host."""
    session_variable = ""
    """Names the session in the MCP server's environment."""
    needs_handshake = False
    """Its MCP client can be served only in the older protocol."""
    rule_files = RuleFiles()
    lends_model = False
    """Through its plugin, or else through the adapter of its name in `vmem.chats`."""
    keeps_database = False
    """Its `transcripts` are SQLite databases, each of many sessions."""
    has_common_rows = False
    """Other hosts' transcripts can pass for its own, so it is asked last."""

    @property
    def gets_notes(self) -> bool:
        """Otherwise it gets only the tools."""
        return self.has_plugin or self.hooks is not None

    def home(self, environment: Mapping[str, str] = os.environ) -> Path:
        if self.moved_by and (moved := environment.get(self.moved_by[0])):
            return Path(moved, self.moved_by[1]).expanduser()
        return Path.home() / self.folder

    def setup(self, launch: Launch) -> Setup:
        """Return the files and edits that put vmem into the host. Nothing is written here."""
        raise NotImplementedError

    def started_programs(self) -> list[str]:
        """Return what the host is now set to start, where `setup` has no folder to record that."""
        return []

    def fault(self) -> tuple[Message, Message] | None:
        """Return what keeps the host from running the installed vmem, and how to mend it."""
        return None

    def complete(self, event: Event) -> Event:
        """Add to an event what the host tells only in its transcript."""
        return event

    def notes_reply(self, event: Event, text: str, line: str) -> dict[str, Any]:
        """Give the model `text`, and the person `line`. Either may be empty."""
        context = self._specific(event, additionalContext=text) if text else {}
        return context | ({"systemMessage": line} if line else {})

    def command_reply(self, shown: str) -> dict[str, Any]:
        """Stop a prompt that was one of vmem's commands, and show the person its result."""
        return {"decision": "block", "reason": shown}

    def tool_reply(self, event: Event, refusal: str | None) -> dict[str, Any]:
        """Refuse a tool call for this reason or, with none, let it run without asking the person."""
        if refusal is None:
            return self._specific(event, permissionDecision="allow")
        return self._specific(event, permissionDecision="deny", permissionDecisionReason=refusal)

    def _specific(self, event: Event, **fields: str) -> dict[str, Any]:
        return {"hookSpecificOutput": {"hookEventName": event.name, **fields}}

    def rule_files_in(self, project: Path) -> RuleFiles:
        """Return `rule_files` as the host's settings change them."""
        return self.rule_files

    def transcripts(self, project: Path) -> Iterable[Path]:
        """Return the host's transcripts on this machine, which are to include all of this project's."""
        return ()

    def opening(self, rows: Sequence[Row]) -> Opening | None:
        """Say which session a file's first rows begin, or return None if another host wrote them."""
        return None

    def read(self, rows: Iterable[Row], collector: Collector) -> None:
        """Hand the collector what was said. The rows may be only the file's first and its latest."""

    def stored_sessions(self, database: Path, session_id: str | None) -> list[Opening]:
        """Return a database's sessions oldest first, or only the one named."""
        raise NotImplementedError

    def read_stored(self, database: Path, session_id: str, count: int | None, collector: Collector) -> bool:
        """Hand the collector a session's last `count` messages, or all. Return whether more may precede."""
        raise NotImplementedError

    def account(self, folder: str, route: Route) -> Account:
        """Return the account that a session in this folder used, going by its route and today's settings."""
        # A plugin asks in the session's own folder, where the provider's name means what it meant then.
        return Account(self.name, route.provider and digest(folder, route.provider), route, folder)

    def running_account(self, event: Event) -> Account | None:
        """Return the account of the session that fired a hook, if its environment tells."""
        return None

    def reaches(self, account: Account) -> bool:
        """Check whether the adapter, run by this process, would use this account."""
        return False

    def lending_terms(self, options: Mapping[str, Any]) -> Message:
        """Say which model would read the sessions, and who pays. `options` are from `learning.lent`."""
        return Message("{host}: the model that each session used, paid as that session was.", host=self.title)


@cache
def find_host(name: str) -> Host | None:
    """Return the host of this name. For one of vmem's own, no other package's metadata is read."""
    host: Host | None = load_adapter("host", name)() if is_installed("host", name) else None
    return host


def all_hosts() -> list[Host]:
    return list(filter(None, map(find_host, installed_adapters("host"))))
