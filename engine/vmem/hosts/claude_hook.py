"""Claude Code's hook events. Whatever goes wrong, the prompt goes on."""

import os
import sys
import threading
import time
from collections.abc import Callable, Mapping
from datetime import timedelta
from functools import partial
from typing import Any

from vmem.config.paths import Paths
from vmem.errors import InvalidInputError, VmemError
from vmem.model.clock import now
from vmem.presentation.documents import to_json
from vmem.problems import Problems
from vmem.servers.calls import MAX_REQUEST_BYTES, Reply, Request, json_object
from vmem.servers.service import Service
from vmem.servers.slash import HANDLERS
from vmem.servers.turns import PROBLEM_AREA

# Claude Code replaces longer context with a preview.
MAX_CONTEXT_CHARACTERS = 10_000
_INPUT_AREA = "Hook input"
_OTHER_AREA = "Hook"
# Claude Code cancels the hook after about 1.5 s, whatever its timeout.
_SESSION_END_SECONDS = 0.7
_TELL_AGAIN_AFTER = timedelta(hours=1)


def answer_standard_input(service: Service, deadline: float) -> str:
    problems = Problems(Paths.locate())
    try:
        event = json_object(_read_until(deadline))
    except VmemError as error:
        problems.report(_INPUT_AREA, f"`vmem hook` expects a Claude Code event on standard input. {error}")
        return ""
    problems.clear(_INPUT_AREA)
    return answer(service, event, deadline)


def answer(service: Service, event: Mapping[str, Any], deadline: float) -> str:
    """The hook's output, by `deadline` (seconds since 1970). Empty when there is nothing to say."""
    name = _text(event, "hook_event_name")
    if name == "UserPromptExpansion":
        output = _command(service, event)
    elif name in ("SessionStart", "UserPromptSubmit", "PreCompact"):
        output = _turn(service, event, deadline)
    else:
        output = {}
    if name == "SessionEnd":
        service.finish(min(deadline - time.time(), _SESSION_END_SECONDS))
    elif name in ("SessionStart", "Stop", "PreCompact", "PostToolUse") and "systemMessage" not in output:
        output |= _by(deadline, partial(_session_event, service, event))
    return to_json(output) if output else ""


def _session_event(service: Service, event: Mapping[str, Any]) -> Reply:
    """Handle the start or the end of a turn, for which no prompt waits."""
    name = _text(event, "hook_event_name")
    if name == "SessionStart" and (notice := service.call("begin", _request(event, {})).get("notice")):
        return {"systemMessage": f"vmem: {notice}"}
    if name in ("Stop", "PreCompact") and _text(event, "transcript_path"):
        service.call("end_turn", _request(event, {}), for_person=True)
    if name == "PostToolUse":
        given = inner if isinstance(inner := event.get("tool_input"), dict) else event
        arguments = {"paths": [_text(given, "file_path")], "max_characters": MAX_CONTEXT_CHARACTERS}
        return _context(name, service.call("files", _request(event, arguments))["text"])
    return {}


def _by(deadline: float, work: Callable[[], Reply]) -> Reply:
    done: list[Reply] = []

    def run() -> None:
        problems = Problems(Paths.locate())
        try:
            done.append(work())
        except VmemError as error:
            problems.report(_OTHER_AREA, str(error))
        else:
            problems.clear(_OTHER_AREA)

    (worker := threading.Thread(target=run, daemon=True)).start()
    worker.join(max(deadline - time.time(), 0))
    return done[0] if done else {}


def _context(event_name: str, text: str) -> Reply:
    return {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": text}} if text else {}


def _turn(service: Service, event: Mapping[str, Any], deadline: float) -> Reply:
    name = event["hook_event_name"]
    earlier = Problems(Paths.locate()).get(PROBLEM_AREA)
    try:
        if name == "PreCompact":
            return service.call("reset", _request(event, {}))
        arguments = {
            "prompt": _text(event, "prompt"),
            "deadline": deadline,
            "reset": event.get("source") in ("compact", "clear"),
            "max_characters": MAX_CONTEXT_CHARACTERS,
        }
        text = service.call("context", _request(event, arguments))["text"]
    except VmemError as error:
        if earlier and now() - earlier.at < _TELL_AGAIN_AFTER:
            return {}
        return {"systemMessage": f"vmem: Going on without memory. {error} Run `vmem doctor`."}
    return _context(name, text)


def _command(service: Service, event: Mapping[str, Any]) -> Reply:
    """Blocking the prompt shows the reply to the person, and keeps both from the model."""
    plugin, _, name = _text(event, "command_name").partition(":")
    if plugin != "vmem" or name not in HANDLERS:
        return {}
    request = _request(event, {"name": name, "text": _text(event, "command_args")})
    try:
        text = service.call("command", request, for_person=True)["text"]
    except VmemError as error:
        text = str(error)
    return {"decision": "block", "reason": text}


def _request(event: Mapping[str, Any], arguments: dict[str, Any]) -> Request:
    # `cwd` follows the agent's shell, while the tools stay with the project that the session began in.
    folder = os.environ.get("CLAUDE_PROJECT_DIR") or _text(event, "cwd")
    return Request(arguments, folder, _text(event, "session_id"), _text(event, "transcript_path"))


def _text(event: Mapping[str, Any], name: str) -> str:
    return value if isinstance(value := event.get(name), str) else ""


def _read_until(deadline: float) -> bytes:
    read: list[bytes] = []
    reader = threading.Thread(
        target=lambda: read.append(sys.stdin.buffer.read(MAX_REQUEST_BYTES + 1)), daemon=True
    )
    reader.start()
    reader.join(max(deadline - time.time(), 0.1))
    if not read:
        raise InvalidInputError("The input did not end in time.")
    return read[0]
