"""What a host asks for as the agent works. It gets an answer or a reason within the deadline."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, TypeVar

from msgspec import Meta
from msgspec.structs import replace

from vmem.config.paths import INSIDE_SUMMARIZER, Paths
from vmem.errors import InvalidInputError, Message, VmemError
from vmem.model.bundle import SHARED_FILE
from vmem.model.clock import Deadline
from vmem.model.injection import TOPICS, AgentAction, Block, Receipt, Turn
from vmem.model.revision import Caller, counted
from vmem.problems import Problems
from vmem.servers.calls import Arguments, Call, Operation, Reply
from vmem.text.display import one_line

if TYPE_CHECKING:
    from vmem.engine import Engine

Result = TypeVar("Result")

DEADLINE_SECONDS = 2.0
PROBLEM_AREA = Message("Injection")
_SAVING = (
    "When the user asks you to remember something (记住), corrects you or settles a decision, call "
    "memory_save. Correct a wrong note with memory_edit."
)
GUIDE_WITHOUT_HOOKS = (
    "You have a long-term memory, vmem. At the start of each task, call memory_recall with what the task is "
    f"about, for the user's rules and earlier decisions. {_SAVING}"
)
_GUIDE_BLOCK = (
    "<vmem-guide>\nYou have a long-term memory, vmem. Notes that bear on your work arrive by themselves. "
    f"When the user refers to earlier work (我之前, 上次) and no note covers it, call memory_recall. "
    f"{_SAVING}\n</vmem-guide>"
)
_REFUSAL = (
    "vmem stopped this command once, to remind you of the note below. If the command is still right, run it "
    "again."
)
_UPGRADE_NOTICE = (
    "New in this version: before you approve it, what you tell an agent reaches the next, marked unreviewed, "
    "and so do pointers to past sessions. To turn that off: `vmem config set learning.use_unreviewed false`"
)
_UNREVIEWED_SHOWN = 3
_ACTION_AREA = Message("Injection at a tool call")
_OTHER_AREA = Message("Hook")
_SLOW_MODEL_AREA = Message("Injection by meaning")
_HANDOVER_SECONDS = 0.05
# With less time than this, loading the model would only starve the search by keywords.
_MODEL_LOAD_SECONDS = 1.2
_END_LENGTH = 100_000
_MAX_WAIT_SECONDS = 600


class Timed(Arguments, frozen=True, kw_only=True):
    deadline: float | None = None
    """When the host gives up, in seconds since 1970: the request may have waited while the server started."""


class Capped(Timed, frozen=True, kw_only=True):
    max_characters: Annotated[int, Meta(ge=2000)] | None = None
    """The text stays within as many bytes of UTF-8, too."""
    agent_type: str = ""
    """The host's name for the kind of subagent."""


class Start(Capped, frozen=True, kw_only=True):
    reset: bool = False
    """The session no longer holds what it was sent."""


class Prompt(Start, frozen=True, kw_only=True):
    prompt: str
    blocks: list[str] | None = None
    """As for `follow`."""


class Located(Capped, frozen=True, kw_only=True):
    folder: str = ""
    """Where the agent's commands run, if that is not the project's folder."""


class ReportedAction(Located, frozen=True, kw_only=True):
    files: list[str] = []  # noqa: RUF012
    command: str = ""
    output: str = ""
    failed: bool = False
    editing: bool = False


class Files(Capped, frozen=True, kw_only=True):
    paths: list[str]


class CommandToRun(Located, frozen=True, kw_only=True):
    command: str


class Follow(Timed, frozen=True, kw_only=True):
    blocks: list[str]
    """The texts from vmem that are still in the conversation."""


class Ending(Arguments, frozen=True):
    seconds: Annotated[float, Meta(ge=0, le=_MAX_WAIT_SECONDS)] = DEADLINE_SECONDS


def _start(call: Call, given: Start) -> Reply:
    def first_block(turn: Turn) -> Block:
        call.engine.followed_files.before_first_block()
        delivery = call.engine.injection.at(turn)
        if given.reset:
            delivery.reset()
        return delivery.start()

    return _reply(_send(call, given, first_block))


def _context(call: Call, given: Prompt) -> Reply:
    def deliver(turn: Turn) -> Block:
        delivery, embeddings = call.engine.injection.at(turn), call.engine.embeddings
        if given.reset:
            delivery.reset()
        elif given.blocks is not None:
            delivery.follow(given.blocks)
        has_time = embeddings.has_answered or bool(turn.deadline.left(_MODEL_LOAD_SECONDS))
        block = delivery.prompt(_both_ends(given.prompt), by_meaning=call.is_lasting and has_time)
        if not block.receipt.keyword_only:
            call.engine.problems.clear(_SLOW_MODEL_AREA)
        elif call.is_lasting and embeddings.is_installed():
            template = "The embedding model was too slow or failed, so a prompt was matched by keyword only."
            call.engine.problems.report(_SLOW_MODEL_AREA, Message(template))
        return block

    block = _send(call, given, deliver)
    # A fork is a new session that has the guide already.
    has_guide = any(text.startswith("<vmem-guide>") for text in given.blocks or ())
    return _reply(block, _GUIDE_BLOCK if block and block.first and not has_guide else "")


