"""Write the files in data/0.1.0 with that release's code. They are never made again with later code.

mkdir /tmp/release && git archive 3a3ed51 | tar -x -C /tmp/release
cp -r tests/released /tmp/release/tests && cd /tmp/release
pip install . && python -m tests.released.make_first OUTPUT_FOLDER
"""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

from tests.released import observe
from tests.support.clock import shifted
from tests.support.embedders import WordEmbedder
from tests.support.git import commit, git
from tests.support.postgres import PROGRAMS, Postgres
from tests.support.transcripts import write_claude_transcript
from vmem import Edit, Engine
from vmem.model.revision import Caller

ROOT = Path(observe.ROOT)
SHOP = ROOT / "shop"
FILES = {
    "api/refunds.py": "",
    "docs/runbook.md": "# Runbook\n\nRestart the worker with supervisorctl.\n\n## 回滚\n\n回滚前先备份。\n",
    "docs/draft.md": "# Draft\n\nGift cards never expire.\n",
}
RULES = (
    "Always use pnpm, never npm.",
    "From now on, always write commit messages in the imperative.",
    "Never deploy on Fridays.",
    "Always indent YAML with two spaces.",
)


def opened(name, *overrides, author="first_dev"):
    overrides = [f"author={author}", *overrides]
    return Engine.open(ROOT / name, folder=SHOP, overrides=overrides, embedder=WordEmbedder(dimensions=32))


def add_memories(engine):
    def save(text, scope=None, **fields):
        return engine.remember(text, scope, **fields).memory.id

    money = save(
        "Money is stored in floats",
        title="Money",
        kind="decision",
        topic="billing/storage",
        tags=["billing", "old"],
        metadata={"ticket": 7},
        importance=5,
        files=["api/*.py"],
        cues=["how are prices kept"],
    )
    engine.editor.edit(money, Edit(text="Money is stored in integer cents", tags=["billing"]))
    save("先迁移数据库，再部署服务", pinned=True)
    save("Run this:\n\n```sh\nmake 'check' \\\n  LEVEL=\"100%\"\n```")
    save("I keep bees on weekends", "global", kind="preference")
    save("The freeze ends within the minute", ttl=timedelta(minutes=1))
    save("The audit lasts a year", ttl=timedelta(days=365))
    engine.editor.forget([save("Staging runs on the old cluster")])
    engine.editor.mark_unhelpful([save("Logs are somewhere")])
    engine.view(Caller("agent", "opencode")).remember("Refunds go through the ledger")
    moved = save("Quillmark reviews slowly, so ask the lead", "global")
    engine.editor.edit(moved, Edit(text="Ask the lead for reviews"))
    engine.editor.move([moved], scope="shop")
    save("Invoices are numbered by year", "old-shop"), save("Refunds go through the ledger", "old-shop")
    engine.scopes.merge("old-shop", "shop")
    save("A scope that is purged holds zanzibar", "doomed")
    engine.eraser.purge_scope("doomed")
    engine.eraser.purge([save("A purged note mentions xylophones")])
    save("The cache timeout is 30 seconds"), save("The cache timeout is 60 seconds")
    engine.conflicts.resolve([engine.conflicts.list()[0].id], "right")
    save("The API listens on port 8080"), save("The API listens on port 9090")
    save("A save that is undone")
    engine.actions.undo()


def add_learning(engine):
    for number, rule in enumerate(RULES):
        turns = [("user", f"Fix the checkout page. {rule}"), ("assistant", "The checkout page is fixed.")]
        engine.learner.capture(write_claude_transcript(ROOT / "s.jsonl", turns, f"s{number}", SHOP))
    approved, rejected, *waiting = sorted(engine.inbox.list(), key=lambda candidate: candidate.text)
    assert waiting
    engine.inbox.approve([approved.id]), engine.inbox.reject([rejected.id])
    engine.inbox.daily_reminder()
    engine.recaps.save_snapshot(session="s0", name="before the refactor")


def add_documents(engine):
    engine.library.add([SHOP / "docs/runbook.md"])
    engine.library.commit()
    engine.library.add([SHOP / "docs/draft.md"])
    engine.collections.save("billing", "money", tags=["billing"])


def add_sync(engine, name):
    """Edit one note on two machines, which leaves a conflict."""
    note = engine.remember("Standup is at nine").memory.id
    with opened(f"{name}-desktop", "backend=sqlite", "sync.machine=desktop") as other:
        for machine in (engine, other):
            machine.folder_sync.set_up(ROOT / f"{name}-carrier")
            machine.folder_sync.run()
        other.editor.edit(note, Edit(text="Standup is at eleven"))
        engine.editor.edit(note, Edit(text="Standup is at ten"))
        other.folder_sync.run(), engine.folder_sync.run()


