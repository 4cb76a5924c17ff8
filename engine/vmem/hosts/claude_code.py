"""Claude Code: a plugin with hooks, a transcript of one JSON object a line, and its model by `claude -p`."""

import json
import os
import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from vmem.errors import Message, ProviderError
from vmem.hosts import layouts
from vmem.hosts.user_files import host_state, read_json
from vmem.learning.transcripts.rows import (
    MalformedError,
    blocks_in,
    fitting,
    moment,
    newest_first,
    objects_in,
    parse,
    shaped,
    text_at,
    text_in,
)
from vmem.model.ids import digest
from vmem.model.transcript import Account, Route
from vmem.ports.hosts import Collector, Event, Hooks, Host, Launch, Opening, Row, RuleFiles, Setup, ToolCall
from vmem.ports.providers import Completion

# What a person types when refusing a tool call arrives as that call's result.
_REFUSAL = re.compile(
    r"(?:The user doesn't want to proceed with this tool use|Permission for this tool use was denied)\."
    r".{0,300}?(?:the user said|reason for the rejection):\s*(.*?)(?:\n\nNote: The user's next message|\Z)",
    re.DOTALL | re.IGNORECASE,
)
_HEADLESS = ("sdk", "mcp", "claude-code-github-action")
_CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": "bedrock",
    "CLAUDE_CODE_USE_VERTEX": "vertex",
    "CLAUDE_CODE_USE_FOUNDRY": "foundry",
    "CLAUDE_CODE_USE_ANTHROPIC_AWS": "anthropicAws",
    "CLAUDE_CODE_USE_MANTLE": "mantle",
}
# The variables that choose a provider or an account, and those that do so only for a cloud.
_ROUTING = re.compile(rf"ANTHROPIC_(?!\w*MODEL)\w+|CLAUDE_CODE_SKIP_\w+_AUTH|{'|'.join(_CLOUDS)}")
_CLOUD_ROUTING = re.compile(
    r"AWS_(?:PROFILE|REGION|ACCESS_KEY_ID|BEARER_TOKEN_BEDROCK)|CLOUD_ML_REGION|GOOGLE_APPLICATION_CREDENTIALS"
)
_KEY = "ANTHROPIC_API_KEY"
_SYSTEM_PROMPT = "Follow the instructions at the start of the message. Answer with JSON only."
# Claude Code attaches the file that `@path` names, even with no tools.
_INERT_AT = "\N{FULLWIDTH COMMERCIAL AT}"
_RECENT_ROWS = 200
_FORK_TOLERANCE_SECONDS = 3


class _Line(Struct, rename="camel"):
    type: str
    session_id: str | None = None
    uuid: str | None = None
    cwd: str | None = None
    entrypoint: str | None = None
    timestamp: Any = None
    message: Any = None
    attachment: Any = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    custom_title: str | None = None
    ai_title: str | None = None
    summary: Any = None
    provider: Any = None
    credential: Any = None


class _Block(Struct):
    type: str
    text: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: Any = None
    is_error: bool | None = None


class _Body(Struct):
    content: str | list[_Block]
    model: str | None = None


