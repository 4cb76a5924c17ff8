"""Answers the hook events of every host. Whatever goes wrong, the agent goes on."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from msgspec import Struct

from vmem.chat.accounts import Accounts
from vmem.config.paths import Paths
from vmem.errors import Message, VmemError
from vmem.hosts import activity
from vmem.learning.transcripts.rows import patched_files, text_at
from vmem.model.clock import now
from vmem.ports.hosts import Event, Hooks, Host, find_host
from vmem.problems import Problems
from vmem.servers.calls import Reply, Request, json_object
from vmem.servers.hooks import Answer, Hook
from vmem.servers.turns import PROBLEM_AREA

_INPUT_AREA = Message("Hook input")
_FOLDER_ARGUMENTS = ("workdir", "dir_path", "directory")
_FILE_ARGUMENTS = ("file_path", "notebook_path", "path")
# Claude Code cancels the hook after about 1.5 s, whatever its timeout.
_SESSION_END_SECONDS = 0.7
_TELL_AGAIN_AFTER = timedelta(hours=1)
_LEAST_CHARACTERS = 2000


def answer(hook: Hook) -> Answer:
    problems = Problems(Paths.locate())
    if not (host := find_host(hook.host)) or not host.hooks:
        problems.report(_INPUT_AREA, Message("vmem has no hooks for a host named {host}.", host=hook.host))
        return Answer()
    try:
        data = json_object(hook.input)
    except VmemError as error:
        problems.report(
            _INPUT_AREA,
            Message(
                "`vmem hook` expects an event of {host} on standard input. {reason}",
                host=host.title,
                reason=error.message,
            ),
        )
        return Answer()
    problems.clear(_INPUT_AREA)
    if not (event := _event(hook, host.hooks, data)):
        return Answer()
    event = host.complete(event)
    activity.record(host.name, event.name)
    earlier = problems.get(PROBLEM_AREA)
    try:
        reply = _Responder(hook, host, host.hooks, event).reply()
    except VmemError as error:
        was_told = earlier and now() - earlier.at < _TELL_AGAIN_AFTER
        if was_told or event.moment not in ("start", "prompt"):
            return Answer()
        reply = host.notes_reply(event, "", f"vmem: Going on without memory. {error} Run `vmem doctor`.")
    return Answer(json.dumps(reply) if reply else "")


def _event(hook: Hook, hooks: Hooks, data: Mapping[str, Any]) -> Event | None:
    name, fields = hook.event or text_at(data, "hook_event_name"), hooks.fields
    if not (moment := hooks.events.get(name)):
        return None
    tool, arguments = text_at(data, fields.tool), data.get(fields.arguments, data)
    use = next((use for names, use in hooks.tools.items() if re.fullmatch(names, tool)), None)
    command = arguments if isinstance(arguments, str) else text_at(arguments, "command")
    named = filter(None, [text_at(arguments, *_FILE_ARGUMENTS)])
    files = () if use == "shell" else (*named, *patched_files(command))
    if files and not tool:  # The plugin of version 0.1 passes a file's path alone.
        use = "read"
    output = "\n".join(filter(None, (text_at(data, name) for name in fields.output)))
    folder = text_at(data, "cwd") or hook.folder
    return Event(
        name,
        moment,
        data,
        hook.environment,
        project=hook.environment.get(hooks.project_variable or "") or folder,
        session=text_at(data, *fields.session),
        agent=text_at(data, fields.agent),
        transcript=text_at(data, fields.transcript),
        use=use,
        files=tuple(str(Path(folder, file.strip())) for file in files),
        folder=str(Path(folder, text_at(arguments, *_FOLDER_ARGUMENTS))),
        command=command if use == "shell" else "",
        output=output if use == "shell" else "",
        failed=moment == "tool_failed" or bool(hooks.failure and hooks.failure.search(output)),
    )


class _Responder(Struct, frozen=True):
    hook: Hook
    host: Host
    hooks: Hooks
    event: Event

    def reply(self) -> Reply:
        event = self.event
        match event.moment:
            case "start" | "greeting":
                return self._start()
            case "subagent":
                return self._context(self._notes("start"))
            case "prompt":
                return self._prompt()
            case "slash":
                name = re.sub(r"^vmem[:.]", "", text_at(event.data, "command_name"))
                return self._slash(name, text_at(event.data, "command_args"))
            case "before_tool":
                return self._before_tool()
            case "after_tool" | "tool_failed":
                return self._after_tool()
        if event.moment == "compaction":
            self._call("reset")
        # A reply may be stored only after its turn's end. A session that had no turn has no file.
        is_unused = event.moment == "session_end" and not os.path.isfile(event.transcript)  # noqa: PTH113
        if event.transcript and not (event.agent or is_unused):
            if account := self.host.running_account(event):
                Accounts(Paths.locate()).record(event.session, account)
            self._call("end_turn")
        if event.moment == "session_end":
            self._call("end_session", seconds=_SESSION_END_SECONDS)
        return {}

    def _start(self) -> Reply:
        notes: list[Reply] = []
        self._follow()
        if self.event.moment == "start":
            notes.append(
                self._notes("start", reset=text_at(self.event.data, "source") in ("compact", "clear"))
            )
        with suppress(VmemError):  # The notes count as sent already.
            if notice := self._call("begin").get("notice"):
                notes.append({"line": f"vmem: {notice}"})
        return self._context(*notes)

    def _prompt(self) -> Reply:
        prompt, pattern = text_at(self.event.data, "prompt").strip(), self.hooks.typed_command
        typed = pattern and pattern.fullmatch(prompt)
        if typed and (reply := self._slash(typed["name"], typed["text"] or "")):
            return reply
        if prompt.startswith("<task-notification>"):
            return {}
        if not prompt:  # Qwen Code fires after every tool result too.
            return self._context(self._notes("start"))
        return self._context(self._notes("context", prompt=prompt, blocks=self.event.blocks))

    def _slash(self, name: str, text: str) -> Reply:
        """Run a command and stop the prompt, so that the person sees the reply and the model does not."""
        if not name.startswith("memory-") or self.event.agent:  # A subagent's prompt is an agent's words.
            return {}

        from vmem.servers.slash import slash_commands

        if name not in slash_commands():
            return {}
        try:
            shown = self._call("command", name=name, text=text)["text"]
        except VmemError as error:
            shown = str(error)
        return self.host.command_reply(shown)

    def _before_tool(self) -> Reply:
        if self.event.use == "own":  # Whatever these tools change can be undone.
            return self.host.tool_reply(self.event, None)
        if not self.event.command or not (
            reason := self._notes("guard", command=self.event.command, folder=self.event.folder)["text"]
        ):
            return {}
        return self.host.tool_reply(self.event, reason)

    def _after_tool(self) -> Reply:
        event = self.event
        if not (event.command or (event.files and not event.failed)):
            return {}
        self._follow()
        notes = [self._notes("start", reserve=_LEAST_CHARACTERS + 1)] if self.hooks.starts_late else []
        action = {"files": list(event.files), "editing": event.use == "edit"}
        if event.command:
            action = {"command": event.command, "output": event.output, "failed": event.failed}
            action["folder"] = event.folder
        notes.append(self._notes("action", reserve=sum(len(first["text"]) + 1 for first in notes), **action))
        return self._context(*notes)

    def _follow(self) -> None:
        if self.event.blocks is not None:
            self._call("follow", blocks=self.event.blocks)

    def _notes(self, operation: str, /, reserve: int = 0, **arguments: object) -> Reply:
        cap = self.hooks.max_characters
        arguments["agent_type"] = text_at(self.event.data, "agent_type") if self.event.agent else None
        return self._call(operation, max_characters=cap and cap - reserve, **arguments)

    def _call(self, operation: str, /, **arguments: object) -> Reply:
        event = self.event
        return self.hook.call(
            operation, Request(arguments, event.project, event.session, event.transcript, event.agent or None)
        )

    def _context(self, *notes: Reply) -> Reply:
        """Give the model the notes, and the person one line about them."""
        text, line = (
            "\n".join(filter(None, (note.get(part) for note in notes))) for part in ("text", "line")
        )
        return self.host.notes_reply(self.event, text, line)
