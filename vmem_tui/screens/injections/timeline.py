"""Groups receipts by session, and looks up the notes that they name."""

from collections.abc import Sequence

from msgspec import Struct

from vmem.engine import Engine
from vmem.model.injection import TOPICS, Receipt, ReceiptLine
from vmem.model.memory import Memory
from vmem.model.session import Reference


class Session(Struct, frozen=True):
    receipts: tuple[Receipt, ...]
    """Newest first."""

    @property
    def id(self) -> str:
        return _session_id(self.receipts[0])

    @property
    def tokens(self) -> int:
        return sum(receipt.tokens for receipt in self.receipts)


Row = Session | Receipt


class Note(Struct, frozen=True):
    receipt: Receipt
    line: ReceiptLine
    memory: Memory | None
    """As it is now. None if it has been purged, or the line is not a memory's."""
    reference: Reference | None = None

    @property
    def id(self) -> str:
        return f"{self.receipt.id}/{self.line.memory_id}"


def by_session(receipts: Sequence[Receipt]) -> list[Row]:
    """Put each session's receipts under a row of its own. The session that was active last comes first."""
    sessions: dict[str, list[Receipt]] = {}
    for receipt in receipts:
        sessions.setdefault(_session_id(receipt), []).append(receipt)
    rows: list[Row] = []
    for own in sessions.values():
        rows += [Session(tuple(own)), *own]
    return rows


def session_of(row: Row, rows: Sequence[Row]) -> Session:
    if isinstance(row, Session):
        return row
    wanted = _session_id(row)
    return next((each for each in rows if isinstance(each, Session) and each.id == wanted), Session((row,)))


def read_notes(engine: Engine, row: Row) -> list[Note]:
    """Return every note of a receipt, or all that a session was sent."""
    if isinstance(row, Session):
        lines = [(receipt, line) for receipt in row.receipts for line in receipt.sent]
    else:
        lines = [(row, line) for line in row.lines]
    memories = engine.catalog.existing({line.memory_id for _, line in lines})
    return [
        Note(receipt, line, memories.get(line.memory_id))
        if line.kind in ("memory", TOPICS)
        else Note(receipt, line, None, next(iter(engine.references.find(line.memory_id)), None))
        for receipt, line in lines
    ]


def _session_id(receipt: Receipt) -> str:
    return f"session {receipt.session}" if receipt.session else f"from {receipt.origin} in {receipt.scope_id}"
