"""Put the files of 0.1.0 where a test can open them, as if that release had just been replaced."""

import hashlib
import json
import shutil
import socket
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.released import observe
from tests.support.embedders import WordEmbedder
from tests.support.git import git
from vmem import Engine

DATA = Path(__file__).parent / "data/0.1.0"
EXPECTED = json.loads((DATA / "expected.json").read_text(encoding="utf-8"))


def opened(root, name, *overrides, author="first_dev"):
    overrides = [f"author={author}", *overrides]
    return Engine.open(
        root / name, folder=root / "shop", overrides=overrides, embedder=WordEmbedder(dimensions=32)
    )


def clone_project(root):
    (shop := root / "shop").mkdir()
    git(shop, "init", "-q"), git(shop, "remote", "add", "origin", "https://example.com/team/shop.git")


def copy_files(root, name, target):
    """Copy a file or a folder of JSON, with the paths in it moved to `root`."""
    for path in [DATA / name] if (DATA / name).is_file() else (DATA / name).iterdir():
        (copy := target / path.relative_to(DATA)).parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(path.read_bytes().replace(observe.ROOT.encode(), root.as_posix().encode()))


def install_sqlite(root):
    """Make `root`/store the released data folder."""
    copy_files(root, "queue", root / "store"), copy_files(root, "queued.jsonl", root)
    [job] = (root / "store/queue").iterdir()
    job.rename(job.with_name(digest(f"{root.as_posix()}/queued.jsonl", "s6") + job.name[32:]))
    shutil.copytree(DATA / "store-carrier", root / "store-carrier")
    shutil.copy(DATA / "vmem.db", root / "store")
    with closing(sqlite3.connect(root / "store/vmem.db")) as database, database:
        database.execute(
            "UPDATE local_state SET name = replace(name, :old, :new), value = replace(value, :old, :new)",
            {"old": observe.ROOT, "new": root.as_posix()},
        )
        machine = digest(socket.gethostname(), root / "store")
        database.execute("UPDATE local_state SET name = ? WHERE area = 'sync'", (machine,))


def install_postgres(server, root):
    """Return the name of a new database that holds the released store of first_dev and second_dev."""
    dump = (DATA / "postgres.sql").read_text(encoding="utf-8")
    server.execute(dump.replace(observe.ROOT, root.as_posix()), database := server.new_database())
    return database


def digest(*parts):
    """Return the key that a release derived from a path, which has moved."""
    return hashlib.blake2b("\0".join(map(str, parts)).encode(), digest_size=16).hexdigest()
