"""The tables of receipts and of use counts."""

from collections import defaultdict
from collections.abc import Callable, Collection
from datetime import date, datetime

from msgspec import json
from msgspec.structs import replace

from vmem.backends.sql.database import MILLIS_A_DAY, Database, day_from, day_number, marks, query_in
from vmem.model.clock import to_millis
from vmem.model.injection import TOPICS, Receipt, ReceiptLine
from vmem.ports.storage import PurgeIndex
from vmem.text.overlap import TermIndex, overlap
from vmem.text.purged import PurgedTexts
from vmem.text.terms import query_terms


class SqlReceiptTable:
    def __init__(self, database: Database, purged: PurgeIndex) -> None:
        self._database = database
        self._purged = purged

    def add(self, receipt: Receipt) -> None:
        purged = self._purged.texts()
        details = _struck(json.encode(replace(receipt, prompt="", lines=())).decode(), purged)
        self._database.query(
            "INSERT INTO receipts (id, at, scope_id, tokens, prompt, details) VALUES (?, ?, ?, ?, ?, ?)",
            (
                receipt.id,
                to_millis(receipt.at),
                receipt.scope_id,
                receipt.tokens,
                purged.strike(receipt.prompt),
                details,
            ),
        )
        self._database.execute_many(
            "INSERT INTO receipt_lines (receipt_id, place, memory_id, details) VALUES (?, ?, ?, ?)",
            [
                (receipt.id, n, line.memory_id, _struck(json.encode(line).decode(), purged))
                for n, line in enumerate(receipt.lines)
            ],
        )

    def page(self, scope_ids: Collection[str] | None, offset: int, limit: int) -> list[Receipt]:
        condition, values = _in_scopes(scope_ids)
        select = (
            f"SELECT id, prompt, details FROM receipts WHERE {condition} ORDER BY seq DESC LIMIT ? OFFSET ?"
        )
        select_lines = "SELECT receipt_id, details FROM receipt_lines WHERE receipt_id IN ({}) ORDER BY place"
        lines = defaultdict(list)
        with self._database.snapshot():
            rows = self._database.query(select, (*values, limit, offset))
            for receipt_id, details in query_in(self._database, select_lines, [row[0] for row in rows]):
                lines[receipt_id].append(json.decode(details, type=ReceiptLine))
        return [
            replace(json.decode(details, type=Receipt), prompt=prompt, lines=tuple(lines[receipt_id]))
            for receipt_id, prompt, details in rows
        ]

    def count(self, scope_ids: Collection[str] | None) -> int:
        condition, values = _in_scopes(scope_ids)
        return int(self._database.query(f"SELECT COUNT(*) FROM receipts WHERE {condition}", values)[0][0])

    def totals_by_day(self, scope_ids: Collection[str] | None) -> dict[date, tuple[int, int, int]]:
        condition, values = _in_scopes(scope_ids)
        rows = self._database.query(
            f"SELECT at / {MILLIS_A_DAY}, COUNT(*), COUNT(NULLIF(tokens, 0)), SUM(tokens) FROM receipts"
            f" WHERE {condition} GROUP BY 1",
            values,
        )
        return {day_from(day): (calls, injections, int(tokens)) for day, calls, injections, tokens in rows}

    def drop_before(self, moment: datetime) -> None:
        self._database.query("DELETE FROM receipts WHERE at < ?", (to_millis(moment),))

    def drop_sessions(self, sessions: Collection[str]) -> None:
        rows = self._database.query("SELECT id, details FROM receipts")
        doomed = [(id_,) for id_, details in rows if json.decode(details).get("session") in sessions]
        self._database.execute_many("DELETE FROM receipts WHERE id = ?", doomed)

    def erase(
        self,
        memory_ids: Collection[str],
        scope_ids: Collection[str],
        texts: PurgedTexts,
        topics: Collection[str],
    ) -> None:
        query = self._database.query
        # On a shared server, the join leaves out other people's lines.
        lines = (
            "SELECT receipt_id, place, memory_id, l.details FROM receipt_lines l"
            " JOIN receipts r ON r.id = receipt_id"
        )
        matches = query_in(self._database, f"{lines} WHERE memory_id IN ({{}})", memory_ids)
        sent = [(id_, json.decode(details)) for id_, _, _, details in matches]
        about = {id_ for id_, line in sent if line.get("strength") == "strong"}
        triggered = {id_ for id_, line in sent if line.get("trigger")}
        # A note in a session's first block is not matched against its prompts.
        asks = _asks_about({line.get("text", "") for _, line in sent})
        for statement, ids in (
            ("DELETE FROM receipt_lines WHERE memory_id = ?", memory_ids),
            ("DELETE FROM uses WHERE memory_id = ?", memory_ids),
            ("DELETE FROM receipts WHERE scope_id = ?", scope_ids),
        ):
            self._database.execute_many(statement, [(id_,) for id_ in ids])
        for id_, prompt, details in query("SELECT id, prompt, details FROM receipts"):
            # A prompt that quotes a text, or matched it strongly, may give it away in other words.
            tells = id_ in about or texts.quoted_in(prompt) or texts.is_all_of(prompt) or asks(prompt)
            # So may the command or file that triggered it.
            kept = (
                json.encode(json.decode(details) | {"action": None}).decode() if id_ in triggered else details
            )
            struck = "" if tells else prompt, _struck(kept, texts)
            if struck != (prompt, details):
                query("UPDATE receipts SET prompt = ?, details = ? WHERE id = ?", (*struck, id_))
        for id_, place, memory_id, details in query(lines):
            if memory_id == TOPICS and any(topic in json.decode(details).get("text", "") for topic in topics):
                query("DELETE FROM receipt_lines WHERE receipt_id = ? AND place = ?", (id_, place))
            elif (line := _struck(details, texts)) != details:
                query(
                    "UPDATE receipt_lines SET details = ? WHERE receipt_id = ? AND place = ?",
                    (line, id_, place),
                )


