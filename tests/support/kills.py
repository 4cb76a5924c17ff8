"""kill -9 at a random moment of some work, and what must hold afterwards."""

import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from tests.support.embedders import WordEmbedder
from tests.support.store import live_texts
from vmem import Engine, Selection
from vmem.backends.sqlite import backend as sqlite

SEEDED, IMPORTED, DOCUMENTS = 300, 1500, 40
# It stands for a later release's migration: it rewrites every revision, and takes a moment.
_MIGRATION = """
CREATE TABLE later AS SELECT a.id, b.seq FROM revisions a, revisions b;
UPDATE revisions SET node = node;
"""


def prepare(folder):
    """A store with memories and staged documents, and an export from another machine."""
    with opened(folder / "source") as source:
        source.remember_many(f"imported{n}" for n in range(IMPORTED))
        source.exchange.export(folder / "source.memdb")
    (folder / "docs").mkdir()
    for number in range(DOCUMENTS):
        (folder / "docs" / f"{number}.md").write_text(
            "\n\n".join(f"page{number}part{n} " * 50 for n in range(10))
        )
    (folder / "later.sql").write_text(_MIGRATION)
    with opened(folder / "seed") as engine:
        engine.remember_many(f"seeded{n}" for n in range(SEEDED))
        engine.library.add([folder / "docs"])


def opened(home, model="words"):
    return Engine.open(home, overrides=["scope=shop"], embedder=WordEmbedder(model))


def run(folder, kind, kill_after):
    """Return the seconds that the work took, or None if it was cut short."""
    shutil.rmtree(home := folder / "victim", ignore_errors=True)
    shutil.copytree(folder / "seed", home)
    command = [sys.executable, "-m", __name__, str(folder), kind]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[2]
    ) as process:
        assert process.stdout.readline() == "ready\n"
        started = time.monotonic()
        if kill_after is not None:
            time.sleep(kill_after)
            process.kill()
        said = {line.strip(): time.monotonic() for line in process.stdout if line.endswith("\n")}
    finished = said.pop("done", None)
    assert finished or kill_after is not None
    _check(folder, kind, set(said), bool(finished))
    return finished and finished - started


def _check(folder, kind, acknowledged, done):
    known = sqlite.MIGRATIONS[:]
    try:
        sqlite.MIGRATIONS += [folder / "later.sql"] * (kind == "migration")
        with opened(folder / "victim", "another" if kind == "reembed" else "words") as engine:
            live = set(live_texts(engine))
            assert acknowledged | {f"seeded{n}" for n in range(SEEDED)} <= live
            imported = sum(text.startswith("imported") for text in live)
            assert imported in ({IMPORTED} if done and kind == "import" else {0, IMPORTED})
            published = engine.catalog.count(Selection(corpus="passages"))
            assert published in ({10 * DOCUMENTS} if done and kind == "kb commit" else {0, 10 * DOCUMENTS})
            assert len(engine.library.list()) == DOCUMENTS
            assert engine.recall("seeded7")[0].memory.text == "seeded7"
            engine.embeddings.reembed()
            assert engine.embeddings.count_missing() == 0
    finally:
        sqlite.MIGRATIONS[:] = known
    with closing(sqlite3.connect(folder / "victim" / "vmem.db")) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def _migrate(folder, _engine):
    sqlite.MIGRATIONS.append(folder / "later.sql")
    opened(folder / "victim").close()


WORK = {
    "save": lambda _, engine: [
        print(engine.remember(f"saved{n}").memory.text, flush=True) for n in range(60)
    ],
    "import": lambda folder, engine: engine.exchange.apply(engine.exchange.plan(folder / "source.memdb")),
    "kb commit": lambda _, engine: engine.library.commit(),
    "reembed": lambda _, engine: engine.embeddings.reembed(),
    "migration": _migrate,
}

if __name__ == "__main__":
    place, work = Path(sys.argv[1]), sys.argv[2]
    with opened(place / "victim", "another" if work == "reembed" else "words") as victim:
        _ = victim.exchange, victim.library  # So that the kills land in the work, and not among the imports.
        print("ready", flush=True)
        WORK[work](place, victim)
        print("done", flush=True)
