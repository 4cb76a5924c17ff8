"""Reads sessions, the steps of one with their receipts, and the notes that a receipt names."""

import heapq
from collections import defaultdict, deque
from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec import Struct

from vmem.engine import Engine
from vmem.model.injection import TOPICS, Receipt, ReceiptLine
from vmem.model.memory import Memory
from vmem.model.session import KeptSession, Reference, Said
from vmem.text.display import one_line
from vmem_tui.screens.list_screen import ScopeIds

_MOST_LISTED = 5000
_MOST_HITS = 100
# A session's first receipt can come long before its first message.
_IDLE_START = timedelta(hours=12)
_COMPARED_LENGTH = 60


class SessionRow(Struct, frozen=True):
    id: str
    """The host's id for it. Receipts that name no session are grouped by where they came from."""
    text: str
    """Its goal, or else its first prompt."""
    host: str
    scope_id: str
    at: datetime
    messages: int
    receipts: tuple[Receipt, ...]
    """Newest first."""

    @property
    def session(self) -> str:
        return self.id

    @property
    def tokens(self) -> int:
        return sum(receipt.tokens for receipt in self.receipts)


class SessionStep(Struct, frozen=True):
    """A message, a receipt, or a prompt with its receipt."""

    id: str
    session: str
    scope_id: str
    at: datetime
    text: str
    """Of a search's hit, the part that matched."""
    said: Said | None = None
    receipt: Receipt | None = None

    @property
    def receipts(self) -> tuple[Receipt, ...]:
        return (self.receipt,) if self.receipt else ()


SessionOrStep = SessionRow | SessionStep


class ListedNote(Struct, frozen=True):
    receipt: Receipt
    line: ReceiptLine
    memory: Memory | None
    """As it is now. None if it has been purged, or the line is not a memory's."""
    reference: Reference | None = None

    @property
    def session(self) -> str:
        """Return the past session that it points to, if any."""
        return self.reference.session if self.reference else ""

    @property
    def id(self) -> str:
        return f"{self.receipt.id}/{self.line.memory_id}"


def session_of(receipt: Receipt) -> str:
    return receipt.session or f"from {receipt.origin} in {receipt.scope_id}"


def list_sessions(engine: Engine, scope_ids: ScopeIds, receipts: Sequence[Receipt]) -> list[SessionRow]:
    """Return the sessions that are kept or that have these receipts. The last one active comes first."""
    own = defaultdict(list)
    for receipt in receipts:
        own[session_of(receipt)].append(receipt)
    kept = {each.session: each for each in engine.conversations.latest(scope_ids, _MOST_LISTED)}
    goals = {recap.session: recap.outline.goal for recap in engine.recaps.summaries(scope_ids)}
    rows = (_session(id_, goals.get(id_, ""), kept.get(id_), tuple(own[id_])) for id_ in {**own, **kept})
    return sorted(rows, key=lambda row: row.at, reverse=True)


def read_session(engine: Engine, scope_ids: ScopeIds, session: str, since: datetime) -> list[SessionStep]:
    """Return what was said and sent, oldest first. The session is known to have been active at `since`."""
    messages = engine.conversations.read(session, _MOST_LISTED)
    start = min([since, *(said.at for said in messages[:1])]) - _IDLE_START
    receipts = [each for each in engine.receipts.since(start, scope_ids) if session_of(each) == session][::-1]
    # A failure that was sent nothing has no receipt, and is just what a person may want to teach.
    known = {each.id for each in receipts}
    unsent = [each for each in engine.injection.recent_actions(session) if each.id not in known]
    receipts += (each for each in unsent if each.moment == "failure")
    receipts.sort(key=lambda each: each.at)
    prompts: dict[str, deque[Receipt]] = defaultdict(deque)
    for receipt in receipts:
        if receipt.prompt and not receipt.action and not receipt.agent:
            prompts[one_line(receipt.prompt, _COMPARED_LENGTH)].append(receipt)
    events = []
    for said in messages:
        same = prompts.get(one_line(said.text, _COMPARED_LENGTH)) if said.role == "user" else None
        events.append(_said(said, said.text, same.popleft() if same else None))
    paired = {event.id for event in events}
    sent = [event_of(receipt) for receipt in receipts if receipt.id not in paired]
    return list(heapq.merge(events, sent, key=lambda event: event.at))


def search(engine: Engine, scope_ids: ScopeIds, query: str) -> list[SessionStep]:
    hits = engine.conversations.search(query, scope_ids, _MOST_HITS, each_side=0)
    return [_said(hit.said, hit.excerpt) for hit in hits]


def event_of(receipt: Receipt) -> SessionStep:
    action = receipt.action
    text = (action.command or " ".join(action.files)) if action else receipt.prompt
    return SessionStep(receipt.id, session_of(receipt), receipt.scope_id, receipt.at, text, None, receipt)


def read_notes(engine: Engine, row: SessionOrStep) -> list[ListedNote]:
    """Return every note of a receipt, or all that a session was sent."""
    whole = isinstance(row, SessionStep)
    lines = [
        (receipt, line) for receipt in row.receipts for line in (receipt.lines if whole else receipt.sent)
    ]
    if whole:  # What this very moment called up is of more interest than what every session starts with.
        lines.sort(key=lambda pair: (not pair[1].tier, pair[1].first))
    memories = engine.catalog.existing({line.memory_id for _, line in lines})
    approved = engine.catalog.existing({memory.became for memory in memories.values() if memory.became})
    memories = {id_: approved.get(memory.became, memory) for id_, memory in memories.items()}
    return [
        ListedNote(receipt, line, memories.get(line.memory_id))
        if line.kind in ("memory", TOPICS)
        else ListedNote(receipt, line, None, next(iter(engine.references.find(line.memory_id)), None))
        for receipt, line in lines
    ]


def _said(said: Said, text: str, receipt: Receipt | None = None) -> SessionStep:
    id_ = receipt.id if receipt else f"{said.session} {said.message}"
    return SessionStep(id_, said.session, said.scope_id, said.at, text, said, receipt)


def _session(id_: str, goal: str, kept: KeptSession | None, receipts: tuple[Receipt, ...]) -> SessionRow:
    if kept is None:
        opening = next((each.prompt for each in reversed(receipts) if each.prompt and not each.action), "")
        latest = receipts[0]
        return SessionRow(id_, goal or opening, latest.origin, latest.scope_id, latest.at, 0, receipts)
    at = max([kept.at, *(receipt.at for receipt in receipts[:1])])
    return SessionRow(id_, goal or kept.opening, kept.host, kept.scope_id, at, kept.messages, receipts)
