"""A PostgreSQL server of the test's own, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import closing, contextmanager
from functools import cached_property
from itertools import count
from pathlib import Path
from urllib.parse import quote

import psycopg
from psycopg.sql import Identifier

from tests.support.needs import unavailable
from vmem.backends.postgres.backend import PostgresBackend

PROGRAMS = Path(os.environ.get("TEST_POSTGRES") or "/var/tmp/vmem-test-postgres", "bin")
PASSWORD = "s3cr3t-pw-for-tests"


def is_installed():
    """The server is started in POSIX's way. Wine would find Linux's programs, and cannot run them."""
    return os.name != "nt" and (PROGRAMS / "postgres").exists()


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


class Postgres:
    def __init__(self, *settings):
        self._settings = settings
        self._names = count()
        self._folder = Path(tempfile.mkdtemp(prefix="vmem-pg-"))
        self._as = {"user": "nobody", "extra_groups": []} if os.geteuid() == 0 else {}
        self.port = _free_port()

    def __enter__(self):
        (self._folder / "password").write_text(PASSWORD)
        if self._as:
            shutil.chown(self._folder, "nobody")
        options = ("--auth=scram-sha-256", "--pwfile=password", "--encoding=UTF8", "--locale=C.UTF-8")
        self._run("initdb", "--pgdata=data", "--username=admin", "--no-sync", *options)
        self.start()
        return self

    def __exit__(self, *_):
        self.stop(check=False)
        shutil.rmtree(self._folder)

    def start(self):
        settings = (
            "listen_addresses=127.0.0.1",
            f"port={self.port}",
            "unix_socket_directories=",
            *self._settings,
        )
        self._run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", " ".join(f"-c {s}" for s in settings))

    def stop(self, mode="immediate", check=True):
        """`immediate` is a crash."""
        self._run("pg_ctl", "stop", "-D", "data", "-m", mode, check=check)

    def url(self, database="postgres", user="admin", password=PASSWORD, port=None):
        return f"postgresql://{quote(user, safe='')}:{password}@127.0.0.1:{port or self.port}/{database}"

    def overrides(self):
        return ["backend=pgvector", f"backend.options.url={self.url()}"]

    def execute(self, sql, database="postgres", user="admin"):
        with psycopg.connect(self.url(database, user), autocommit=True) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else []

    def new_database(self):
        self.execute(f"CREATE DATABASE {(name := f'store{next(self._names)}')}")
        return name

    def new_store(self):
        """Return the URL of a new store for a member of its team, whom row-level security binds."""
        template, member = self._template
        self.execute(f"CREATE DATABASE {(name := f'store{next(self._names)}')} TEMPLATE {template}")
        return self.url(name, member)

    @cached_property
    def _template(self):
        with closing(PostgresBackend("admin", self.url(database := self.new_database()))) as backend:
            backend.administration.set_up()
            backend.administration.add(member := self.new_role())
        return database, member

    def new_role(self, stem="dev", options=""):
        name = f"{stem}{next(self._names)}"
        self.execute(f"CREATE ROLE {Identifier(name).as_string()} LOGIN PASSWORD '{PASSWORD}' {options}")
        return name

    def psql(self, script, database, user):
        """Return all that psql prints for a script, which goes on after an error."""
        command = [PROGRAMS / "psql", "-XAtq", self.url(database, user)]
        done = subprocess.run(command, input=script, env={}, capture_output=True, encoding="utf-8")
        return done.stdout + done.stderr

    def readable(self, database, user):
        """Return all that a role can read in psql, from vmem's tables, views and statistics."""
        names = self.execute(
            "SELECT oid::regclass::text FROM pg_class"
            " WHERE relnamespace = 'vmem'::regnamespace AND relkind IN ('r', 'v')",
            database,
        )
        selects = [f"SELECT t::text FROM {name} t;" for (name,) in names]
        statistics = "SELECT s::text FROM pg_stats s WHERE schemaname = 'vmem';"
        return self.psql("\n".join(["SET vmem.owner = '';", *selects, statistics]), database, user)

    @contextmanager
    def pooler(self, *users):
        """Yield the port of a PgBouncer that passes each role's transactions over one server connection."""
        if not (PROGRAMS / "pgbouncer").exists():
            unavailable("PgBouncer is not installed: run .ci/install-postgres")
        port = _free_port()
        (self._folder / "users").write_text("".join(f'"{user}" "{PASSWORD}"\n' for user in users))
        (self._folder / "pooler.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
            f"listen_port = {port}\nunix_socket_dir =\nauth_type = scram-sha-256\nauth_file = users\n"
            "pool_mode = transaction\ndefault_pool_size = 1\nlog_connections = 0\nlog_disconnections = 0\n"
        )
        command = [PROGRAMS / "pgbouncer", "pooler.ini"]
        with subprocess.Popen(
            command, cwd=self._folder, env={}, stderr=subprocess.PIPE, **self._as
        ) as pooler:
            try:
                assert any(b"process up" in line for line in pooler.stderr)
                yield port
            finally:
                pooler.kill()

    def _run(self, program, *arguments, check=True):
        command = [PROGRAMS / program, *arguments]
        done = subprocess.run(command, cwd=self._folder, env={}, capture_output=True, text=True, **self._as)
        assert not (check and done.returncode), done.stderr