class SqlUseCounts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, memory_ids: Collection[str], day: date) -> None:
        self._database.execute_many(
            "INSERT INTO uses (memory_id, day, times) VALUES (?, ?, 1)"
            " ON CONFLICT (memory_id, day) DO UPDATE SET times = uses.times + 1",
            [(memory_id, day_number(day)) for memory_id in memory_ids],
        )

    def move(self, memory_ids: Collection[str], to: str) -> None:
        rows = query_in(self._database, "SELECT day, times FROM uses WHERE memory_id IN ({})", memory_ids)
        self._database.execute_many(
            "INSERT INTO uses (memory_id, day, times) VALUES (?, ?, ?)"
            " ON CONFLICT (memory_id, day) DO UPDATE SET times = uses.times + excluded.times",
            [(to, day, times) for day, times in rows],
        )
        self._database.execute_many("DELETE FROM uses WHERE memory_id = ?", [(id_,) for id_ in memory_ids])

    def by_day(self, memory_id: str) -> dict[date, int]:
        rows = self._database.query(
            "SELECT day, times FROM uses WHERE memory_id = ? ORDER BY day", (memory_id,)
        )
        return {day_from(day): times for day, times in rows}

    def totals(self, since: date) -> dict[str, int]:
        select = "SELECT memory_id, SUM(times) FROM uses WHERE day >= ? GROUP BY memory_id"
        return {
            memory_id: int(times) for memory_id, times in self._database.query(select, (day_number(since),))
        }


def _asks_about(notes: Collection[str]) -> Callable[[str], bool]:
    """Return a test of whether a prompt and one of these notes share half of the shorter one's terms."""
    terms, index = [query_terms(note).keys() for note in notes], TermIndex[int]()
    for place, own in enumerate(terms):
        index.add(place, own)

    def asks(prompt: str) -> bool:
        asked = query_terms(prompt if terms else "").keys()
        return any(
            overlap(asked, terms[place]) >= 0.5 for place in index.sharing(asked, 2, skip_common=False)
        )

    return asks


def _struck(details: str, texts: PurgedTexts) -> str:
    if not (texts and texts.quoted_in(value := json.decode(details))):
        return details
    return json.encode(texts.strike(value)).decode()


def _in_scopes(scope_ids: Collection[str] | None) -> tuple[str, list[str]]:
    if scope_ids is None:
        return "1 = 1", []
    values = list(scope_ids)
    return f"scope_id IN ({marks(values)})", values
