"""Slash commands. Each is a file in commands/ and a function here."""

import json
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from msgspec import Struct

from vmem.config.layers import load_config
from vmem.errors import ConfigError, InvalidInputError, NotFoundError, VmemError
from vmem.model.clock import now, parse_duration
from vmem.model.ids import SHORT_ID_LENGTH, short_id
from vmem.model.injection import Receipt
from vmem.model.memory import Memory
from vmem.model.plan import Review
from vmem.model.query import Selection
from vmem.model.revision import counted
from vmem.model.scope import GLOBAL
from vmem.presentation.plans import imported_lines, plan_lines, staged_lines
from vmem.presentation.splits import focus_split, open_split, tui_command
from vmem.presentation.words import chosen_language, saved_sentence
from vmem.servers.calls import Arguments, Call, Operation, Reply
from vmem.servers.tools import recall_here
from vmem.servers.turns import receipt_subject
from vmem.text.cleaning import clean, dedupe_key
from vmem.text.display import one_line, visible

_FIELD = re.compile(r'^([\w-]+): (".*")\n', re.MULTILINE)
_DESCRIPTIONS = re.compile(r"(^description.*\n)+", re.MULTILINE)


class SlashCommand(Struct, frozen=True):
    name: str
    description: str
    hint: str
    markdown: str


def slash_commands() -> dict[str, SlashCommand]:
    """Return the commands by name, described in the language of `ui.language`."""
    try:
        language = chosen_language(load_config().settings.ui.language)
    except ConfigError:  # `/memory-status doctor` must still be found.
        language = chosen_language("auto")
    sources = (file for file in files("vmem.commands").iterdir() if file.name.endswith(".md"))
    commands = (_read(file.name.removesuffix(".md"), file.read_text("utf-8"), language) for file in sources)
    return {command.name: command for command in sorted(commands, key=lambda command: command.name)}


def _read(name: str, markdown: str, language: str) -> SlashCommand:
    fields = dict(_FIELD.findall(markdown))
    quoted = fields.get(f"description-{language}", fields["description"])
    localized = _DESCRIPTIONS.sub(lambda _: f"description: {quoted}\n", markdown)
    return SlashCommand(name, json.loads(quoted), json.loads(fields.get("argument-hint", '""')), localized)


_LINE_LENGTH = 70


def memory_lines(memories: Iterable[Memory]) -> list[str]:
    return [f"{m.short_id}  {_mark(m)}{one_line(m.content, _LINE_LENGTH)}" for m in memories]


def _mark(memory: Memory) -> str:
    return "(global) " if memory.scope_id == GLOBAL else "(unreviewed) " if memory.unreviewed else ""


def say(*lines: str) -> Reply:
    return {"text": visible("\n".join(lines))}


def usage(name: str) -> InvalidInputError:
    return InvalidInputError(f"Usage: /{name} {slash_commands()[name].hint}")


_SHOWN = 8
_FLAG = re.compile(r"(?:^|\s+)(--yes|--as-rules)(?=\s|$)")


def export(call: Call, text: str) -> Reply:
    # Not into the project by default, where it could be committed.
    path = _path(call, text) if text else Path.home() / f"vmem-{now().astimezone():%Y%m%d-%H%M%S}.memdb"
    done = call.engine.exchange.export(path)
    return say(f"Exported {counted(done.memories, 'memory')}, from all scopes, to {done.path}.")


def import_(call: Call, text: str) -> Reply:
    if not (given := _FLAG.sub("", text).strip()):
        raise usage("memory-import")
    exchange, flags = call.engine.exchange, _FLAG.findall(text)
    plan = exchange.plan(path := _path(call, given))
    if "--yes" not in flags:
        advice = [f"Nothing was changed. Add --yes to import it, or review it with: vmem-tui {path}"]
        if plan.incoming.files and not flags:
            advice.append("With --yes --as-rules they are your own rules, and not reference material.")
        return say(*plan_lines(plan, _SHOWN), *(advice if plan.items else []))
    purges = frozenset(item.id for item in plan.of("purged"))
    done = exchange.apply(plan, Review(left_out=purges, as_rules="--as-rules" in flags))
    left = (
        [f"Its {counted(len(purges), 'purge')} cannot be undone. Confirm with `vmem import PATH`."]
        if purges
        else []
    )
    return say(*imported_lines(done), *left)


def kb(call: Call, text: str) -> Reply:
    library, scope_ids = call.engine.library, call.engine.scopes.visible()
    match text.split(maxsplit=1):
        case [] | ["status" | "状态"]:
            documents = library.list(scope_ids)
            staged = sum(document.state != "published" for document in documents)
            return say(f"{len(documents) - staged:,} published, {staged:,} staged.")
        case ["add" | "添加", *path]:
            added = library.add([_path(call, each) for each in path])
            return say(
                *staged_lines(added, _SHOWN), *(["/memory-kb commit publishes them."] * bool(added.documents))
            )
        case ["commit" | "发布"]:
            action = library.commit()
            return say(f"{action.summary.capitalize()}." if action else "Nothing is staged.")
        case ["discard" | "放弃"]:
            return say(f"Discarded {counted(library.discard(), 'staged document')}.")
        case ["search" | "搜索", query]:
            passages = [hit.memory for hit in library.search(query, limit=5)]
            lines = [f"{p.short_id}  {p.citation}  {one_line(p.text, 70)}" for p in passages]
            return say(*(lines or ["No document matches that."]))
        case ["prime" | "载入", name]:
            call.engine.collections.prime(name)
            return say(f'"{name}" goes with your next prompt.')
    raise usage("memory-kb")


