"""Words the server's errors so that they name the cause and the fix, and never the password."""

import os
import re

import psycopg
from msgspec import Struct
from psycopg.conninfo import conninfo_to_dict

from vmem.errors import ConfigError, Message, StoreBusyError, StoreError, StoreUnreachableError
from vmem.text.secrets import without_password

_ADDRESS_VARIABLES = {
    "user": "PGUSER",
    "host": "PGHOST",
    "port": "PGPORT",
    "dbname": "PGDATABASE",
    "service": "PGSERVICE",
}

# By a pattern of the error's SQLSTATE and text. The first that matches is given.
_FIXES = {
    "authentication failed|no password supplied": (
        "Give the right password in the URL, in PGPASSWORD or in ~/.pgpass."
    ),
    'database ".*" does not exist': 'As an administrator, run: CREATE DATABASE "{database}" OWNER "{user}";',
    'role ".*" does not exist': "As an administrator, run: CREATE ROLE \"{user}\" LOGIN PASSWORD '…';",
    "pg_hba.conf": (
        "Allow this user and machine in the server's pg_hba.conf, or add sslmode=require to the URL."
    ),
    'extension "vector" is not available|vector.control': (
        "Install pgvector 0.8 or later on the server (https://github.com/pgvector/pgvector)."
    ),
    "to create extension": 'As a superuser, in "{database}", run: CREATE EXTENSION vector;',
    "permission denied for database": (
        'As an administrator, run: GRANT CONNECT, CREATE ON DATABASE "{database}" TO "{user}";'
    ),
    "^42501.*(to create role|to grant role|to revoke role|must be owner|must be able to SET ROLE)": (
        "Run `vmem team` as a superuser, or as a role that owns the tables and may create roles."
    ),
    "violates row-level security": "The record is private to another role, and has been left as it is.",
    "^42501": "An administrator admits you with `vmem team setup`, then `vmem team add {user}`.",
    "^25006": "Point vmem at the primary server, not at a replica.",
    "^53100": "Free some space on the server's disk.",
}


class Server(Struct, frozen=True):
    parameters: dict[str, str]
    schema: str

    def __repr__(self) -> str:
        return f"Server(schema={self.schema!r})"  # The parameters may hold a password.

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
    def address(self) -> str:
        """Return what tells this store and role from any other, without the password."""
        parts = [
            self.parameters.get(name) or os.environ.get(variable, "")
            for name, variable in _ADDRESS_VARIABLES.items()
        ]
        user, host, port, database, service = parts
        return f"{user}@{host or service}:{port or 5432}/{database or user}/{self.schema}"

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
        server = str(self)
        if state == "55P03":
            return StoreBusyError(
                "{server} is busy: another process is writing to it. Try again.", server=server
            )
        if fix := self._fix(state, str(error)):
            reason = said.rpartition("FATAL: ")[2].rstrip(".")
            return StoreError("{server} refused: {reason}. {fix}", server=server, reason=reason, fix=fix)
        if (
            state[:3] == "57P"
            or state[:2] == "08"
            or (not state and isinstance(error, psycopg.OperationalError))
        ):
            template = (
                "{server} cannot be reached ({reason}). Start it, or check the address. Saves wait on disk."
            )
            return StoreUnreachableError(template, server=server, reason=said)
        reason = error.diag.message_primary or said
        return StoreError("{server} failed: {reason}. Run `vmem doctor`.", server=server, reason=reason)

    def _fix(self, state: str, message: str) -> Message | None:
        names = {"user": self.user, "database": self.database}
        for pattern, fix in _FIXES.items():
            if re.search(pattern, f"{state} {message}"):
                return Message(fix, **names)
        return None
