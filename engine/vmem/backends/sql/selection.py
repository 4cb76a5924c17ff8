"""A Selection as a WHERE clause over `memories m`."""

from collections.abc import Iterator
from typing import Any

from vmem.backends.sql.database import Database, like_literal, marks, prefix_range
from vmem.backends.sql.partitions import partitions
from vmem.backends.sql.scopes import UNREVIEWED_PARTITIONS
from vmem.model.clock import now, to_millis
from vmem.model.query import Filters, Selection
from vmem.model.record import FROM_FILE

# A memory shows for its duplicates too, so it is found by its dedupe key.
# CROSS JOIN makes SQLite start from the links.
LINKED_MEMORIES = "links l CROSS JOIN memories d WHERE d.id = l.record_id"
_Condition = tuple[str, tuple[Any, ...]]


def where(database: Database, selection: Selection) -> tuple[str, list[Any]]:
    conditions = [_state_condition(selection), *_filter_conditions(selection.filters)]
    if selection.scope_ids is None:
        conditions.append(
            ({"memories": "m.scope > 0", "passages": "m.scope < 0", "both": "1 = 1"}[selection.corpus], ())
        )
        conditions.append((f"m.scope NOT IN {UNREVIEWED_PARTITIONS}", ()))
    else:
        numbers = partitions(database, selection)
        conditions.append((f"m.scope IN ({marks(numbers)})", tuple(numbers)))
    return " AND ".join(sql for sql, _ in conditions), [value for _, values in conditions for value in values]


def _state_condition(selection: Selection) -> _Condition:
    if selection.state == "forgotten":
        return "m.state = 'forgotten'", ()
    unexpired = "(m.expires IS NULL OR m.expires > ?)" if selection.state == "live" else "m.expires <= ?"
    return f"m.state = 'live' AND {unexpired}", (to_millis(now()),)


def _filter_conditions(filters: Filters) -> Iterator[_Condition]:
    if filters.topic:
        below = prefix_range(f"{filters.topic}/")
        yield "(m.topic = ? OR m.topic BETWEEN ? AND ?)", (filters.topic, *below)
    for tag in filters.tags:
        yield "m.tags LIKE ? ESCAPE '!'", (f"%\n{like_literal(tag)}\n%",)
    if filters.kinds:
        yield f"m.kind IN ({marks(filters.kinds)})", filters.kinds
    if filters.among is not None:
        yield f"m.id IN ({marks(filters.among)})", filters.among
    if filters.since:
        yield "m.created >= ?", (to_millis(filters.since),)
    if filters.until:
        yield "m.created < ?", (to_millis(filters.until),)
    if filters.origin:
        yield "m.origin = ?", (filters.origin,)
    if filters.source:
        link = f"{FROM_FILE}:{filters.source}"
        linked = (
            f"SELECT d.scope, d.sameness FROM {LINKED_MEMORIES} AND (l.link = ? OR l.link BETWEEN ? AND ?)"
        )
        yield f"(m.scope, m.sameness) IN ({linked})", (link, *prefix_range(f"{link}/"))
    if filters.created_by:
        yield "m.created_by = ?", (filters.created_by,)
    if filters.pinned:
        yield "m.pinned = 1", ()
    if filters.never_used:
        yield "NOT EXISTS (SELECT 1 FROM uses u WHERE u.memory_id = m.id)", ()
    if filters.containing:
        matching = (
            "SELECT 1 FROM memory_texts c WHERE c.memory = m.num AND lower(c.text) LIKE lower(?) ESCAPE '!'"
        )
        yield f"EXISTS ({matching})", (f"%{like_literal(filters.containing)}%",)
