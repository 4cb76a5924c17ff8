"""What a host asks for around each prompt. It gets an answer or a reason within the deadline."""

import os
import threading
import time
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Annotated

from msgspec import Meta

from vmem.config.guard import INSIDE_SUMMARIZER
from vmem.config.paths import Paths
from vmem.errors import InvalidInputError, VmemError
from vmem.model.action import counted
from vmem.model.injection import Block
from vmem.problems import Problems
from vmem.servers.calls import Arguments, Call, Operation, Reply

DEADLINE_SECONDS = 2.0
PROBLEM_AREA = "Injection"
GUIDE = (
    "You have a long-term memory, vmem. Notes that bear on a prompt arrive by themselves. When the user asks "
    "you to remember something (记住), corrects you or settles a decision, call memory_save. When they "
    "refer to earlier work (我之前, 上次) and no note covers it, call memory_recall. Mend a wrong note with "
    "memory_edit."
)
_GUIDE_BLOCK = f"<vmem-guide>\n{GUIDE}\n</vmem-guide>"
_SLOW_MODEL_AREA = "Injection by meaning"
_HANDOVER_SECONDS = 0.1
_PROMPT_END_LENGTH = 100_000
_MAX_WAIT_SECONDS = 600


class Prompt(Arguments, frozen=True):
    prompt: str
    deadline: float | None = None
    """When the host gives up, in seconds since 1970: the request may have waited while the server started."""
    reset: bool = False
    """The session no longer holds what it was sent."""
    max_characters: Annotated[int, Meta(ge=2000)] | None = None


class Files(Arguments, frozen=True):
    paths: list[str]
    max_characters: Annotated[int, Meta(ge=2000)] | None = None


def _context(call: Call, given: Prompt) -> Reply:
    if os.environ.get(INSIDE_SUMMARIZER):
        return {"text": ""}
    allowed = min(given.deadline - time.time(), _MAX_WAIT_SECONDS) if given.deadline else DEADLINE_SECONDS
    until = time.monotonic() + allowed - _HANDOVER_SECONDS
    problems = Problems(Paths.locate())
    outcome: Future[Block] = Future()
    threading.Thread(target=_hand_over, args=(call, given, until, outcome), daemon=True).start()
    with suppress(TimeoutError):
        outcome.exception(max(until - time.monotonic(), 0))
    try:
        if outcome.cancel():
            raise _too_slow()
        block = outcome.result()
    except VmemError as error:
        problems.report(PROBLEM_AREA, str(error))
        raise
    problems.clear(PROBLEM_AREA)
    if block.receipt.keyword_only and call.engine.embeddings.is_installed():
        message = "The embedding model was too slow or failed, so a prompt was matched by keyword only."
        problems.report(_SLOW_MODEL_AREA, message)
    else:
        problems.clear(_SLOW_MODEL_AREA)
    return {"text": "\n".join(filter(None, (_GUIDE_BLOCK if block.first else "", block.text)))}


def _begin(call: Call, _given: Arguments) -> Reply:
    """Apart from the prompt, which must not wait for it. `notice` is for the person."""
    engine = call.engine
    engine.folder_sync.request()
    paused = engine.pauses.in_force(engine.scopes.find().id, call.session)
    waiting = 0 if paused or os.environ.get(INSIDE_SUMMARIZER) else engine.inbox.daily_reminder()
    return (
        {"notice": f"To review: {counted(waiting, 'candidate')}. /memory-tui opens the Inbox (2)."}
        if waiting
        else {}
    )


def _files(call: Call, given: Files) -> Reply:
    max_tokens = given.max_characters and given.max_characters // 4
    block = call.engine.injection.for_files(
        given.paths, None, call.session, timeout=DEADLINE_SECONDS / 2, max_tokens=max_tokens
    )
    return {"text": block.text}


def _end_turn(call: Call, _given: Arguments) -> Reply:
    call.engine.learner.enqueue(call.transcript, call.session, call.folder)
    call.engine.folder_sync.request()
    return {}


def _hand_over(call: Call, given: Prompt, until: float, outcome: Future[Block]) -> None:
    try:
        block = _deliver(call, given, until)
    except Exception as error:  # noqa: BLE001 - raised again in the waiting thread
        with suppress(InvalidStateError):
            outcome.set_exception(error)
        return
    try:
        outcome.set_result(block)
    except InvalidStateError:
        # Recorded as sent, but nobody waits for it any more: the next prompt must send it again.
        if call.session and (block.text or block.first):
            with suppress(VmemError):
                call.engine.injection.reset(call.session)


def _deliver(call: Call, given: Prompt, until: float) -> Block:
    def left() -> float:
        if (seconds := until - time.monotonic() - _HANDOVER_SECONDS) <= 0:
            raise _too_slow()
        return seconds

    injection, prompt = call.engine.injection, given.prompt
    if given.reset and call.session:
        injection.reset(call.session, timeout=left())
    if len(prompt) > 2 * _PROMPT_END_LENGTH:  # A pasted log. Only a prompt's two ends are searched anyway.
        prompt = f"{prompt[:_PROMPT_END_LENGTH]}\n{prompt[-_PROMPT_END_LENGTH:]}"
    # A token is at most four characters.
    max_tokens = given.max_characters and (given.max_characters - len(_GUIDE_BLOCK) - 1) // 4
    return injection.deliver(prompt, None, call.session, timeout=left(), max_tokens=max_tokens)


def _too_slow() -> VmemError:
    return VmemError("vmem missed its deadline: the database is locked, or the machine is overloaded.")


def _reset(call: Call, _given: Arguments) -> Reply:
    if not call.session:
        raise InvalidInputError("Name the session to reset.")
    call.engine.injection.reset(call.session, timeout=DEADLINE_SECONDS / 2)
    return {}


TURNS = (
    Operation("begin", Arguments, _begin),
    Operation("context", Prompt, _context),
    Operation("files", Files, _files),
    Operation("reset", Arguments, _reset),
    # It names a file to read, so it is for the host alone.
    Operation("end_turn", Arguments, _end_turn, actor="person"),
)
