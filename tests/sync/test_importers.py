"""Each tool's format, in the fewest rows that show its quirks."""

import json
import random
import re
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest

from tests.support.cli import refusal, vmem_json
from tests.support.git import repository
from tests.support.store import bytes_under, live_texts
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
    whole, before = file.read_bytes(), engine.sequence()
    for at in rng.choices([place for place, byte in enumerate(whole) if byte], k=80):
        file.write_bytes(whole[:at] + rng.randbytes(1) + whole[at + 1 :])
        with suppress(InvalidInputError):
            engine.exchange.plan(path)
    assert engine.sequence() == before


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


PRIVATE = "- Use pnpm\n\n<private>\n\n## Pay\n\n### 09:30\n\n- Quillmark\n\n</private>\n\n- Deploy\n"


@pytest.mark.parametrize(
    ("name", "opening"),
    [
        ("notes.md", ""),
        ("AGENTS.md", ""),
        ("VMEM.md", "<!-- vmem-shared 1 -->\n## One\n"),
        (
            "page.md",
            '<!-- vmem-page {"version":1,"scope":"global","scope_id":"global","file":"x"} -->\n## One\n',
        ),
        ("projects/-home-x/memory/MEMORY.md", ""),
        (".ogmemory/memory/2026-03-02.md", "# 2026-03-02\n## Session 09:00\n### 09:15\n"),
    ],
)
def test_a_private_span_is_taken_out_before_a_file_is_split(engine, name, opening):
    path = text_file(Path(name), opening + PRIVATE)
    take(engine, path)
    assert all(word in " ".join(live_texts(engine)) for word in ("pnpm", "Deploy"))
    assert b"Quillmark" not in bytes_under(engine.config.paths.data)
    text_file(path, opening + PRIVATE.replace("</private>", ""))
    assert "<private> is never closed" in engine.exchange.plan(path).skipped[0]


def test_each_entity_keeps_its_observation_and_one_without_any_is_listed(engine, tmp_path):
    entities = {"mailer": ["Written in Rust"], "resizer": ["Written in Rust"], "Coldroom": []}
    rows = [{"type": "entity", "name": n, "entityType": "t", "observations": o} for n, o in entities.items()]
    path = text_file(tmp_path / "memory.jsonl", "\n".join(map(json.dumps, rows)))
    assert "Coldroom" in engine.exchange.plan(path).skipped[0]
    take(engine, path)
    contents = sorted(memory.content for memory in engine.catalog.list(Selection()))
    assert (contents, take(engine, path).action) == (
        ["mailer\nWritten in Rust", "resizer: Written in Rust"],
        None,
    )


@pytest.mark.parametrize(("page", "said"), [({}, "top_k"), ({"count": 40, "next": "?page=2"}, "pages after")])
def test_mem0_keeps_whose_note_it_is_and_says_when_there_may_be_more(engine, tmp_path, page, said):
    rows = [{"id": str(n), "memory": f"Likes tea {n}", "user_id": f"user{n % 2}"} for n in range(20)]
    path = text_file(tmp_path / "all.json", json.dumps({"results": rows, **page}))
    assert said in engine.exchange.plan(path).skipped[0]
    take(engine, path)
    owners = {(memory.title, memory.metadata["user_id"]) for memory in engine.catalog.list(Selection())}
    assert owners == {("user0", "user0"), ("user1", "user1")}


@pytest.mark.parametrize("name", ["shop.v2", "商店"])
def test_claude_codes_memory_reaches_each_projects_own_scope(engine, tmp_path, monkeypatch, name):
    folder, other = repository(tmp_path / "code" / name), repository(tmp_path / "code" / "博客")
    project = tmp_path / "projects" / re.sub("[^A-Za-z0-9]", "-", str(folder))
    text_file(project / "memory" / "MEMORY.md", f"- {FACT}\n")
    if not name.isascii():  # Both folders have the same name there, so only a session tells them apart.
        assert "--map" in engine.exchange.plan(project.parent).warnings[0]
        text_file(project / "session.jsonl", json.dumps({"cwd": str(folder)}))
    take(engine, project.parent)
    for place, expected in ((folder, [FACT]), (other, [])):
        monkeypatch.chdir(place)
        assert [memory["text"] for memory in vmem_json("list")] == expected