class ClaudeCode(Host):
    name = "claude-code"
    title = "Claude Code"
    program = "claude"
    folder = ".claude"
    moved_by = ("CLAUDE_CONFIG_DIR", "")
    rule_files = RuleFiles(
        (("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"), ("AGENTS.md",)),
        falls_back_as_a_whole=True,
        nested=True,
        folders=(".claude/rules/",),
        includes=(".md",),
        reading_line=r"(?:(?:cat|head|tail|nl|grep|echo|sed -n) [^|&;<>$`\n]*+(?:&& *|$))++",
        bare_agents=("Explore", "Plan"),
        personal=("CLAUDE.md",),
    )
    has_common_rows = True
    lends_model = True
    hooks = Hooks(
        {
            "SessionStart": "start",
            "SubagentStart": "subagent",
            "UserPromptSubmit": "prompt",
            "UserPromptExpansion": "slash",
            "PreToolUse": "before_tool",
            "PostToolUse": "after_tool",
            "PostToolUseFailure": "tool_failed",
            "PreCompact": "compaction",
            "Stop": "turn_end",
            "SessionEnd": "session_end",
        },
        {
            "Read": "read",
            **dict.fromkeys(("Edit", "MultiEdit", "Write", "NotebookEdit"), "edit"),
            **dict.fromkeys(("Bash", "PowerShell"), "shell"),
            "mcp__plugin_vmem_memory__memory_[a-z]+": "own",
        },
        max_characters=10_000,
    )

    def setup(self, launch: Launch) -> Setup:
        """Make a plugin in the skills folder, where it loads by itself, so that no setting is touched."""
        # Otherwise the model must search for the tools before it can know of them.
        server = layouts.server(self, launch) | {"alwaysLoad": True}
        own = {
            ".claude-plugin/plugin.json": layouts.manifest(),
            ".mcp.json": {"mcpServers": {"memory": server}},
            "hooks/hooks.json": layouts.hooks_file(layouts.hook_groups(self, launch, in_shell=False)),
            "skills/recall/SKILL.md": Path(__file__).with_name("recall_skill.md").read_text("utf-8"),
            **layouts.markdown_commands("commands/{}.md"),
        }
        return layouts.own_folder(self.home() / "skills/vmem", own)

    def rule_files_in(self, project: Path) -> RuleFiles:
        lists = (each.get("claudeMdExcludes") for each in self._settings(os.environ, str(project)))
        globs = (str(glob) for found in lists if isinstance(found, list) for glob in found)
        return replace(self.rule_files, excluded=tuple(globs))

    def fault(self) -> tuple[Message, Message] | None:
        if not read_json(path := self.home() / "settings.json").get("disableAllHooks"):
            return None
        mend = Message("Remove disableAllHooks from {path}.", path=path)
        return Message("Its hooks are turned off, so no notes arrive."), mend

    def complete(self, event: Event) -> Event:
        """Add the blocks that a rewind or a fork has left in the conversation."""
        if event.agent:
            return event
        if event.moment == "start" and text_at(event.data, "source") == "fork":
            return replace(event, blocks=_held_blocks(event.transcript) or _held_blocks(_forked_from(event)))
        # A rewind shows only once the next prompt is stored, which is after that prompt's hook.
        is_tool = event.moment in ("after_tool", "tool_failed")
        if event.moment == "prompt" or (is_tool and _turn_follows_rewind(event.transcript)):
            return replace(event, blocks=_held_blocks(event.transcript))
        return event

    def transcripts(self, project: Path) -> Iterable[Path]:
        return self.home().glob("projects/*/*.jsonl")

    def opening(self, rows: Sequence[Row]) -> Opening | None:
        named = [
            entry for entry in fitting(rows, _Line) if entry.session_id or (entry.uuid and entry.message)
        ]
        is_child = {bool(entry.is_sidechain) for entry in named if entry.message} == {True}
        return (
            Opening("", next((entry.cwd for entry in named if entry.cwd), None), is_child) if named else None
        )

    def read(self, rows: Iterable[Row], collector: Collector) -> None:
        calls: dict[str, _Block] = {}
        title = custom_title = None
        for row in rows:
            with collector.reading(row.place):
                entry = shaped(row.data, _Line)
                if entry.is_sidechain:
                    continue
                # A forked session starts with rows of its source, so the last id is the file's own.
                collector.session_id = entry.session_id or collector.session_id
                custom_title = entry.custom_title or custom_title
                title = entry.ai_title or (text_in(entry.summary) if entry.type == "summary" else title)
                if entry.type in ("user", "assistant"):
                    collector.scripted = (entry.entrypoint or "").startswith(_HEADLESS)
                    _read_message(entry, entry.uuid or row.id, calls, collector)
                elif entry.type == "api-request-route" and entry.credential != "none":
                    collector.sent_to(Route(text_in(entry.provider), text_in(entry.credential)))
                elif isinstance(entry.attachment, dict):
                    _read_attachment(entry, entry.uuid or row.id, collector)
        collector.title = custom_title or title or ""

    def account(self, folder: str, route: Route) -> Account:
        # Until a hook has seen them in use, a project's own settings may be a stranger's.
        usual, here = (self._account(self.environment_in(place), folder, place) for place in ("", folder))
        # Hooks are not shown a login's token, so nothing tells it from the login that is stored.
        is_unclear = os.environ.get("CLAUDE_CODE_OAUTH_TOKEN") and self._login(os.environ)
        return usual if usual == here and not is_unclear else Account(self.name)

    def running_account(self, event: Event) -> Account:
        environment = dict(event.environment)
        if not environment.get("CLAUDE_CODE_ENTRYPOINT", "").startswith(_HEADLESS):
            environment = self._without_declined_key(environment)
        return self._account(environment, event.project, event.project)

    def reaches(self, account: Account) -> bool:
        return self._account(self.environment_in(account.folder), account.folder).identity == account.identity

    def lending_terms(self, options: Mapping[str, Any]) -> Message:
        environment = self.environment_in("")
        model, route = options.get("model") or _small_model(environment), self._account(environment, "").route
        payer = Message("your Claude plan") if route.credential == "login" else Message("your API key")
        if route.provider != "anthropic":
            payer = Message("your account at {provider}", provider=_address(environment) or route.provider)
        return Message(
            "{host}: {model}, paid as each session was, which here is by {payer}.",
            host=self.title,
            model=model or Message("its default model"),
            payer=payer,
        )

    def environment_in(self, folder: str) -> dict[str, str]:
        """Return the variables of a session begun now in this folder, or in no project."""
        environment = dict(os.environ)
        for settings in self._settings(os.environ, folder):
            if isinstance(given := settings.get("env"), dict):
                environment |= {name: str(value) for name, value in given.items()}
        return self._without_declined_key(environment)

    def _account(self, environment: Mapping[str, str], folder: str, project: str = "") -> Account:
        """Return the account that these variables choose, with the settings of the user and of `project`."""
        helper = [text_at(each, "apiKeyHelper") for each in self._settings(environment, project)]
        cloud, routing, login = _cloud(environment), _routing(environment), ""
        if cloud:
            credential = "cloud"
        elif "ANTHROPIC_AUTH_TOKEN" in routing or any(helper):
            credential = "token"
        elif _KEY in routing:
            credential = "key"
        else:
            login = self._login(environment)
            credential = "key" if self._state(environment).get("primaryApiKey") else "login"
        provider = cloud or (
            "anthropic" if _address(environment) in ("", "api.anthropic.com") else "customEndpoint"
        )
        identity = digest(str(self.home(environment)), json.dumps(routing), login, *filter(None, helper))
        return Account(self.name, identity, Route(provider, credential), folder)

    def _without_declined_key(self, environment: dict[str, str]) -> dict[str, str]:
        """Leave out a key that the user declined. Their sessions do not use it, but `claude -p` would."""
        answers = self._state(environment).get("customApiKeyResponses")
        declined = answers.get("rejected") if isinstance(answers, dict) else None
        if isinstance(declined, list) and environment.get(_KEY, "").strip()[-20:] in declined:
            environment.pop(_KEY, None)
        return environment

    def _login(self, environment: Mapping[str, str]) -> str:
        names = ("oauthAccount.accountUuid", "oauthAccount.organizationUuid", "primaryApiKey")
        return "".join(text_at(self._state(environment), name) for name in names)

    def _state(self, environment: Mapping[str, str]) -> dict[str, Any]:
        folder = self.home(environment) if environment.get("CLAUDE_CONFIG_DIR") else Path.home()
        return host_state(folder / ".claude.json")

    def _settings(self, environment: Mapping[str, str], folder: str) -> list[dict[str, Any]]:
        own = [Path(folder, ".claude", name) for name in ("settings.json", "settings.local.json") if folder]
        return [host_state(path) for path in dict.fromkeys([self.home(environment) / "settings.json", *own])]


