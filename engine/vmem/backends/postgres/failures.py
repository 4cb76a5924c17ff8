"""The server's errors in words that name the cause and the mend, and never the password."""

import re
from dataclasses import dataclass, field

import psycopg
from psycopg.conninfo import conninfo_to_dict

from vmem.errors import ConfigError, StoreBusyError, StoreError, StoreUnreachableError
from vmem.text.secrets import without_password


@dataclass(frozen=True, slots=True)
class Server:
    parameters: dict[str, str] = field(repr=False)
    schema: str

    @classmethod
    def at(cls, url: str, schema: str, **given: object) -> "Server":
        try:
            parameters = {name: str(value) for name, value in conninfo_to_dict(url, **given).items()}  # type: ignore[arg-type]
        except psycopg.Error:
            parameters = {"host": "@"}
        # A bare @ or / in a password spills the rest of it into the other parts, and so into messages.
        spilled = any("@" in parameters.get(part, "") for part in ("host", "port", "dbname"))
        if spilled or not re.fullmatch(r"[\d,]*", parameters.get("port", "")):
            raise ConfigError(
                "The database URL cannot be read. Write it as postgresql://USER:PASSWORD@HOST:5432/DATABASE, "
                "with any @ : / ? # % or space in the password percent-encoded."
            )
        return cls(parameters, schema)

    def __str__(self) -> str:
        given = self.parameters
        return f"PostgreSQL at {given.get('host', 'localhost')}:{given.get('port', 5432)}/{self.database}"

    @property
    def user(self) -> str:
        return self.parameters.get("user", "USER")

    @property
    def database(self) -> str:
        return self.parameters.get("dbname") or self.parameters.get("user", "DATABASE")

    def explain(self, error: psycopg.Error) -> StoreError:
        said = without_password(
            " ".join(str(error).split()), f"password='{self.parameters.get('password', '')}'"
        )
        said, state = (
            said.partition(" Is the server")[0].partition(" Multiple connection")[0],
            error.sqlstate or "",
        )
        if state == "55P03":
            return StoreBusyError(f"{self} is busy: another process is writing to it. Try again.")
        if mend := self._mend(state, str(error)):
            return StoreError(f"{self} refused: {said.rpartition('FATAL: ')[2].rstrip('.')}. {mend}")
        if (
            state[:3] == "57P"
            or state[:2] == "08"
            or (not state and isinstance(error, psycopg.OperationalError))
        ):
            return StoreUnreachableError(
                f"{self} cannot be reached ({said}). Start it, or check the address. Saves wait on disk."
            )
        return StoreError(f"{self} failed: {error.diag.message_primary or said}. Run `vmem doctor`.")

    def _mend(self, state: str, message: str) -> str:
        user, database, schema = f'"{self.user}"', f'"{self.database}"', f'"{self.schema}"'
        if re.search("password authentication failed|no password supplied", message):
            return "Give the right password in the URL, in PGPASSWORD or in ~/.pgpass."
        if re.search(r'database ".*" does not exist', message):
            return f"As an administrator, run: CREATE DATABASE {database} OWNER {user};"
        if re.search(r'role ".*" does not exist', message):
            return f"As an administrator, run: CREATE ROLE {user} LOGIN PASSWORD '…';"
        if "pg_hba.conf" in message:
            return (
                "Allow this user and machine in the server's pg_hba.conf, or add sslmode=require to the URL."
            )
        if 'extension "vector" is not available' in message or "vector.control" in message:
            return "Install pgvector 0.8 or later on the server (https://github.com/pgvector/pgvector)."
        if "to create extension" in message:
            return f"As a superuser, in {database}, run: CREATE EXTENSION vector;"
        if "permission denied for database" in message:
            return f"As an administrator, run: GRANT CONNECT, CREATE ON DATABASE {database} TO {user};"
        if state == "42501":
            return f"As an administrator, run: GRANT owner TO {user}; naming the role that owns {schema}."
        if state == "25006":
            return "Point vmem at the primary server, not at a replica."
        return "Free some space on the server's disk." if state == "53100" else ""
