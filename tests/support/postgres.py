"""A PostgreSQL server of the test's own, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import psycopg

PROGRAMS = Path(os.environ.get("TEST_POSTGRES") or "/var/tmp/vmem-test-postgres", "bin")
PASSWORD = "s3cr3t-pw-for-tests"


def is_installed():
    return (PROGRAMS / "postgres").exists()


class Postgres:
    def __init__(self, *settings):
        self._settings = settings
        self._names = count()
        self._folder = Path(tempfile.mkdtemp(prefix="vmem-pg-"))
        self._as = {"user": "nobody", "extra_groups": []} if os.geteuid() == 0 else {}
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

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

    def url(self, database="postgres", user="admin", password=PASSWORD):
        return f"postgresql://{user}:{password}@127.0.0.1:{self.port}/{database}"

    def overrides(self):
        return ["backend=pgvector", f"backend.options.url={self.url()}"]

    def execute(self, sql, database="postgres"):
        with psycopg.connect(self.url(database), autocommit=True) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else []

    def new_database(self):
        self.execute(f"CREATE DATABASE {(name := f'store{next(self._names)}')}")
        return name

    def _run(self, program, *arguments, check=True):
        command = [PROGRAMS / program, *arguments]
        done = subprocess.run(command, cwd=self._folder, env={}, capture_output=True, text=True, **self._as)
        assert not (check and done.returncode), done.stderr