class ClaudeCodeChat:
    """Claude Code's model, with no tools, hooks, project files or transcript."""

    def __init__(
        self,
        model: str = "",
        program: str = "claude",
        timeout: float = 180,
        context_tokens: int = 48_000,
        account: Account | None = None,
    ) -> None:
        self._model, self._program, self._timeout = model, program, timeout
        self._folder = account.folder if account else ""
        self.context_tokens = int(context_tokens)

    def complete(self, instructions: str, material: str, max_tokens: int) -> Completion:
        from tempfile import TemporaryDirectory

        from vmem.chat.replies import refusal
        from vmem.providers.chat import CommandChat

        usual, wanted = (ClaudeCode().environment_in(folder) for folder in ("", self._folder))
        # Given as settings, these override the user's own. An empty one is unset.
        chosen = dict.fromkeys([_KEY, *_routing(usual)], "") | _routing(wanted)
        chosen |= {name: value for name, value in wanted.items() if re.fullmatch(r"ANTHROPIC_\w*MODEL", name)}
        chosen["CLAUDE_CODE_MAX_RETRIES"] = "1"  # Or it repeats a refused request until the time is up.
        model = self._model or _small_model(wanted)
        with TemporaryDirectory(prefix="vmem-settings-") as folder:
            (settings := Path(folder, "settings.json")).write_text(json.dumps({"env": chosen}))
            command = [self._program, "-p", "--safe-mode", "--tools", "", "--no-session-persistence"]
            command += ["--settings", str(settings), "--system-prompt", _SYSTEM_PROMPT]
            command += ["--output-format", "json", *(["--model", model] if model else [])]
            printed = CommandChat(command, self._timeout).run(
                f"{instructions}\n\n{material.replace('@', _INERT_AT)}",
                {name: value for name, value in (os.environ | chosen).items() if value},
                lambda output: _result(output).result,
            )
        if (answer := _result(printed.text)).is_error or not answer.result.strip():
            raise refusal(answer.result) or ProviderError(
                "Claude Code printed no result. Try it in a terminal."
            )
        counts = (count for name, count in answer.usage.items() if name.endswith("_tokens"))
        tokens = sum(count for count in counts if isinstance(count, int))
        return Completion(answer.result.replace(_INERT_AT, "@"), tokens or printed.tokens)