def _path(call: Call, text: str) -> Path:
    unquoted = text[1:-1] if len(text) > 2 and text[0] == text[-1] in "\"'" else text
    return Path(call.folder, os.path.expanduser(unquoted))  # noqa: PTH111 - Path's own raises on ~nobody


_FOUND = 6
# Shorter prefixes are also words and numbers: "added", "8080".
_ID = re.compile(f"[0-9a-f]{{{SHORT_ID_LENGTH},32}}", re.IGNORECASE)


def remember(call: Call, text: str) -> Reply:
    flag = re.match(r"--global(\s+|$)", text)
    if not (text := text[flag.end() :] if flag else text):
        raise usage("memory-remember")
    saved = call.engine.remember(text, GLOBAL if flag else None)
    lines = [saved_sentence(saved)]
    lines += ["It disagrees with another note. Decide in /memory-tui."] if saved.conflicts else []
    return say(*lines, *(["A secret or private part was left out."] if saved.redacted else []))


def recall(call: Call, query: str) -> Reply:
    if not query:
        raise usage("memory-recall")
    if _ID.fullmatch(query):
        with suppress(NotFoundError):
            if (memory := call.engine.catalog.get(query)).scope_id in call.engine.scopes.visible():
                return say(f"{memory.short_id}  {memory.content}")
    hits = recall_here(call, query, _FOUND)
    if matches := [hit.memory for hit in hits if hit.strength or hit.why.words]:
        lines = memory_lines(matches)
        is_cut = any(line.endswith("…") for line in lines)
        return say(*lines, *(["/memory-recall ID shows one in full."] if is_cut else []))
    nearest = memory_lines(hit.memory for hit in hits[:3])
    return say("No memory matches that." + (" The nearest:" if nearest else ""), *nearest)


def forget(call: Call, text: str) -> Reply:
    """Forget by ids, or by the whole text of exactly one memory. All else is only a search."""
    if not text:
        raise usage("memory-forget")
    engine, words = call.engine, text.replace(",", " ").split()
    if all(map(_ID.fullmatch, words)):
        named = engine.catalog.get_many(words)
        for memory in named:
            if memory.scope_id not in engine.scopes.visible():
                raise NotFoundError(f'{memory.short_id} belongs to "{memory.scope}". Nothing was forgotten.')
    else:
        found = [hit.memory for hit in recall_here(call, text, _FOUND)]
        named = [memory for memory in found if dedupe_key(memory.text) == dedupe_key(clean(text))]
        if len(named) != 1:
            advice = "Name one with /memory-forget ID:" if found else "No memory matches that."
            return say(f"Nothing was forgotten. {advice}", *memory_lines(named or found))
    engine.editor.forget([memory.id for memory in named])
    ids = " ".join(memory.short_id for memory in named)
    return say(
        f"Forgot {counted(len(named), 'memory')}. `vmem restore {ids}` takes that back.",
        *memory_lines(named),
    )


_SNAPSHOTS_LISTED = 10


def summarize(call: Call, _text: str) -> Reply:
    if not call.session:
        raise InvalidInputError("There is no session to summarise yet.")
    engine = call.engine
    if call.host_chat:
        engine = engine.view(engine.caller, chat=call.host_chat)
    captured = engine.learner.summarize(call.transcript, session=call.session)
    if captured.paused:
        return say("Capture is paused, so nothing was read.")
    waiting = {candidate.id: candidate for candidate in engine.inbox.list(engine.scopes.visible())}
    found = [f"- {one_line(waiting[id_].text, 200)}" for id_ in captured.candidates if id_ in waiting]
    heading = f"Proposed {counted(len(captured.candidates), 'candidate')}. Review in /memory-tui, tab 2."
    return say(heading if captured.candidates else "Nothing new was worth proposing.", *found)


def snapshot(call: Call, text: str) -> Reply:
    recaps = call.engine.recaps
    match text.split():
        case ["list" | "列表"]:
            found = recaps.snapshots(call.engine.scopes.visible(), _SNAPSHOTS_LISTED)
            lines = [
                f"{r.short_id}  {r.at.astimezone():%Y-%m-%d}  {one_line(r.headline, 100)}" for r in found
            ]
            return say(*(lines or ["There is no snapshot here."]))
        case ["resume" | "恢复", *named] if len(named) < 2:
            chosen = recaps.get_snapshot(named[0] if named else None)
            call.engine.injection.resume_next(chosen, None)
            return say(f"Snapshot {chosen.short_id} goes with your next prompt.", chosen.text)
    if call.session:
        with suppress(NotFoundError):  # The latest turn may still be in the queue.
            call.engine.learner.capture(call.transcript, session=call.session, wait=False)
    saved = recaps.save_snapshot(session=call.session, name=text)
    return say(f"Saved snapshot {saved.short_id}. /memory-snapshot resume goes on from it.", saved.text)


