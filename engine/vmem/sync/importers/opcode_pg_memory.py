"""opcode-pg-memory's PostgreSQL database, by its URL."""

from datetime import datetime

import msgspec

from vmem.errors import InvalidInputError
from vmem.model.bundle import Note, Notes
from vmem.sync.importers.rows import from_rows, gathered, source
from vmem.text.secrets import without_password

TOOL = "opcode-pg-memory"
_SESSION = "LEFT JOIN session_map s ON s.id = t.session_map_id"
_SUMMARY = ", ".join(
    f"'{part.replace('_', ' ').capitalize()}: ' || NULLIF({part}, '')"
    for part in ("request", "investigated", "learned", "completed", "next_steps")
)
_QUERIES = {
    "observations": "SELECT t.id::text, tool_input_summary, project_id, t.created_at"
    f" FROM observations t {_SESSION}"
    " WHERE tool_name IN ('user_message', 'import_document', 'session:user', 'session:agent')",
    "reflections": f"SELECT t.id::text, summary, project_id, t.created_at FROM reflections t {_SESSION}",
    "session_summaries": f"SELECT id::text, concat_ws(chr(10), {_SUMMARY}), project_id, created_at"
    " FROM session_summaries",
}


class _Row(msgspec.Struct, array_like=True):
    id: str
    text: str
    project: str | None
    created_at: datetime | None


def is_url(text: str) -> bool:
    return text.startswith(("postgresql://", "postgres://"))


def read_database(url: str) -> Notes:
    try:
        import psycopg
    except ImportError:
        template = "Reading {tool} needs PostgreSQL's client library, libpq. Install it and put it on PATH."
        raise InvalidInputError(template, tool=TOOL) from None

    try:
        with psycopg.connect(url, connect_timeout=10) as connection:
            connection.read_only = True
            exists = "SELECT to_regclass(%s) IS NOT NULL"
            tables = [t for t in _QUERIES if connection.execute(exists, (t,)).fetchall()[0][0]]
            rows = {table: connection.execute(_QUERIES[table]).fetchall() for table in tables}
    except psycopg.Error as error:
        reason = without_password(str(error), url).partition("\n")[0]
        raise InvalidInputError(
            "The {tool} database cannot be read: {reason}", tool=TOOL, reason=reason
        ) from None
    if "observations" not in rows:
        raise InvalidInputError("That database is not {tool}'s: it has no observations table.", tool=TOOL)
    return gathered(
        TOOL, (item for table, own in rows.items() for item in from_rows(table, own, _Row, _note))
    )


def _note(row: _Row) -> Note:
    return Note(row.text, source(TOOL, row.id), project=row.project, created_at=row.created_at)