class _Result(Struct):
    result: str = ""
    is_error: bool = False
    usage: dict[str, Any] = {}


def _result(printed: str) -> _Result:
    with suppress(MalformedError, IndexError):
        found = parse(printed)
        return shaped(
            found[-1] if isinstance(found, list) else found, _Result
        )  # A list, if set to `verbose`.
    return _Result()


def _cloud(environment: Mapping[str, str]) -> str:
    is_on = ("1", "true", "yes", "on")
    return next((cloud for name, cloud in _CLOUDS.items() if environment.get(name, "").lower() in is_on), "")


def _routing(environment: Mapping[str, str]) -> dict[str, str]:
    patterns = (_ROUTING, _CLOUD_ROUTING) if _cloud(environment) else (_ROUTING,)
    return {n: v for n, v in sorted(environment.items()) if v and any(p.fullmatch(n) for p in patterns)}


def _address(environment: Mapping[str, str]) -> str:
    """Return the host and port of a base URL that is set."""
    return environment.get("ANTHROPIC_BASE_URL", "").split("//")[-1].partition("/")[0].rpartition("@")[2]


def _small_model(environment: Mapping[str, str]) -> str:
    """Name the model to ask, or none. In a cloud `haiku` is Claude Code's guess, which may not be enabled."""
    if _cloud(environment) and not environment.get("ANTHROPIC_DEFAULT_HAIKU_MODEL"):
        return environment.get("ANTHROPIC_SMALL_FAST_MODEL", "")
    return "haiku"