def test_a_worktree_another_case_and_a_personal_note_reach_the_right_scopes(engine, tmp_path):
    engine.remember("Red fox", "Shop")
    rows = [{"id": 1, "project": "Shop/fix-cart", "narrative": "From claude-mem", "facts": []}]
    claude = {"exportedAt": "", "observations": rows, "summaries": None}
    rows = [
        {"id": n, "content": s, "project": "shop", "scope": s} for n, s in enumerate(["project", "personal"])
    ]
    engram = {"exported_at": "", "sessions": None, "observations": rows}
    take(engine, [text_file(tmp_path / f"{n}.json", json.dumps(d)) for n, d in enumerate([claude, engram])])
    assert {m.text: m.scope for m in engine.catalog.list(Selection())} == {
        **dict.fromkeys(["Red fox", "From claude-mem", "project"], "Shop"),
        "personal": "global",
    }


def test_a_sound_database_of_another_program_is_not_called_damaged(tmp_path):
    script = "CREATE TABLE item (body); CREATE INDEX by_kind ON item (json_extract(body, '$.kind'));"
    assert "holds nothing that vmem can import" in refusal("import", database(tmp_path / "other.db", script))


def test_a_folder_gives_its_database_and_not_the_older_export_beside_it(engine, tmp_path):
    (folder := tmp_path / "theirs").mkdir()
    engram(folder)
    older = {"exported_at": "", "sessions": [], "observations": [{"id": 2, "content": "gone"}]}
    text_file(folder / "export.json", json.dumps(older))
    text_file(folder / "half.json", '{"exported_at": ')
    assert "half.json is cut short" in engine.exchange.plan(folder).skipped[0]
    take(engine, folder)
    assert live_texts(engine) == [FACT]
    SAMPLES["mem0"](folder)
    assert "the data of several tools" in refusal("import", folder)


def test_opencode_mem_is_read_through_its_list_of_shards_or_its_export(engine, tmp_path):
    (shards := tmp_path / "theirs" / "projects").mkdir(parents=True)
    SAMPLES["opencode-mem"](shards)
    take(
        engine, database(shards.parent / "list.db", "CREATE TABLE shards (scope_hash, shard_index, db_path)")
    )
    assert live_texts(engine) == [FACT]
    rows = [{"id": "b", "content": "Use pnpm\n\nTags: js", "isPinned": True}]
    export = {"schemaVersion": 1, "source": {"projectName": "shop"}, "memories": rows}
    take(engine, text_file(tmp_path / "export.json", json.dumps(export)))
    [memory] = (memory for memory in engine.catalog.list(Selection()) if memory.pinned)
    assert (memory.text, memory.tags, memory.scope) == ("Use pnpm", ("js",), "shop")
    newer = text_file(tmp_path / "export.json", json.dumps(export | {"schemaVersion": 2}))
    assert "schemaVersion is not 1" in refusal("import", newer)


def test_claude_mem_gives_its_summaries_and_not_what_it_marks_as_sensitive(engine, tmp_path):
    observations = [{"id": 1, "type": "sensitive", "text": "Salaries"}]
    summaries = [{"id": 1, "request": "Fix the cart", "learned": "Prices are cents"}]
    export = {"exportedAt": "", "observations": observations, "summaries": summaries}
    take(engine, text_file(tmp_path / "export.json", json.dumps(export)))
    [memory] = engine.catalog.list(Selection())
    assert (memory.content, memory.kind) == ("Fix the cart\nLearned: Prices are cents", "summary")
