"""The PostgreSQL backend: the shared SQL tables on a server, with pgvector and a team's privacy."""

import re
from functools import partial

from psycopg.sql import SQL, Identifier

from vmem.backends.postgres.administration import PostgresAdministration
from vmem.backends.postgres.database import PostgresDatabase, Server
from vmem.backends.postgres.schema import MIGRATIONS, prepare
from vmem.backends.postgres.team import PostgresTeam, TeamMemoryTable, TeamRevisionLog
from vmem.backends.postgres.vectors import PostgresVectorIndex
from vmem.backends.sql.tables import SqlTables
from vmem.errors import Message
from vmem.model.health import Check
from vmem.ports.team import Administration

_HOLDING_TEXT = (
    *("all_revisions", "withheld_fields", "all_entries", "all_receipts", "receipt_lines"),
    *("all_local_state", "memory_texts", "postings"),
)


class PostgresBackend(SqlTables):
    _schema = "SELECT value FROM vmem_version", len(MIGRATIONS)

    def __init__(
        self,
        person: str,
        url: str = "",
        host: str | None = None,
        port: int | None = None,
        user: str | None = None,
        password: str | None = None,
        database: str | None = None,
        schema: str = "vmem",
    ) -> None:
        """Take what is left out from libpq's own sources, such as PGPASSWORD and ~/.pgpass."""
        if not isinstance(url, str) or not (isinstance(schema, str) and re.fullmatch(r"\w{1,60}", schema)):
            raise ValueError("url must be a text, and schema a name of letters, digits and underscores")
        self._server = Server.at(
            url, schema, host=host, port=port, user=user, password=password, dbname=database
        )
        self._person = person
        self._database = PostgresDatabase(self._server, partial(prepare, self._server, person))
        super().__init__(self._database, self._purge_key)
        self.revisions = TeamRevisionLog(self._database)
        self.memories = TeamMemoryTable(self._database)
        self.vectors = PostgresVectorIndex(self._database)
        self.team = PostgresTeam(self._database)
        self.address = self._server.address

    @property
    def administration(self) -> Administration:
        return PostgresAdministration(self._database, self._server)

    def _purge_key(self) -> bytes:
        """Return the key of the purge index, which every teammate needs. The schema is made with one."""
        return bytes.fromhex(self._query("SELECT value FROM purge_key")[0][0])

    def scrub(self) -> list[str]:
        tables = SQL(", ").join(Identifier(self._server.schema, table) for table in _HOLDING_TEXT)
        with self._database.connection() as connection:
            # The planner's statistics hold sample values, so they are gathered again too.
            connection.execute(SQL("VACUUM (ANALYZE) {}").format(tables))
        return []

    def back_up(self) -> None:
        """Do nothing: a server's backups are its administrator's."""

    def size_in_bytes(self) -> int:
        [(size,)] = self._query(
            "SELECT SUM(pg_total_relation_size(c.oid)) FROM pg_class c"
            " JOIN pg_namespace n ON n.oid = c.relnamespace WHERE n.nspname = ? AND c.relkind = 'r'",
            (self._server.schema,),
        )
        return int(size)

    def checks(self) -> list[Check]:
        [(server, extension)] = self._query(
            "SELECT current_setting('server_version'), extversion FROM pg_extension WHERE extname = 'vector'"
        )
        self._query("UPDATE change_sequence SET value = value WHERE value < 0")
        roster = self.administration.roster()
        answers = Message(
            "{server} answers (version {version}, pgvector {extension}, schema {schema}). "
            'You are "{author}" there, under the role "{role}".',
            server=str(self._server),
            version=server,
            extension=extension,
            schema=len(MIGRATIONS),
            author=self._person,
            role=roster.role,
        )
        return [
            Check("Database", "green", answers),
            Check("Writing", "green", Message("The database accepts writes.")),
            *(Check("Team", "yellow", warning) for warning in roster.warnings),
            *self.vectors.checks(),
        ]

    def close(self) -> None:
        self._database.close()
