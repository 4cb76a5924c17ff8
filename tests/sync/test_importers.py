"""Each tool's format, in the fewest rows that show its quirks."""

import json
import random
import sqlite3
from contextlib import closing, suppress

import pytest

from tests.support.cli import refusal, vmem_json
from tests.support.store import live_texts
from tests.support.sync import take
from vmem import Edit, Selection
from vmem.errors import InvalidInputError

FACT = "签章服务的心跳是 30 秒"


def database(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script.replace("FACT", f"'{FACT}'"))
    return path


def text_file(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path


def engram(folder):
    return database(
        folder / "engram.db",
        """CREATE TABLE observations (id, session_id, title, content, project, deleted_at);
        INSERT INTO observations VALUES (1, 's', 't', FACT, 'sign', NULL),
            (2, 's', 't', 'gone', 'sign', '2026');""",
    )


SAMPLES = {
    "engram": engram,
    "local-memory": lambda folder: database(
        folder / "memory.db",
        """CREATE TABLE memories (id, content, user_id, project_id, embedding);
        INSERT INTO memories VALUES ('a', FACT, 'u', 'sign', x'00');""",
    ),
    "claude-mem": lambda folder: database(
        folder / "claude-mem.db",
        """CREATE TABLE observations (id, project, text, narrative, facts, created_at_epoch);
        INSERT INTO observations VALUES (1, 'sign', NULL, FACT, '["more"]', 1770000000000);""",
    ),
    "opencode-mem": lambda folder: database(
        folder / "project_x_shard_0.db",
        "CREATE TABLE memories (id, content, container_tag); INSERT INTO memories VALUES ('a', FACT, 'p');",
    ),
    "mem0": lambda folder: text_file(
        folder / "all.json",
        json.dumps(
            [{"id": "a", "memory": FACT}, {"id": "b", "memory": "old", "expiration_date": "2001-01-01"}]
        ),
    ),
    "basic-memory": lambda folder: text_file(
        folder / "n.md", f"---\ntype: note\npermalink: n\n---\n{FACT}\n"
    ),
    "MCP memory server": lambda folder: text_file(
        folder / "memory.jsonl",
        json.dumps({"type": "entity", "name": "n", "entityType": "t", "observations": [FACT]}),
    ),
    "Claude Code": lambda folder: (
        text_file(folder / "projects/-home-x/memory/MEMORY.md", f"- {FACT}\n").parent
    ),
    "oG-Memory": lambda folder: (
        text_file(
            folder / "sign/.ogmemory/memory/2026-03-02.md",
            f"# 2026-03-02\n## Session 09:00\n### 09:15\n- {FACT}\n",
        ).parent
    ),
    "Markdown": lambda folder: text_file(folder / "AGENTS.md", f"# Rules\n\n{FACT}\n"),
}


@pytest.mark.parametrize("tool", SAMPLES)
def test_a_tool_is_recognised_its_source_is_untouched_and_twice_adds_nothing(tool, engine, tmp_path):
    (folder := tmp_path / "theirs").mkdir()
    path = SAMPLES[tool](folder)
    before = {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
    assert vmem_json("import", path, "--yes")["from"] == tool
    assert [FACT in text for text in live_texts(engine)] == [True]
    assert take(engine, path).action is None
    assert {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()} == before


@pytest.mark.parametrize("tool", SAMPLES)
def test_a_mangled_source_is_read_or_refused_and_nothing_else(tool, engine, tmp_path):
    (folder := tmp_path / "theirs").mkdir()
    path, rng = SAMPLES[tool](folder), random.Random(tool)
    [file] = (file for file in folder.rglob("*") if file.is_file())
    whole = file.read_bytes()
    for at in rng.choices([place for place, byte in enumerate(whole) if byte], k=80):
        file.write_bytes(whole[:at] + rng.randbytes(1) + whole[at + 1 :])
        with suppress(InvalidInputError):
            engine.exchange.plan(path)
    assert engine.sequence() == 0


@pytest.mark.parametrize("deed", ["edit", "forget", "purge"])
def test_a_second_import_does_not_undo_what_a_person_did(engine, tmp_path, deed):
    take(engine, path := engram(tmp_path))
    [memory_id] = engine.catalog.ids(Selection())
    {
        "edit": lambda: engine.editor.edit(memory_id, Edit(text="Corrected")),
        "forget": lambda: engine.editor.forget([memory_id]),
        "purge": lambda: engine.eraser.purge([memory_id]),
    }[deed]()
    assert take(engine, path).action is None


def test_projects_are_mapped_to_scopes_and_undo_takes_the_scope_away(engine, tmp_path):
    path = engram(tmp_path)
    assert "no project named" in refusal("import", path, "--map", "typo=shop")
    assert vmem_json("import", path, "--map", "sign=shop", "--yes")["projects"] == {"sign": "shop"}
    assert live_texts(engine, "shop") == [FACT]
    engine.actions.undo()
    assert len(engine.scopes.summaries()) == 1


def test_opcode_pg_memory_is_read_from_its_url(engine, postgres):
    name = postgres.new_database()
    assert "no observations table" in refusal("import", postgres.url(name))
    postgres.execute(
        f"""CREATE TABLE session_map AS SELECT 1 id, 'sign' project_id;
        CREATE TABLE observations (id INT, session_map_id INT, tool_name TEXT, tool_input_summary TEXT,
            created_at TIMESTAMPTZ DEFAULT now());
        INSERT INTO observations VALUES (1, 1, 'user_message', '{FACT}'), (2, 1, 'bash', 'ls')""",
        name,
    )
    take(engine, postgres.url(name))
    assert live_texts(engine, "sign") == [FACT]
    assert "hunter2" not in refusal("import", postgres.url(name, password="hunter2"))
