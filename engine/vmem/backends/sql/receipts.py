from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from datetime import date, datetime

from msgspec import json

from vmem.backends.sql.database import MILLIS_A_DAY, Database, day_from, day_number, marks, query_in
from vmem.model.clock import to_millis
from vmem.model.injection import Receipt, ReceiptLine


class SqlReceiptTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, receipt: Receipt) -> None:
        details = json.encode(replace(receipt, prompt="", lines=())).decode()
        self._database.query(
            "INSERT INTO receipts (id, at, scope_id, tokens, prompt, details) VALUES (?, ?, ?, ?, ?, ?)",
            (receipt.id, to_millis(receipt.at), receipt.scope_id, receipt.tokens, receipt.prompt, details),
        )
        self._database.execute_many(
            "INSERT INTO receipt_lines (receipt_id, place, memory_id, details) VALUES (?, ?, ?, ?)",
            [
                (receipt.id, n, line.memory_id, json.encode(line).decode())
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

    def prompts(self) -> dict[str, str]:
        return dict(self._database.query("SELECT id, prompt FROM receipts"))

    def erase(
        self, memory_ids: Collection[str], prompts_of: Collection[str], scope_ids: Collection[str]
    ) -> None:
        for statement, ids in (
            ("DELETE FROM receipt_lines WHERE memory_id = ?", memory_ids),
            ("DELETE FROM uses WHERE memory_id = ?", memory_ids),
            ("UPDATE receipts SET prompt = '' WHERE id = ?", prompts_of),
            ("DELETE FROM receipts WHERE scope_id = ?", scope_ids),
        ):
            self._database.execute_many(statement, [(id_,) for id_ in ids])


class SqlUseCounts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, memory_ids: Collection[str], day: date) -> None:
        self._database.execute_many(
            "INSERT INTO uses (memory_id, day, times) VALUES (?, ?, 1)"
            " ON CONFLICT (memory_id, day) DO UPDATE SET times = uses.times + 1",
            [(memory_id, day_number(day)) for memory_id in memory_ids],
        )

    def by_day(self, memory_id: str) -> dict[date, int]:
        rows = self._database.query(
            "SELECT day, times FROM uses WHERE memory_id = ? ORDER BY day", (memory_id,)
        )
        return {day_from(day): times for day, times in rows}


def _in_scopes(scope_ids: Collection[str] | None) -> tuple[str, list[str]]:
    if scope_ids is None:
        return "1 = 1", []
    values = list(scope_ids)
    return f"scope_id IN ({marks(values)})", values
