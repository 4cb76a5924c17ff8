import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import partial

from vmem.backends.postgres.database import PostgresDatabase
from vmem.backends.postgres.failures import Server
from vmem.backends.postgres.schema import MIGRATIONS, set_up
from vmem.backends.postgres.vectors import PostgresVectorIndex
from vmem.backends.sql.database import Database, query_in
from vmem.backends.sql.revisions import SqlRevisionLog
from vmem.backends.sql.tables import SqlTables
from vmem.model.health import Check


class PostgresBackend(SqlTables):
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
        """What is left out comes from libpq's own sources, such as PGPASSWORD and ~/.pgpass."""
        if not isinstance(url, str) or not (isinstance(schema, str) and re.fullmatch(r"\w{1,60}", schema)):
            raise ValueError("url must be a text, and schema a name of letters, digits and underscores")
        self._server = Server.at(
            url, schema, host=host, port=port, user=user, password=password, dbname=database
        )
        self._person = person
        self._database = PostgresDatabase(self._server, partial(set_up, self._server, person))
        super().__init__(self._database)
        self.revisions = _TeamRevisionLog(self._database)
        self.vectors = PostgresVectorIndex(self._database)
        self.team = _Team(self._database)

    def transaction(self, wait: float | None = None) -> AbstractContextManager[None]:
        return self._database.transaction(wait)

    def scrub(self) -> list[str]:
        self._query(
            "VACUUM all_revisions, all_entries, all_receipts, all_local_state, memory_texts, postings"
        )
        return []

    def back_up(self) -> None:
        """A server's backups are its administrator's."""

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
        versions = f"version {server}, pgvector {extension}, schema {len(MIGRATIONS)}"
        self._query("UPDATE change_sequence SET value = value WHERE value < 0")
        return [
            Check(
                "Database", "green", f'{self._server} answers ({versions}). You are "{self._person}" there.'
            ),
            Check("Writing", "green", "The database accepts writes."),
        ]

    def close(self) -> None:
        self._database.close()


class _TeamRevisionLog(SqlRevisionLog):
    def owners(self, revision_ids: Collection[str]) -> dict[str, str]:
        """An id is taken even if it is in another person's records."""
        select = "SELECT id, record_id FROM all_revisions WHERE id IN ({})"
        return dict(query_in(self._database, select, revision_ids))


class _Team:
    def __init__(self, database: Database) -> None:
        self._database = database

    def claim(self, private: Mapping[str, bool]) -> None:
        shared = [record_id for record_id, own in private.items() if not own]
        self._database.query("DELETE FROM claims WHERE record_id = ANY(?)", (shared,))
        self._database.execute_many(
            "INSERT INTO claims (record_id) VALUES (?) ON CONFLICT DO NOTHING",
            [(record_id,) for record_id, own in private.items() if own],
        )

    def unclaimed(self, record_ids: Collection[str]) -> set[str]:
        claimed = query_in(self._database, "SELECT record_id FROM claims WHERE record_id IN ({})", record_ids)
        return set(record_ids) - {record_id for (record_id,) in claimed}

    @contextmanager
    def as_everyone(self) -> Iterator[None]:
        # The setting ends with the transaction, so a failure needs no tidying.
        self._database.query("SELECT set_config('vmem.everyone', 'on', true)")
        yield
        self._database.query("SELECT set_config('vmem.everyone', 'off', true)")