_LISTED = 20
_RECEIPTS_SEEN = 500


def status(call: Call, text: str) -> Reply:
    match text.lower().split():
        case []:
            return _overview(call)
        case ["last" | "最近"]:
            return _last(call)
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
    raise usage("memory-status")


def _overview(call: Call) -> Reply:
    engine = call.engine
    scope, seen = engine.scopes.find(), engine.scopes.visible()
    own, everywhere = (engine.catalog.count(Selection((scope_id,))) for scope_id in (scope.id, GLOBAL))
    pauses = [pause.sentence for pause in engine.pauses.in_force(scope.id, call.session)]
    return say(
        f"{counted(own, 'memory')} in {scope.name}, and {everywhere:,} in global.",
        f"Inbox: {engine.inbox.count(seen):,}. Conflicts: {engine.conflicts.count(seen):,}.",
        *(pauses or ["Nothing is paused."]),
        *(f"{problem.area}: {problem.message}" for problem in engine.problems.all()),
    )


def _last(call: Call) -> Reply:
    """Show the notes of the latest turn that got any, in the words that were sent."""
    receipts = call.engine.receipts.list([call.engine.scopes.find().id], limit=_RECEIPTS_SEEN)
    turn: list[Receipt] = []
    for receipt in (each for each in receipts if call.session in (None, each.session)):
        turn += [receipt] if receipt.sent else []
        if turn and receipt.moment in ("prompt", "start") and not receipt.agent:
            break
    lines = [line for receipt in reversed(turn) for line in _sent_lines(receipt)]
    return say(*(lines or ["No notes have gone into this session."]))


def _sent_lines(receipt: Receipt) -> list[str]:
    subject = one_line(receipt_subject(receipt) or receipt.prompt, 60)
    about = filter(None, (receipt.moment, subject, "(a subagent)" * bool(receipt.agent)))
    heading = f"{receipt.at.astimezone():%H:%M}  {'  '.join(about)}"
    return [heading, *(line.text or short_id(line.memory_id) for line in receipt.sent)]


def _list(call: Call, page: int) -> Reply:
    catalog, selection = call.engine.catalog, Selection(call.engine.scopes.visible())
    total = catalog.count(selection)
    more = [f"More: /memory-status list {page + 1}"] if total > page * _LISTED else []
    memories = catalog.list(selection, "newest", (page - 1) * _LISTED, _LISTED)
    return say(f"{counted(total, 'memory')}, newest first.", *memory_lines(memories), *more)


def _pause(call: Call, words: list[str]) -> Reply:
    place = words.pop(0) if words[:1] in (["session"], ["everywhere"]) else "project"
    if place == "session" and not call.session:
        raise InvalidInputError("There is no session to pause yet.")
    pauses = call.engine.pauses.pause(
        scope=call.engine.scopes.find().name if place == "project" else None,
        session=call.session if place == "session" else None,
        duration=parse_duration("".join(words)) if words else None,
    )
    return say(*(pause.sentence for pause in pauses))


def _resume(call: Call) -> Reply:
    pauses = call.engine.pauses
    lifted = pauses.lift(pauses.in_force(call.engine.scopes.find().id, call.session))
    return say(*([f"Resumed {pause.activity} {pause.where}." for pause in lifted] or ["Nothing is paused."]))


def _doctor(call: Call) -> Reply:
    from vmem.engine.standalone import diagnose

    try:
        checks = call.engine.doctor.checks()
    except VmemError:
        checks = diagnose(folder=call.folder)
    return say(*(f"{check.status}: {check.name}. {check.detail} {check.mend}".rstrip() for check in checks))


def tui(call: Call, _text: str) -> Reply:
    """Show the UI in a split. Failing that, `borrow` is the command for a host that can lend its terminal."""
    try:
        if focus_split(call.folder):
            return say("vmem-tui is open already, and has the focus.")
        if terminal := open_split((), call.folder):
            return say(f"Opened vmem-tui in a {terminal} split.")
        reason = "This terminal cannot be split."
    except VmemError as error:
        reason = str(error)
    return say(f"{reason} Run vmem-tui in another terminal, in this folder.") | {"borrow": tui_command()}


HANDLERS: dict[str, Callable[[Call, str], Reply]] = {
    "memory-remember": remember,
    "memory-recall": recall,
    "memory-forget": forget,
    "memory-status": status,
    "memory-tui": tui,
    "memory-summarize": summarize,
    "memory-snapshot": snapshot,
    "memory-export": export,
    "memory-import": import_,
    "memory-kb": kb,
}


class Invocation(Arguments, frozen=True):
    name: str
    text: str = ""


def _run(call: Call, given: Invocation) -> Reply:
    if given.name not in HANDLERS:
        raise NotFoundError(f"vmem has no command /{one_line(given.name, 40)}.")
    return HANDLERS[given.name](call, given.text.strip())


COMMAND = Operation("command", Invocation, _run, actor="person")
