import re

from vmem.errors import InvalidInputError, VmemError
from vmem.model.clock import parse_duration
from vmem.model.ids import short_id
from vmem.model.injection import Receipt
from vmem.model.query import Selection
from vmem.model.revision import counted
from vmem.model.scope import GLOBAL
from vmem.presentation.splits import focus_split, open_split, tui_command
from vmem.servers.calls import Call, Reply
from vmem.servers.slash.replies import memory_lines, say, usage
from vmem.servers.turns import receipt_subject
from vmem.text.display import one_line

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