def _action(call: Call, given: ReportedAction) -> Reply:
    action = AgentAction(
        tuple(given.files), _both_ends(given.command), _both_ends(given.output), given.failed, given.editing
    )
    return _reply(_send(call, given, lambda turn: _at_work(call, turn, given.folder, action, has_run=True)))


def _files(call: Call, given: Files) -> Reply:
    return _action(
        call, ReportedAction(files=given.paths, deadline=given.deadline, max_characters=given.max_characters)
    )


def _guard(call: Call, given: CommandToRun) -> Reply:
    action, block = AgentAction(command=_both_ends(given.command)), None
    with suppress(VmemError):  # It is reported. A guard is a reminder, so the command runs.
        block = _send(call, given, lambda turn: _at_work(call, turn, given.folder, action, has_run=False))
    return _reply(block, _REFUSAL if block and block.text else "")


def _at_work(call: Call, turn: Turn, folder: str, action: AgentAction, *, has_run: bool) -> Block:
    """Meet an action's triggers, or before it runs its guards.

    A session that began above a repository gets that repository's notes first. Its own then wait for the
    next action.
    """
    engine = call.engine
    turn = replace(turn, folder=str(PurePath(engine.config.folder, folder)))
    own = engine.injection.at(turn)
    if inner := own.inner_repositories(action, has_run=has_run):
        root = engine.scopes.project_root()
        action = replace(action, files=tuple(str(root / file) for file in action.files))
    for delivery in (*(engine.view(engine.caller, str(each)).injection.at(turn) for each in inner), own):
        if (block := delivery.action(action) if has_run else delivery.guard(action.command)).text:
            break
    return block


def _follow(call: Call, given: Follow) -> Reply:
    turn = Turn(session=call.session, agent=call.agent)
    _in_time(_deadline(call, given), lambda: call.engine.injection.at(turn).follow(given.blocks))
    return {}


def _reset(call: Call, given: Timed) -> Reply:
    if not call.session:
        raise InvalidInputError("Name the session to reset.")
    turn = Turn(session=call.session, agent=call.agent)
    _in_time(_deadline(call, given), lambda: call.engine.injection.at(turn).reset())
    return {}


def _begin(call: Call, given: Timed) -> Reply:
    """Do what no prompt should wait for. `notice` is for the person."""

    def notice() -> str:
        engine = call.engine
        engine.folder_sync.request()
        if engine.pauses.in_force(engine.scopes.find().id, call.session) or os.environ.get(INSIDE_SUMMARIZER):
            return ""
        notices = [_UPGRADE_NOTICE] if engine.injection.take_upgrade_notice(engine.caller.origin) else []
        waiting = engine.inbox.daily_reminder()
        if shared := engine.followed_files.at_session_start(remind=waiting > 0):
            path = os.path.relpath(engine.scopes.project_root() / SHARED_FILE, os.path.realpath(call.folder))
            notices.append(
                f"Your team shares {counted(shared, 'note')}. To see and take them: /memory-import {path}"
            )
        if waiting > shared:
            notices.append(f"To review: {counted(waiting, 'candidate')}. /memory-tui opens the Inbox (2).")
        return "\n".join(notices)

    return {"notice": text} if (text := _in_time(_deadline(call, given), notice)) else {}


def _end_turn(call: Call, _given: Arguments) -> Reply:
    def enqueue() -> None:
        call.engine.learner.enqueue(call.transcript, call.session, call.folder)
        call.engine.folder_sync.request()

    _in_time(call.deadline, enqueue)
    return {}


def _end_session(call: Call, given: Ending) -> Reply:
    left = call.deadline.left(_HANDOVER_SECONDS)
    seconds = given.seconds if left is None else min(given.seconds, left)

    def open_engine() -> "Engine":
        call.engine.learner.mark_ended(call.session)
        return call.engine.view(Caller("system", call.engine.caller.origin))

    finish_session(open_engine, Deadline.after(seconds))
    return {}


def finish_session(open_engine: Callable[[], "Engine"], deadline: Deadline) -> None:
    """Read what is queued, and sync. What is not done in time stays queued."""

    def work() -> None:
        engine = open_engine()
        engine.folder_sync.request()
        engine.maintenance.run_eager(lambda: False, is_last=True)

    if not os.environ.get(INSIDE_SUMMARIZER):
        with suppress(VmemError, TimeoutError):  # The next session meets the same failure, and reports it.
            deadline.run(work)