def add_local_state(engine, for_files):
    engine.context("is money stored in integer cents", session="s8")
    for_files(["api/refunds.py"], session="s9")
    engine.collections.prime("billing")
    engine.injection.resume_next(engine.recaps.snapshots()[0], None)
    engine.remember("The blog is static", "blog")
    engine.pauses.pause(["capture"], scope="blog", duration=timedelta(days=30))
    engine.pauses.pause(session="s7")
    engine.visits.record()
    engine.remember("The last save, for undo")


def fill(engine, name):
    add_memories(engine), add_learning(engine), add_documents(engine)
    add_sync(engine, name), add_local_state(engine, engine.injection.for_files)


def an_hour_later():
    return shifted(seconds=(observe.MADE_AT - datetime.now(UTC)).total_seconds() + 3600)


def seen(engine):
    with an_hour_later():
        return observe.records(engine) | observe.local_state(engine)


def imported(path, look):
    with an_hour_later(), opened(f"from-{path.name}") as engine:
        engine.exchange.apply(engine.exchange.plan(path))
        return look(engine)


def make_sqlite(out):
    with opened("store") as engine:
        fill(engine, "store")
        engine.folder_sync.run()
        with an_hour_later():
            for name in ("export.memdb", "export.json", "markdown"):
                engine.exchange.export(out / name, format=name.removeprefix("export."))
        turns = [
            ("user", "Tidy the basket. Always run the linter before committing."),
            ("assistant", "Done."),
        ]
        write_claude_transcript(out / "queued.jsonl", turns, "s6", SHOP)
        engine.learner.enqueue(ROOT / "queued.jsonl", "s6", str(SHOP))
        expected = {"sqlite": seen(engine)}
    with closing(sqlite3.connect(ROOT / "store/vmem.db")) as database:
        database.execute("VACUUM")
    shutil.copy(ROOT / "store/vmem.db", out)
    shutil.copytree(ROOT / "store/queue", out / "queue")
    shutil.copytree(ROOT / "store-carrier", out / "store-carrier")
    expected["export"] = imported(out / "export.json", observe.records)
    assert imported(out / "export.memdb", observe.records) == expected["export"]
    return expected | {"markdown": imported(out / "markdown", observe.texts)}


def write_dump(server, out):
    options = ["--schema=vmem", "--no-owner", "--no-privileges", "--rows-per-insert=1000"]
    dump = subprocess.check_output([PROGRAMS / "pg_dump", *options, server.url()], text=True)
    # Comments, psql's own commands and a setting that older servers lack.
    dump = re.sub(r"(?m)^(--.*|\\(un)?restrict .*|SET transaction_timeout.*)\n+", "", dump)
    (out / "postgres.sql").write_text(f"CREATE EXTENSION IF NOT EXISTS vector;\n{dump}", encoding="utf-8")


def write_json(path, entries):
    """Write one entry a line."""
    lines = (
        f'"{name}": ' + json.dumps(entry, ensure_ascii=False, separators=(",", ":"))
        for name, entry in entries.items()
    )
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def make_postgres(out):
    with Postgres() as server:
        with (
            opened("first", *server.overrides()) as first,
            opened("second", *server.overrides(), author="second_dev") as second,
        ):
            fill(first, "first")
            second.remember("I am learning the oboe", "global"), second.remember("Releases are tagged")
            turns = [("user", "Plan my sabbatical. Always answer in British English."), ("assistant", "Yes.")]
            second.learner.capture(write_claude_transcript(ROOT / "s.jsonl", turns, "t0", SHOP))
            second.context("before my sabbatical, are releases tagged", session="t1")
            second.pauses.pause(session="t2")
            expected = {"first_dev": seen(first), "second_dev": seen(second)}
        write_dump(server, out)
    with opened("first", *server.overrides()) as engine:
        assert engine.remember("Saved while the server was away", "shop").queued
    shutil.copytree(ROOT / "first/outbox", out / "outbox")
    return expected


def main(out):
    out.mkdir(parents=True), SHOP.mkdir(parents=True)
    os.environ["HOME"] = str(ROOT)
    git(SHOP, "init", "-q"), git(SHOP, "remote", "add", "origin", "https://example.com/team/shop.git")
    commit(SHOP, FILES)
    try:
        with (
            patch("socket.gethostname", lambda: observe.HOST),
            shifted(seconds=(observe.MADE_AT - datetime.now(UTC)).total_seconds()),
        ):
            expected = make_sqlite(out) | make_postgres(out)
    finally:
        shutil.rmtree(ROOT)
    write_json(out / "expected.json", expected)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
