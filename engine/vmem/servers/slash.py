"""Slash commands. Each is a file in commands/ and a function here; replies are for the person alone."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib.resources import files

from vmem.errors import InvalidInputError, NotFoundError, VmemError
from vmem.hosts.splits import open_split, tui_command
from vmem.model.action import counted
from vmem.model.clock import parse_duration
from vmem.model.ids import SHORT_ID_LENGTH
from vmem.model.memory import Memory
from vmem.model.query import Selection
from vmem.model.scope import GLOBAL
from vmem.servers.calls import Arguments, Call, Operation, Reply
from vmem.text.cleaning import clean, sameness_key
from vmem.text.display import one_line, visible

_LISTED = 20
_FOUND = 8
# Shorter prefixes are also words and numbers: "added", "8080".
_ID = re.compile(f"[0-9a-f]{{{SHORT_ID_LENGTH},32}}", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class SlashCommand:
    name: str
    description: str
    hint: str
    markdown: str


class Invocation(Arguments, frozen=True):
    name: str
    text: str = ""


def slash_commands() -> dict[str, SlashCommand]:
    commands = {}
    for file in sorted(files("vmem.commands").iterdir(), key=lambda file: file.name):
        if file.name.endswith(".md"):
            name, markdown = file.name.removesuffix(".md"), file.read_text("utf-8")
            head = {
                key: json.loads(value) for key, value in re.findall(r'^([\w-]+): (".*")$', markdown, re.M)
            }
            commands[name] = SlashCommand(name, head["description"], head.get("argument-hint", ""), markdown)
    return commands


def _run(call: Call, given: Invocation) -> Reply:
    if given.name not in HANDLERS:
        raise NotFoundError(f"vmem has no command /{one_line(given.name, 40)}.")
    return HANDLERS[given.name](call, given.text.strip())


def _remember(call: Call, text: str) -> Reply:
    flag = re.match(r"--global(\s+|$)", text)
    if not (text := text[flag.end() :] if flag else text):
        raise _usage("memory-remember")
    saved = call.engine.remember(text, GLOBAL if flag else None)
    memory = saved.memory
    lines = [f"{'Saved' if saved.created else 'Already saved as'} {memory.short_id} in {memory.scope}."]
    return _say(*lines, *(["A secret or private part was left out."] if saved.redacted else []))


def _recall(call: Call, query: str) -> Reply:
    if not query:
        raise _usage("memory-recall")
    hits = call.engine.recall(query, limit=_FOUND)
    if matches := [hit.memory for hit in hits if hit.strength or hit.why.words]:
        return _say(*_lines(matches))
    nearest = _lines(hit.memory for hit in hits[:3])
    return _say("No memory matches that." + (" The nearest:" if nearest else ""), *nearest)


def _forget(call: Call, text: str) -> Reply:
    """Only ids, or the whole text of exactly one memory, name what to forget. All else is a search."""
    if not text:
        raise _usage("memory-forget")
    engine, words = call.engine, text.replace(",", " ").split()
    if all(map(_ID.fullmatch, words)):
        named = engine.catalog.get_many(words)
        for memory in named:
            if memory.scope_id not in engine.scopes.visible():
                raise NotFoundError(f'{memory.short_id} belongs to "{memory.scope}". Nothing was forgotten.')
    else:
        found = [hit.memory for hit in engine.recall(text, limit=_FOUND)]
        named = [memory for memory in found if sameness_key(memory.text) == sameness_key(clean(text))]
        if len(named) != 1:
            advice = "Name one with /memory-forget ID:" if found else "No memory matches that."
            return _say(f"Nothing was forgotten. {advice}", *_lines(named or found))
    engine.editor.forget([memory.id for memory in named])
    return _say(f"Forgot {counted(len(named), 'memory')}. `vmem restore ID` brings one back.", *_lines(named))


def _status(call: Call, text: str) -> Reply:
    match text.lower().split():
        case []:
            return _overview(call)
        case ["list" | "列表"]:
            return _list(call, 1)
        case ["list" | "列表", page] if re.fullmatch("[1-9][0-9]{0,5}", page):
            return _list(call, int(page))
        case ["pause" | "暂停", *words]:
            return _pause(call, words)
        case ["resume" | "恢复"]:
            return _resume(call)
        case ["doctor" | "检查"]:
            return _doctor(call)
    raise _usage("memory-status")


def _overview(call: Call) -> Reply:
    engine = call.engine
    scope = engine.scopes.find()
    own, everywhere = (engine.catalog.count(Selection((scope_id,))) for scope_id in (scope.id, GLOBAL))
    pauses = [pause.sentence for pause in engine.pauses.in_force(scope.id, call.session)]
    return _say(
        f"{counted(own, 'memory')} in {scope.name}, and {everywhere:,} in global.",
        *(pauses or ["Nothing is paused."]),
        *(f"{problem.area}: {problem.message}" for problem in engine.problems.all()),
    )


def _list(call: Call, page: int) -> Reply:
    catalog, selection = call.engine.catalog, Selection(call.engine.scopes.visible())
    total = catalog.count(selection)
    more = [f"More: /memory-status list {page + 1}"] if total > page * _LISTED else []
    memories = catalog.list(selection, "newest", (page - 1) * _LISTED, _LISTED)
    return _say(f"{counted(total, 'memory')}, newest first.", *_lines(memories), *more)


def _pause(call: Call, words: list[str]) -> Reply:
    place = words.pop(0) if words[:1] in (["session"], ["everywhere"]) else "project"
    if place == "session" and not call.session:
        raise InvalidInputError("There is no session to pause yet.")
    pauses = call.engine.pauses.pause(
        scope=call.engine.scopes.find().name if place == "project" else None,
        session=call.session if place == "session" else None,
        duration=parse_duration("".join(words)) if words else None,
    )
    return _say(*(pause.sentence for pause in pauses))


def _resume(call: Call) -> Reply:
    pauses = call.engine.pauses
    lifted = pauses.lift(pauses.in_force(call.engine.scopes.find().id, call.session))
    return _say(*([f"Resumed {pause.activity} {pause.where}." for pause in lifted] or ["Nothing is paused."]))


def _doctor(call: Call) -> Reply:
    from vmem.engine import diagnose

    try:
        checks = call.engine.doctor.checks()
    except VmemError:
        checks = diagnose(folder=call.folder)
    return _say(*(f"{check.status}: {check.name}. {check.detail} {check.mend}".rstrip() for check in checks))


def _tui(call: Call, _text: str) -> Reply:
    """Where no split can be made, `borrow` is the command for a host that can lend its terminal."""
    try:
        if terminal := open_split((), call.folder):
            return _say(f"Opened vmem-tui in a {terminal} split.")
        reason = "This terminal cannot be split."
    except VmemError as error:
        reason = str(error)
    return _say(f"{reason} Run vmem-tui in another terminal, in this folder.") | {"borrow": tui_command()}


def _lines(memories: Iterable[Memory]) -> list[str]:
    return [
        f"{m.short_id}  {'(global) ' if m.scope_id == GLOBAL else ''}{one_line(m.content, 300)}"
        for m in memories
    ]


def _say(*lines: str) -> Reply:
    return {"text": visible("\n".join(lines))}


def _usage(name: str) -> InvalidInputError:
    return InvalidInputError(f"Usage: /{name} {slash_commands()[name].hint}")


HANDLERS: dict[str, Callable[[Call, str], Reply]] = {
    "memory-remember": _remember,
    "memory-recall": _recall,
    "memory-forget": _forget,
    "memory-status": _status,
    "memory-tui": _tui,
}
COMMAND = Operation("command", Invocation, _run, actor="person")