def _send(call: Call, given: Capped, deliver: Callable[[Turn], Block]) -> Block | None:
    """Make the request's turn, and return its block in time. vmem's own chat calls are sent nothing."""
    if os.environ.get(INSIDE_SUMMARIZER):
        return None
    deadline, claim = _deadline(call, given), threading.Lock()
    # A token is at most four bytes.
    cap = given.max_characters and (given.max_characters - len(_GUIDE_BLOCK.encode()) - 1) // 4
    turn = Turn(None, call.session, call.agent, Deadline.after(deadline.left(_HANDOVER_SECONDS)), cap)
    turn = replace(turn, agent_type=given.agent_type, began_in=call.folder)

    def work() -> None:
        if turn.deadline.passed():
            raise TimeoutError
        block = deliver(turn)
        # Some hosts begin a session only after its first prompt.
        is_shown = block.text and block.receipt.moment != "guard"
        if is_shown and call.engine.injection.take_upgrade_notice(call.engine.caller.origin):
            block = replace(block, notice=f"vmem: {_UPGRADE_NOTICE}")
        ready.append(block)
        if not claim.acquire(blocking=False) and (block.text or block.first):
            call.engine.injection.at(turn).reset()  # It is recorded as sent, but nobody waits for it now.

    ready: list[Block] = []
    try:
        _in_time(deadline, work, PROBLEM_AREA if isinstance(given, Start) else _ACTION_AREA)
    except VmemError:
        if claim.acquire(blocking=False):
            raise
    return ready[0]


def _reply(block: Block | None, preface: str = "") -> Reply:
    if block is None:
        return {"text": "", "line": ""}
    text, line = (
        "\n".join(filter(None, parts)) for parts in ((preface, block.text), (block.notice, _line(block)))
    )
    return {"text": text, "line": line}


def _line(block: Block) -> str:
    """Return the one line that tells the person that notes went in."""
    if not (count := sum(line.kind != TOPICS for line in block.receipt.sent)):
        return ""
    subject = receipt_subject(block.receipt)
    line = f"vmem: {counted(count, 'note')}" + (f" for {one_line(subject, 40)}" if subject else "")
    if not (unreviewed := [hit.memory for hit in block.hits if hit.memory.unreviewed]):
        return line
    shown = [f'{note.short_id} "{one_line(note.text, 120)}"' for note in unreviewed[:_UNREVIEWED_SHOWN]]
    shown += [note.short_id for note in unreviewed[_UNREVIEWED_SHOWN:]]
    named = unreviewed[0].short_id if len(unreviewed) == 1 else "ID"
    return f"{line}. Unreviewed: {', '.join(shown)} (to reject: /memory-forget {named})"


def receipt_subject(receipt: Receipt) -> str:
    """Return the command or the files' names that brought the notes, if an action did."""
    action = receipt.action or AgentAction()
    return action.command or ", ".join(PurePath(path).name for path in action.files)


def _in_time(deadline: Deadline, work: Callable[[], Result], area: str = _OTHER_AREA) -> Result:
    """Run `work` until the deadline. A failure stays in Health until work of the same area succeeds."""
    problems = Problems(Paths.locate())
    try:
        try:
            result = deadline.run(work)
        except TimeoutError:
            raise VmemError(
                "vmem missed its deadline: the store is slow, or the machine is overloaded."
            ) from None
    except VmemError as error:
        problems.report(area, error.message)
        raise
    problems.clear(area)
    return result


def _deadline(call: Call, given: Timed) -> Deadline:
    """Return the moment at which to answer, which is a little before the host gives up."""
    seconds = call.deadline.left()
    if seconds is None:
        seconds = min(given.deadline - time.time(), _MAX_WAIT_SECONDS) if given.deadline else DEADLINE_SECONDS
    return Deadline.after(seconds - _HANDOVER_SECONDS)


def _both_ends(text: str) -> str:
    """Cut the middle out of a pasted log or a long output."""
    return text if len(text) <= 2 * _END_LENGTH else f"{text[:_END_LENGTH]}\n{text[-_END_LENGTH:]}"


TURNS = (
    Operation("begin", Timed, _begin),
    Operation("start", Start, _start),
    Operation("context", Prompt, _context),
    Operation("action", ReportedAction, _action),
    Operation("files", Files, _files),
    Operation("guard", CommandToRun, _guard),
    Operation("follow", Follow, _follow),
    Operation("reset", Timed, _reset),
    # These read a file that the caller names, and sync, so they are for the host alone.
    Operation("end_turn", Arguments, _end_turn, actor="person"),
    Operation("end_session", Ending, _end_session, actor="person"),
)
