"""Put the files of 0.2.0 where a test can open them, as if that release had just been replaced."""

import json
import shutil
import sqlite3
import sysconfig
from contextlib import closing
from pathlib import Path

from tests.released import observe
from tests.released.stores import digest
from tests.support.git import git

DATA = Path(__file__).parent / "data/0.2.0"
PROGRAM = f"{observe.ROOT}/bin/vmem"
QUEUED = ("outbox", "queue", "deliveries", "sync-wanted")


def read(name):
    return json.loads((DATA / name).read_text(encoding="utf-8"))


def derived_names(root, url, scope_id, own_file):
    """Return the names that the release derived from paths, an inode and a server's address, which move."""
    checkout = root / "shop/.git"
    anchor = f"checkout:{checkout.stat().st_ino}:{(checkout / 'description').stat().st_mtime_ns}"
    address = f"admin@{url.partition('@')[2]}/vmem" if url else ""
    name, options = ("pgvector", {"url": url}) if url else ("sqlite", {})
    return [
        anchor,
        digest(scope_id, anchor),
        digest(own_file, root / "store-carrier"),
        *(digest(root / f"{session}.jsonl", session) for session in ("queued", "unread")),
        f"sync-{digest(root / 'store', address)[:12]}",
        digest(address, "first_dev" if url else "")[:8] + ".json",
        "deliveries/" + digest(f"Adapter(name={name!r}, options={options!r})")[:8],
        root.as_posix(),
    ]


def install_store(root, server=None, *, queued=False):
    """Put the project, the data folder and the sync folder in `root`. Return the database's URL, if any."""
    shop, backend = root / "shop", "postgres" if server else "sqlite"
    # Read by git's own shell, since the git that stands in under Wine takes no input.
    shutil.copy(DATA / backend / "shop.fast-export", shop / ".git/released")
    git(shop, "-c", "alias.load=!git fast-import --quiet < .git/released", "load")
    git(shop, "checkout", "-qf", "main")
    made, url = read(f"{backend}/made.json"), server and server.url(database := server.new_database())
    moves = list(zip(made["names"], derived_names(root, url, made["scope"], made["own file"]), strict=True))

    def moved(text):
        for old, new in moves:
            text = text.replace(old, new)
        return text

    for path in (DATA / backend).rglob("*"):
        name = path.relative_to(DATA / backend)
        if path.is_file() and (queued or not set(name.parts) & set(QUEUED)):
            (copy := root / moved(name.as_posix())).parent.mkdir(parents=True, exist_ok=True)
            is_exact = path.suffix == ".db" or "store-carrier" in name.parts
            copy.write_bytes(path.read_bytes() if is_exact else moved(path.read_bytes().decode()).encode())
    if server:
        server.execute((root / "postgres.sql").read_text(encoding="utf-8"), database)
        return url
    with closing(sqlite3.connect(root / "store/vmem.db")) as store, store:
        store.create_function("moved", 1, moved)
        store.execute("UPDATE local_state SET name = moved(name), value = moved(value)")
    return None


def write_host_files(root, files):
    """Write an agent's files into the home folder. An upgrade leaves the program where it was."""
    program = Path(sysconfig.get_path("scripts"), "vmem").as_posix()
    for name, text in files.items():
        (path := root / "home" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.replace(PROGRAM, program).replace(observe.ROOT, root.as_posix()).encode())


def files_in(folder):
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in paths}
