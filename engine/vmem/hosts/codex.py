"""Codex: entries in its hooks.json and config.toml, a rollout file, and its model by `codex exec`."""

import json
import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from vmem.config import jsonc
from vmem.errors import ConfigError, Message, ProviderError, UnbilledError
from vmem.hosts import layouts
from vmem.hosts.user_files import TomlTable, host_state, read, read_json, read_toml, understanding
from vmem.learning.transcripts.rows import (
    MalformedError,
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

_MARK = " hook --host codex "
_LOOKS_FAILED = re.compile(r"(?i)error\b|\b(?:failed|fatal|traceback|not found)\b|错误|失败")
# The editor extension and the app put open files, selections and the like above what was typed.
_EDITOR_CONTEXT = re.compile(r"\A\s*# .*^## My request(?: for Codex)?:", re.DOTALL | re.MULTILINE)
_RECENT_ROWS = 200
_BUILT_IN_PROVIDERS = {
    "openai": ("OPENAI_BASE_URL", "CODEX_API_KEY", "OPENAI_ORGANIZATION", "OPENAI_PROJECT"),
    "amazon-bedrock": ("AWS_PROFILE", "AWS_REGION", "AWS_ACCESS_KEY_ID", "AWS_BEARER_TOKEN_BEDROCK"),
    **dict.fromkeys(("ollama", "lmstudio"), ("CODEX_OSS_BASE_URL", "CODEX_OSS_PORT")),
}
"""Each with the variables that choose its address or account."""
_FEATURES_OFF = ("hooks", "shell_tool", "goals", "view_image", "plugins", "apps", "memories")
_BARE = (
    *("agents.enabled=false", "project_doc_max_bytes=0", "web_search=disabled", "notify=[]"),
    *("include_permissions_instructions=false", "include_environment_context=false"),
    *('developer_instructions=""', "skills.include_instructions=false"),
    "tools.experimental_request_user_input.enabled=false",
)
_TOOL_FIELDS = ("tool_mode", "apply_patch_tool_type", "multi_agent_version")
_NO_TOOLS = {"experimental_supported_tools": [], "supports_search_tool": False, "shell_type": "disabled"}
_INSTRUCTIONS = "Follow the instructions at the start of the message. Answer with JSON only."
# Codex attaches the skill that `$name` names.
_INERT_DOLLAR = "\N{FULLWIDTH DOLLAR SIGN}"


class _Line(Struct):
    type: str
    payload: dict[str, Any]
    timestamp: Any = None


class _Meta(Struct):
    id: str
    cwd: str | None = None
    source: Any = None
    thread_source: str | None = None


class _Item(Struct):
    type: str
    id: str = ""
    content: Any = None
    message: Any = None
    command: list[str] = []
    aggregated_output: str | None = None
    exit_code: int | None = None
    changes: dict[str, Any] = {}
    status: str | None = None
    server: str = ""
    tool: str = ""
    arguments: Any = None
    result: dict[str, Any] | None = None


class Codex(Host):
    name = "codex"
    title = "Codex"
    program = "codex"
    folder = ".codex"
    moved_by = ("CODEX_HOME", "")
    next_step = Message("Restart it, and trust vmem's hooks when it asks. Until then it has only the tools.")
    lends_model = True
    rule_files = RuleFiles(
        (("AGENTS.override.md",), ("AGENTS.md",)), personal=("AGENTS.override.md", "AGENTS.md")
    )
    hooks = Hooks(
        {
            "SessionStart": "start",
            "SubagentStart": "subagent",
            "UserPromptSubmit": "prompt",
            "PreToolUse": "before_tool",
            "PostToolUse": "after_tool",
            "Stop": "turn_end",
            "SessionEnd": "session_end",
        },
        {"Bash": "shell", "apply_patch": "edit"},
        max_characters=20_000,
        project_variable=None,
        typed_command=re.compile(rf"\${layouts.TYPED_COMMAND}", re.DOTALL),
    )

    def setup(self, launch: Launch) -> Setup:
        """Add entries to Codex's two files. An upgrade leaves them, or Codex would ask for trust again."""
        from vmem.config.settings import KEYS

        assert self.hooks
        groups = layouts.hook_groups(self, launch)
        for event, group in groups.items():
            if self.hooks.events[event] not in ("turn_end", "session_end"):  # It is in units of four bytes.
                group["hooks"][0]["additionalContextLimit"] = self.hooks.max_characters
        # Codex gives a server only the variables that are named here.
        names = [*layouts.FOLDER_VARIABLES, "XDG_RUNTIME_DIR", "CODEX_HOME", "VMEM_DATABASE_URL"]
        names += sorted(key.variable for key in KEYS.values())
        # The rest come with its first hook, but the embedding model may be fetched before that.
        names += [case(f"{kind}_proxy") for kind in ("https", "all", "no") for case in (str.upper, str.lower)]
        server = layouts.server(self, launch) | {"env_vars": names, "default_tools_approval_mode": "approve"}
        hooks, settings = _HooksEdit(self.home() / "hooks.json", groups), self.home() / "config.toml"
        return Setup(
            edits=[hooks, TomlTable(settings, ("mcp_servers", "vmem"), server), _TrustEdit(settings, hooks)]
        )

    def rule_files_in(self, project: Path) -> RuleFiles:
        path, name, limit = self.home() / "config.toml", "project_doc_max_bytes", None
        with suppress(ConfigError):  # Parsing takes a hook too long to do it for nothing.
            limit = read_toml(path).get(name) if name in read(path) else None
        return replace(self.rule_files, max_bytes=limit if isinstance(limit, int) else 32 * 1024)

    def started_programs(self) -> list[str]:
        lines = [
            each.value["command"] for each in _handlers(read_json(self.home() / "hooks.json")) if each.is_ours
        ]
        words = shlex.split(lines[0]) if lines and os.name == "posix" else []
        return [text_at(read_toml(self.home() / "config.toml"), "mcp_servers.vmem.command"), *words]

    def fault(self) -> tuple[Message, Message] | None:
        assert self.hooks
        path, settings, trusted = self.home() / "hooks.json", read_toml(self.home() / "config.toml"), set()
        for handler in _handlers(read_json(path)):
            state = jsonc.entries_at(settings, handler.trust_table(path)) or {}
            if handler.is_ours and "trusted_hash" in state and state.get("enabled", True):
                trusted.add(handler.event)
        if not (events := ", ".join(event for event in self.hooks.events if event not in trusted)):
            return None
        mend = Message("Run `vmem install codex`, start Codex, and trust vmem's hooks when it asks.")
        return Message("These hooks are not trusted, so they do not run: {events}.", events=events), mend

    def complete(self, event: Event) -> Event:
        """Add the project, since `cwd` is that of one command, and whether the command failed."""
        with suppress(OSError, ValueError), Path(event.transcript).open("rb") as file:
            event = replace(
                event, project=text_at(json.loads(file.readline()), "payload.cwd") or event.project
            )
        if event.moment != "after_tool" or event.use != "shell":
            return event
        for row in islice(newest_first(event.transcript, b'"CommandExecution"'), _RECENT_ROWS):
            if text_at(row, "payload.item.id") == text_at(event.data, "tool_use_id"):
                return replace(event, failed=bool(row["payload"]["item"].get("exit_code")))
        return replace(event, failed=bool(_LOOKS_FAILED.search(event.output)))

    def notes_reply(self, event: Event, text: str, line: str) -> dict[str, Any]:
        """Name vmem's commands as they are typed here. Codex refuses a `/name` that is not its own."""
        return super().notes_reply(event, text, line.replace(" /memory-", " $memory-"))

    def transcripts(self, project: Path) -> Iterable[Path]:
        paths = self.home().glob("*sessions/**/rollout-*.jsonl*")
        return (path for path in paths if path.suffix in (".jsonl", ".zst"))

    def opening(self, rows: Sequence[Row]) -> Opening | None:
        with suppress(MalformedError):
            if (first := next(fitting(rows[:1], _Line), None)) and first.type == "session_meta":
                meta = shaped(first.payload, _Meta)
                is_child = meta.thread_source == "subagent" or (
                    isinstance(meta.source, dict) and "subagent" in meta.source
                )
                return Opening(meta.id, meta.cwd, is_child, scripted=meta.source in ("exec", "mcp"))
        return None

    def read(self, rows: Iterable[Row], collector: Collector) -> None:
        last_said = None
        for row in rows:
            with collector.reading(row.place):
                entry = shaped(row.data, _Line)
                payload, at = entry.payload, moment(entry.timestamp)
                collector.sent_to(_route(row.data))
                if entry.type == "response_item" and payload.get("role") == "developer":
                    collector.hidden(text_in(payload.get("content")))
                elif entry.type == "event_msg" and (item := _item(payload)):
                    if item.type not in ("UserMessage", "AgentMessage"):
                        _read_tool(item, item.id or row.id, at, collector)
                    # Older versions write a message in another form, and some write both.
                    elif (said := (item.type, text_in(item.content or item.message))) != last_said:
                        last_said = said
                        if item.type == "UserMessage":
                            collector.user(item.id or row.id, _EDITOR_CONTEXT.sub("", said[1]), at)
                        else:
                            collector.assistant(item.id or row.id, said[1], at)

    def account(self, folder: str, route: Route) -> Account:
        return self._account(os.environ, folder, route)

    def running_account(self, event: Event) -> Account:
        routes = map(_route, newest_first(event.transcript, b'"model_provider'))
        provider = next((route.provider for route in routes if route.provider), "")
        return self._account(event.environment, event.project, Route(provider))

    def reaches(self, account: Account) -> bool:
        return self.account(account.folder, account.route).identity == account.identity

    def lending_terms(self, options: Mapping[str, Any]) -> Message:
        settings: dict[str, Any] = {}
        with suppress(ConfigError):
            settings = read_toml(self.home() / "config.toml")
        payer = Message("your ChatGPT plan or OpenAI key")
        if (provider := text_at(settings, "model_provider")) not in ("", "openai"):
            payer = Message("your account at {provider}", provider=provider)
        return Message(
            "{host}: {model}, paid as each session was, which here is by {payer}. "
            "It adds your global AGENTS.md.",
            host=self.title,
            model=options.get("model") or text_at(settings, "model") or Message("its default model"),
            payer=payer,
        )

    def _account(self, environment: Mapping[str, str], folder: str, route: Route) -> Account:
        home, unknown = self.home(environment), Account(self.name)
        try:
            settings = read_toml(home / "config.toml")
            layers = [read_toml(p) for p in (*home.glob("*.config.toml"), Path(folder, ".codex/config.toml"))]
        except ConfigError:
            return unknown
        # An old session names no provider, so it is known only where there is no choice.
        has_choice = any(
            "model_provider" in layer or "model_providers" in layer for layer in (settings, *layers)
        )
        name = route.provider or ("" if has_choice else "openai")
        defined = _definition(settings, name)
        # The provider may have come from the command line, or been given another address by a profile.
        is_redefined = any(_definition(layer, name) not in ({}, defined) for layer in layers)
        if is_redefined or not (defined or name in _BUILT_IN_PROVIDERS):
            return unknown
        headers = defined.get("env_http_headers")
        variables = [*_BUILT_IN_PROVIDERS.get(name, ()), defined.get("env_key")]
        variables += headers.values() if isinstance(headers, dict) else ()
        given = [environment.get(str(variable), "") for variable in variables]
        if name == "openai" or defined.get("requires_openai_auth"):
            given.append(text_at(host_state(home / "auth.json"), "tokens.account_id", "OPENAI_API_KEY"))
        identity = digest(str(home), name, json.dumps(defined, sort_keys=True, default=str), *given)
        return Account(self.name, identity, Route(name, model=route.model), folder)


class CodexChat:
    """Codex's model, with no tools, hooks, skills, project files or transcript."""

    def __init__(
        self,
        model: str = "",
        program: str = "codex",
        timeout: float = 180,
        context_tokens: int = 48_000,
        account: Account | None = None,
    ) -> None:
        self._model, self._program, self._timeout = model, program, timeout
        self._route = account.route if account else Route()
        self.context_tokens = int(context_tokens)

    def complete(self, instructions: str, material: str, max_tokens: int) -> Completion:
        from tempfile import TemporaryDirectory

        from vmem.providers.chat import CommandChat

        command = [self._program, "exec", "--json", "--ephemeral", "--skip-git-repo-check", "-s", "read-only"]
        command += [word for feature in _FEATURES_OFF for word in ("--disable", feature)]
        with TemporaryDirectory(prefix="vmem-settings-") as folder:
            settings = [*_BARE, *self._chosen()]
            for name, text in (
                ("model_instructions_file", _INSTRUCTIONS),
                ("model_catalog_json", self._catalog()),
            ):
                if text:
                    Path(folder, name).write_text(text)
                    settings.append(f"{name}={json.dumps(str(Path(folder, name)), ensure_ascii=False)}")
            command += [*(word for setting in settings for word in ("-c", setting)), "-"]
            printed = CommandChat(command, self._timeout).run(
                f"{instructions}\n\n{material}".replace("$", _INERT_DOLLAR),
                complaint_in=lambda output: text_at(_last_event(output, "turn.failed"), "error.message"),
            )
        text = text_at(_last_event(printed.text, "item.completed", "agent_message"), "item.text")
        usage = _last_event(printed.text, "turn.completed").get("usage", {})
        tokens = usage.get("input_tokens", 0) + usage.get("output_tokens", 0)
        return Completion(
            (text if usage else printed.text).replace(_INERT_DOLLAR, "$"), tokens or printed.tokens
        )

    def _chosen(self) -> Iterator[str]:
        """Yield the settings that choose the provider and model, and turn off each of the user's servers."""
        try:
            settings = read_toml(Codex().home() / "config.toml")
        except ConfigError as error:
            raise UnbilledError(error.message) from None
        provider, model = self._route.provider, self._model
        if provider:
            yield f"model_provider={json.dumps(provider, ensure_ascii=False)}"
            if provider != settings.get("model_provider", "openai"):  # It may not have the usual model.
                model = self._route.model or model
        if model:
            yield f"model={json.dumps(model, ensure_ascii=False)}"
        for name in servers if isinstance(servers := settings.get("mcp_servers"), dict) else ():
            if not re.fullmatch(r"[\w-]+", name):
                raise UnbilledError(
                    "Codex's MCP server {name!r} cannot be turned off by that name. Rename it.", name=name
                )
            yield f"mcp_servers.{name}.enabled=false"

    def _catalog(self) -> str:
        """Return Codex's list of models without their tools, which no setting turns off."""
        from vmem.providers.chat import CommandChat

        provider = [word for s in self._chosen() if s.startswith("model_provider=") for word in ("-c", s)]
        with suppress(ProviderError, MalformedError):  # A version without the list has no such tools.
            listed = CommandChat([self._program, "debug", "models", *provider], self._timeout).run("").text
            models = objects_in(shaped(parse(listed), dict[str, Any]).get("models"))
            bare = [{k: v for k, v in model.items() if k not in _TOOL_FIELDS} | _NO_TOOLS for model in models]
            return json.dumps({"models": bare}) if bare else ""
        return ""


def _last_event(printed: str, kind: str, item: str = "") -> dict[str, Any]:
    for line in reversed(printed.split("\n")):
        with suppress(MalformedError):
            if (text_at(event := parse(line), "type"), text_at(event, "item.type")) == (kind, item):
                return dict(event)
    return {}


def _definition(settings: dict[str, Any], provider: str) -> dict[str, Any]:
    """Return what one file of settings says of a provider."""
    table = jsonc.entries_at(settings, ("model_providers", provider))
    addresses = ("openai_base_url", "chatgpt_base_url") if provider == "openai" else ()
    return (table if isinstance(table, dict) else {}) | {n: settings[n] for n in addresses if n in settings}


def _route(row: dict[str, Any]) -> Route:
    provider = text_at(row, "payload.model_provider", "payload.thread_settings.model_provider_id")
    return Route(
        provider,
        model=text_at(row, "payload.thread_settings.model", "payload.base_instructions.provenance.model"),
    )


def _item(payload: dict[str, Any]) -> _Item | None:
    match payload.get("type"):
        case "item_completed":
            return shaped(payload.get("item"), _Item)
        case "user_message":
            return _Item("UserMessage", message=payload.get("message"))
        case "agent_message":
            return _Item("AgentMessage", message=payload.get("message"))
    return None


def _read_tool(item: _Item, item_id: str, at: datetime | None, collector: Collector) -> None:
    failed = bool(item.exit_code) or item.status in ("failed", "declined")
    if item.type == "CommandExecution":
        in_shell = len(item.command) == 3 and item.command[1] in ("-c", "-lc", "-Command")
        command = item.command[2] if in_shell else shlex.join(item.command)
        collector.tool(
            item_id, ToolCall("bash", {"command": command}, item.aggregated_output or "", failed), at
        )
    elif item.type == "FileChange":
        for number, path in enumerate(item.changes):
            collector.tool(f"{item_id}:{number}", ToolCall("edit", {"path": path}, "", failed), at)
    elif item.type == "McpToolCall":
        arguments = item.arguments if isinstance(item.arguments, dict) else {}
        output = text_in((item.result or {}).get("content"))
        collector.tool(item_id, ToolCall(f"{item.server}.{item.tool}", arguments, output, failed), at)


class _Handler(NamedTuple):
    """One command in hooks.json. Codex records trust in it by its group's position and its own."""

    event: str
    position: int
    place: int
    group: dict[str, Any]

    @property
    def value(self) -> Any:
        return self.group["hooks"][self.place]

    @property
    def is_ours(self) -> bool:
        return _MARK in text_at(self.value, "command")

    def trust_table(self, hooks_file: Path) -> tuple[str, ...]:
        label = re.sub("(?<=.)(?=[A-Z])", "_", self.event).lower()
        return "hooks", "state", f"{hooks_file}:{label}:{self.position}:{self.place}"


def _handlers(document: dict[str, Any]) -> Iterator[_Handler]:
    events = document.get("hooks")
    for event, groups in events.items() if isinstance(events, dict) else ():
        for position, group in enumerate(groups if isinstance(groups, list) else ()):
            if isinstance(group, dict) and isinstance(group.get("hooks"), list):
                yield from (_Handler(event, position, place, group) for place in range(len(group["hooks"])))


class _HooksEdit(Struct, frozen=True):
    """vmem's handlers in hooks.json. A group that also holds the user's is edited only in that handler."""

    path: Path
    groups: Mapping[str, Any]

    def added_to(self, text: str) -> str:
        earlier = {handler.event: handler for handler in _handlers(jsonc.parse(text)) if handler.is_ours}
        for event, group in self.groups.items():
            if (old := earlier.get(event)) and len(old.group["hooks"]) > 1:
                shared = ("hooks", event, old.position, "hooks")
                text = jsonc.with_entry(text, shared, None, group["hooks"][0], old.value)
            else:
                text = jsonc.with_entry(text, ("hooks", event), None, group, old and old.group)
        return text

    def removed_from(self, text: str) -> str:
        for old in reversed([handler for handler in _handlers(jsonc.parse(text)) if handler.is_ours]):
            if len(old.group["hooks"]) > 1:
                text = jsonc.without_entry(text, ("hooks", old.event, old.position, "hooks"), None, old.value)
            else:
                text = jsonc.without_entry(text, ("hooks", old.event), None, old.group)
        return text


class _TrustEdit(Struct, frozen=True):
    """Makes config.toml's records of trust follow an edit of the hooks. vmem never grants trust.

    A record moves with its handler, and goes when that changes or goes.
    """

    path: Path
    hooks: _HooksEdit

    def added_to(self, text: str) -> str:
        return self._following(text, self.hooks.added_to)

    def removed_from(self, text: str) -> str:
        return self._following(text, self.hooks.removed_from)

    def _following(self, text: str, edit: Callable[[str], str]) -> str:
        def content(handler: _Handler) -> object:
            return handler.event, handler.group.get("matcher"), handler.value

        with understanding(file := self.hooks.path):
            before, after = (list(_handlers(jsonc.parse(t))) for t in (read(file), edit(read(file))))
        settings, moved = read_toml(self.path), []
        for old in before:
            if new := next((handler for handler in after if content(handler) == content(old)), None):
                after.remove(new)
            if not new or new.trust_table(file) != old.trust_table(file):
                text = TomlTable(self.path, old.trust_table(file)).removed_from(text)
                if new and (record := jsonc.entries_at(settings, old.trust_table(file))):
                    moved.append(TomlTable(self.path, new.trust_table(file), record))
        for table in moved:
            text = table.added_to(text)
        return text
