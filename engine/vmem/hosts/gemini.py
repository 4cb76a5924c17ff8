"""Gemini CLI: an extension with hooks, and a chat file where the last writing of a message counts."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from vmem.errors import ConfigError
from vmem.hosts import layouts
from vmem.hosts.user_files import read_json
from vmem.learning.transcripts.rows import (
    blocks_in,
    fitting,
    moment,
    newest_first,
    objects_in,
    shaped,
    text_at,
    text_in,
)
from vmem.ports.hosts import Collector, Event, Hooks, Host, Launch, Opening, Row, RuleFiles, Setup, ToolCall

_HOST_TEXT = ("<session_context>", "<hook_context>", "<state_snapshot>", "Here is the user's editor context")
_ATTACHED = "--- Content from referenced files ---"
_CUTS = (b'"removeIds":', b'{"$rewindTo":')
_WRAPPER = re.compile(r"</?(?:untrusted|hook)_context>")
_FAILURE = re.compile(r"^Exit Code: [1-9]", re.MULTILINE)


class Function(Struct):
    id: str = ""
    name: str = ""
    args: dict[str, Any] = {}
    response: dict[str, Any] = {}

    @property
    def output(self) -> str:
        return _WRAPPER.sub("", text_in(self.response.get("output") or self.response.get("error")))


class Part(Struct, rename="camel"):
    """A part of a message in the Gemini API, which Qwen Code stores too."""

    text: str = ""
    thought: Any = None
    function_call: Function | None = None
    function_response: Function | None = None


class _Header(Struct, rename="camel"):
    session_id: str
    project_hash: str
    kind: str = "main"


class _Call(Struct):
    id: str
    name: str
    args: dict[str, Any] = {}
    status: str = ""
    result: list[Part] | None = None


class _Message(Struct, rename="camel"):
    id: str
    type: str
    timestamp: Any = None
    content: str | list[Part] = ""
    display_content: Any = None
    tool_calls: list[_Call] = []


class _Batch(Struct):
    messages: list[Any] = []


class Gemini(Host):
    name = "gemini"
    title = "Gemini CLI"
    program = "gemini"
    folder = ".gemini"
    moved_by = ("GEMINI_CLI_HOME", ".gemini")
    rule_files = RuleFiles((("GEMINI.md",),), nested=True, includes=(".md",), personal=("GEMINI.md",))
    hooks = Hooks(
        {
            "SessionStart": "greeting",  # Context given here can cost a resumed session its first prompt.
            "BeforeAgent": "prompt",
            "BeforeTool": "before_tool",
            "AfterTool": "after_tool",
            "AfterAgent": "turn_end",
            "SessionEnd": "session_end",
        },
        {"read_file": "read", "replace": "edit", "write_file": "edit", "run_shell_command": "shell"},
        failure=_FAILURE,
        typed_command=re.compile(rf"/{layouts.TYPED_COMMAND}", re.DOTALL),
        starts_late=True,
    )

    def setup(self, launch: Launch) -> Setup:
        groups = layouts.hook_groups(self, launch)
        for group in groups.values():
            [handler] = group["hooks"]
            handler |= {"name": "vmem", "timeout": handler["timeout"] * 1000}
        commands = {
            f"commands/{name}.toml": f"description = {json.dumps(command.description, ensure_ascii=False)}\n"
            f'prompt = "/{name} {{{{args}}}}"\n'
            for name, command in layouts.commands().items()
        }
        return layouts.extension(self, launch, groups, commands)

    def rule_files_in(self, project: Path) -> RuleFiles:
        for folder in (project / ".gemini", self.home()):
            with suppress(ConfigError):
                match read_json(folder / "settings.json"):
                    case {"context": {"fileName": str() | [_, *_] as given}}:
                        names = (given,) if isinstance(given, str) else tuple(map(str, given))
                        return replace(self.rule_files, names=(names,), personal=names)
        return self.rule_files

    def complete(self, event: Event) -> Event:
        """Add the subagent whose tool this is, or else the blocks that a compaction or a rewind has left."""
        if event.use:  # While a subagent works, the main agent's latest call is the one that started it.
            latest = next(newest_first(event.transcript, b'"type":"gemini"'), {})
            for call in objects_in(latest.get("toolCalls")):
                if text_at(call, "name") == "invoke_agent" and call.get("status") in (
                    "scheduled",
                    "executing",
                ):
                    return replace(event, agent=text_at(call, "id"))
        if event.moment not in ("prompt", "after_tool"):
            return event
        latest = next(newest_first(event.transcript, *_CUTS, b"&lt;vmem-"), {})
        cut_since_sent = "$rewindTo" in latest or isinstance(latest.get("$patch"), dict)
        return replace(event, blocks=_held_blocks(event.transcript)) if cut_since_sent else event

    def command_reply(self, shown: str) -> dict[str, Any]:
        return {"decision": "deny", "reason": shown}

    def tool_reply(self, event: Event, refusal: str | None) -> dict[str, Any]:
        return self.command_reply(refusal) if refusal else {}

    def transcripts(self, project: Path) -> Iterable[Path]:
        paths = self.home().glob("tmp/*/chats/session-*.json*")
        return (path for path in paths if path.suffix in (".json", ".jsonl"))

    def opening(self, rows: Sequence[Row]) -> Opening | None:
        if not (header := next(fitting(rows[:1], _Header), None)):
            return None
        return Opening(header.session_id, self._project(header.project_hash), header.kind == "subagent")

    def read(self, rows: Iterable[Row], collector: Collector) -> None:
        latest: dict[str, _Message] = {}
        for row in rows:
            with collector.reading(row.place):
                # Older versions write all messages at once, with the header or as a change to it.
                batch = (
                    [row.data]
                    if "id" in row.data
                    else shaped(row.data.get("$set", row.data), _Batch).messages
                )
                for data in batch:
                    with collector.reading(row.place):
                        message = shaped(data, _Message)
                        latest[message.id] = message
        for message in latest.values():
            _read_message(message, collector)

    def _project(self, project_hash: str) -> str | None:
        """Find the project, which a chat file names only by its hash. Older versions noted no root."""
        roots = []
        for path in self.home().glob("tmp/*/.project_root"):
            with suppress(OSError):
                roots.append(path.read_bytes().strip())
        with suppress(OSError):
            roots += map(bytes, (Path.cwd(), *Path.cwd().parents))
        return next((os.fsdecode(r) for r in roots if hashlib.sha256(r).hexdigest() == project_hash), None)


def _read_message(message: _Message, collector: Collector) -> None:
    parts = [Part(message.content)] if isinstance(message.content, str) else message.content
    at, said = moment(message.timestamp), []
    for part in takewhile(lambda part: part.text.strip() != _ATTACHED, parts):
        if part.text.startswith(_HOST_TEXT):
            collector.hidden(part.text)
        elif not part.thought:
            said.append(part.text)
    if message.type == "user":  # What was typed, without the files that it names.
        collector.user(message.id, text_in(message.display_content or said), at)
    elif message.type == "gemini":
        collector.assistant(message.id, text_in(said), at)
    for call in message.tool_calls:
        if results := [part.function_response.output for part in call.result or () if part.function_response]:
            output = "\n".join(results)
            failed = call.status != "success" or (
                call.name == "run_shell_command" and bool(_FAILURE.search(output))
            )
            collector.tool(f"{message.id}:{call.id}", ToolCall(call.name, call.args, output, failed), at)


def _held_blocks(transcript: str) -> list[str]:
    """Return the blocks that the model still sees."""
    blocks: list[str] = []
    gone: set[str] = set()
    rewound_to = ""
    for row in newest_first(transcript, b"}"):
        if rewound_to:  # That message went too.
            rewound_to = "" if row.get("id") == rewound_to else rewound_to
            continue
        rewound_to = text_at(row, "$rewindTo")
        if isinstance(patch := row.get("$patch"), dict) and isinstance(patch.get("removeIds"), list):
            gone.update(map(str, patch["removeIds"]))
        if row.get("type") == "user" and text_at(row, "id") not in gone:
            paths = ("text", "functionResponse.response.output", "functionResponse.response.error")
            texts = (text_at(part, *paths) for part in objects_in(row.get("content")))
            blocks += blocks_in([text.replace("&lt;", "<").replace("&gt;", ">") for text in texts])
    return blocks[::-1]
