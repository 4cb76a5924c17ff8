import os

import psycopg

from vmem import Selection


def texts(found):
    """The texts of hits or memories."""
    return [getattr(item, "memory", item).text for item in found]


def live_texts(engine, scope=None):
    return sorted(texts(engine.catalog.list(Selection(scope and (engine.scopes.find(scope).id,)))))


def bytes_under(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def all_stored(home):
    """The data folder's bytes and, on PostgreSQL, every row of every table."""
    if not (url := os.environ.get("VMEM_DATABASE_URL")):
        return bytes_under(home)
    with psycopg.connect(url) as connection:
        tables = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'vmem'").fetchall()
        rows = [connection.execute(f"SELECT t::text FROM vmem.{table} t").fetchall() for (table,) in tables]
    return bytes_under(home) + str(rows).encode()