def _read_attachment(row: _Line, row_id: str, collector: Collector) -> None:
    attachment = row.attachment
    # What a person types while the agent is working is stored only in this form.
    if attachment.get("type") == "queued_command" and attachment.get("commandMode") == "prompt":
        if not attachment.get("isMeta"):
            collector.user(row_id, text_in(attachment.get("prompt")), moment(row.timestamp))
    else:
        collector.hidden(text_in(attachment.get("content")))


def _read_message(row: _Line, row_id: str, calls: dict[str, _Block], collector: Collector) -> None:
    body, at = shaped(row.message, _Body), moment(row.timestamp)
    blocks = [_Block("text", body.content)] if isinstance(body.content, str) else body.content
    text = "\n\n".join(block.text for block in blocks if block.type == "text")
    if row.is_meta or row.is_compact_summary or row.is_api_error_message or body.model == "<synthetic>":
        collector.hidden(text)
        return
    for position, block in enumerate(blocks):
        if block.type == "tool_use":
            calls[block.id] = block
        elif block.type == "tool_result":
            output = text_in(block.content)
            if block.is_error and (refusal := _REFUSAL.match(output)):
                collector.user(f"{row_id}:{position}", refusal[1], at)
            # Without its call, a result could be one of vmem's own.
            elif use := calls.pop(block.tool_use_id, None):
                arguments = use.input if isinstance(use.input, dict) else {}
                call = ToolCall(use.name, arguments, output, bool(block.is_error))
                collector.tool(f"{row_id}:{position}", call, at)
            else:
                collector.hidden(output)
    (collector.user if row.type == "user" else collector.assistant)(row_id, text, at)


def _held_blocks(transcript: str) -> list[str] | None:
    """Return the blocks that the model still sees, or None if the transcript is not written yet."""
    blocks: list[str] = []
    rewound_to, is_written = None, False
    for row in _main_rows(transcript):
        if rewound_to and row["uuid"] != rewound_to:
            continue
        rewound_to, is_written = None, is_written or row.get("type") == "assistant"
        if row.get("subtype") == "compact_boundary":
            break
        if _is_prompt(row) and not (rewound_to := row.get("parentUuid")):
            break
        if text_at(row, "attachment.type") == "hook_additional_context":
            blocks += blocks_in(row["attachment"].get("content"))
        elif row.get("type") == "user" and not _is_prompt(row):  # A guard's refusal is a tool's error.
            blocks += blocks_in([part.get("content") for part in _parts(row) if part.get("is_error")])
    return blocks[::-1] if is_written and not rewound_to else None


def _turn_follows_rewind(transcript: str) -> bool:
    rows = islice(_main_rows(transcript), _RECENT_ROWS)
    prompt = next(filter(_is_prompt, rows), None)
    return bool(prompt and (before := next(rows, None)) and before["uuid"] != prompt.get("parentUuid"))


def _forked_from(event: Event) -> str:
    """Find a fork's source, of which Claude Code tells only when it last answered."""
    seconds = event.data.get("seconds_since_last_response")
    if not isinstance(seconds, int | float):
        return ""
    answered, found = time.time() - seconds, []
    for path in Path(event.transcript).parent.glob("*.jsonl"):
        with suppress(OSError, ValueError):
            if path.stat().st_mtime > answered - _FORK_TOLERANCE_SECONDS:
                last = next((row for row in _main_rows(str(path)) if row.get("type") == "assistant"), {})
                at = datetime.fromisoformat(text_at(last, "timestamp")).timestamp()
                found += [str(path)] if abs(at - answered) < _FORK_TOLERANCE_SECONDS else []
    return found[0] if len(found) == 1 else ""


def _main_rows(transcript: str) -> Iterator[dict[str, Any]]:
    rows = newest_first(transcript, b'"parentUuid"')
    return (row for row in rows if row.get("uuid") and not row.get("isSidechain"))


def _is_prompt(row: dict[str, Any]) -> bool:
    return row.get("type") == "user" and not any(part.get("type") == "tool_result" for part in _parts(row))


def _parts(row: dict[str, Any]) -> list[dict[str, Any]]:
    return objects_in(message.get("content")) if isinstance(message := row.get("message"), dict) else []
