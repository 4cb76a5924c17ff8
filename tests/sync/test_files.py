"""The three formats, as they come back: edited, damaged, or saved by another program."""

import json
import random
import sqlite3
from contextlib import closing, suppress

import pytest
from msgspec.structs import replace

from tests.support.cli import refusal, vmem, vmem_json
from tests.support.store import live_texts
from tests.support.sync import exported, rewritten, take
from vmem import Draft, Edit
from vmem.errors import InvalidInputError
from vmem.model.ids import new_id

TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def laptop(machine):
    engine = machine("laptop")
    engine.remember_many(
        [Draft("Deploy on Tuesdays", topic="ops", tags=["a"], cues=["shipping"]), "退款按 event_id 去重"]
    )
    return engine


def pragma(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("x.json", lambda p: p.write_bytes(p.read_bytes()[:-200]), "cut short"),
        (
            "x.json",
            lambda p: p.write_bytes(p.read_bytes().replace(b'"version":1', b'"version":9')),
            "newer vmem",
        ),
        ("x.json", lambda p: p.write_bytes(p.read_bytes().replace(b'"laptop"', b'"other"')), "checksum"),
        ("x.json", lambda p: p.write_text('{"name": "a package"}'), "nothing that vmem can import"),
        ("x.memdb", lambda p: p.write_bytes(p.read_bytes()[:20_000]), "x.memdb"),
        ("x.memdb", lambda p: pragma(p, "PRAGMA user_version = 9"), "newer vmem"),
        ("x.memdb", lambda p: pragma(p, "DELETE FROM revisions WHERE seq = 2"), "changed after the export"),
        ("x.memdb", lambda p: p.write_bytes(b"PK" * 500), "not a vmem"),
    ],
)
def test_a_bad_file_is_refused_by_name_with_the_store_untouched(laptop, engine, name, spoil, message):
    spoil(path := exported(laptop, name))
    said = refusal("import", path, "--yes")
    assert (path.name in said, message in said, engine.sequence()) == (True, True, 0)


def test_bad_records_are_reported_while_the_rest_import(machine, engine):
    source = machine("source")
    source.remember_many(f"note {number}" for number in range(50))

    def with_bad_ones(revisions):
        last = revisions[-1]
        dangling = replace(last, id=new_id(), record_id=new_id(), parents=(new_id(),))
        mistyped = replace(last, id=new_id(), record_id=new_id(), fields={"text": "x", "importance": "high"})
        unknown = replace(last, id=new_id(), record_id=new_id(), record_type="hologram", fields={"beam": [1]})
        return [*revisions, dangling, mistyped, unknown]

    done = vmem_json("import", rewritten(exported(source), with_bad_ones), "--yes")
    assert (done["counts"]["new"], len(done["skipped"]), len(live_texts(engine))) == (50, 2, 50)
    assert b'"beam":[1]' in exported(engine).read_bytes()


def test_a_secret_or_nul_in_a_file_never_reaches_the_store(laptop, engine):
    def planted(revisions):
        return [
            replace(r, fields={**r.fields, "text": f"a\0b {TOKEN}"}) if "text" in r.fields else r
            for r in revisions
        ]

    take(engine, rewritten(exported(laptop), planted))
    [text] = live_texts(engine)
    assert text.startswith("ab [redacted")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_json_that_an_editor_saved_again_reads_the_same(laptop, engine, encoding):
    path = exported(laptop)
    pretty = json.dumps(json.loads(path.read_bytes()), indent=2, ensure_ascii=False)
    path.write_bytes(pretty.replace("\n", "\r\n").encode(encoding))
    take(engine, path)
    assert live_texts(engine) == live_texts(laptop)


@pytest.mark.parametrize(("encoding", "named"), [("gbk", ["GBK"]), ("utf-8-sig", []), ("utf-8", [])])
def test_a_plan_names_any_encoding_but_utf_8(engine, tmp_path, encoding, named):
    (path := tmp_path / "notes.md").write_bytes(("- Be brief\n" * 50 + "- 先开合并请求").encode(encoding))
    plan = engine.exchange.plan(path)
    assert [warning.values["encoding"] for warning in plan.warnings] == named
    assert plan.items[-1].text == "先开合并请求"


def test_markdown_comes_back_unchanged_or_with_its_edits_and_twice_adds_nothing(laptop, engine):
    folder = exported(laptop, "pages")
    assert take(laptop, folder).action is None
    take(engine, folder)
    [copy] = [hit.memory for hit in engine.recall("shipping", "shop", limit=1)]
    assert (copy.text, copy.topic, copy.tags, copy.cues) == (
        "Deploy on Tuesdays",
        "ops",
        ("a",),
        ("shipping",),
    )

    page = folder / "shop" / "ops.md"
    page.write_text(
        page.read_text("utf-8").replace("Tuesdays", "Mondays") + "\n## New\n\nOtters swim\n", "utf-8"
    )
    assert take(laptop, folder).counts == {
        "new": 1,
        "changed": 1,
        "forgotten": 0,
        "purged": 0,
        "conflicting": 0,
    }
    laptop.editor.edit(copy.id, Edit(text="Deploy on Sundays"))
    assert take(laptop, folder).action is None
    assert live_texts(laptop) == ["Deploy on Sundays", "Otters swim", "退款按 event_id 去重"]


@pytest.mark.parametrize("name", ["notes", "NOTES.md"])
def test_exporting_again_never_replaces_an_edit_that_the_store_lacks(engine, tmp_path, name):
    changed, purged = (engine.remember(text).memory.id for text in ("Deploy at dawn", "Red fox"))
    engine.remember("Use pnpm"), engine.remember("Blue whale", "gone")
    engine.exchange.export(path := tmp_path / name)
    engine.editor.edit(changed, Edit(text="Deploy at dusk"))
    engine.eraser.purge([purged]), engine.eraser.purge_scope("gone")
    engine.exchange.export(path, overwrite=True)

    [page] = [page for page in (path, *path.glob("*/*.md")) if page.is_file()]
    page.write_text(edited := page.read_text("utf-8").replace("Use pnpm", "Use bun"), "utf-8")
    with pytest.raises(InvalidInputError, match='not imported, such as "Use bun"'):
        engine.exchange.export(path, overwrite=True)
    assert page.read_text("utf-8") == edited
    take(engine, path)
    assert engine.exchange.export(path, overwrite=True).memories == 2


def test_a_markdown_edit_to_a_memory_that_has_changed_since_is_a_conflict(laptop):
    page = exported(laptop, "pages") / "shop" / "ops.md"
    laptop.editor.edit(laptop.recall("Tuesdays")[0].memory.id, Edit(text="Deploy on Sundays"))
    assert take(laptop, page).action is None
    page.write_text(page.read_text("utf-8").replace("Tuesdays", "Mondays"), "utf-8")
    assert take(laptop, page).to_review == 1


def test_no_name_leads_out_of_the_folder(machine, tmp_path):
    source = machine("source")
    for name in ("../../evil", "/etc/x", "..", "C:\\x", "CON"):
        source.remember(f"about {name}", name, topic=f"{name}/..")
    (tmp_path / "out").mkdir()
    before = set(tmp_path.rglob("*.md"))
    source.exchange.export(tmp_path / "out" / "pages")
    written = set(tmp_path.rglob("*.md")) - before
    assert len(written) == 6
    assert all(path.is_relative_to(tmp_path / "out" / "pages") for path in written)


def test_without_a_terminal_or_yes_the_plan_is_printed_and_two_files_can_be_compared(laptop, engine):
    first = exported(laptop, "first.memdb")
    for options in ((), ("--dry-run", "--yes")):
        assert "2 new" in vmem("import", first, *options).out
    assert engine.sequence() == 0
    old, other = (hit.memory.id for hit in laptop.recall("Tuesdays"))
    laptop.editor.edit(old, Edit(text="Deploy on Mondays")), laptop.eraser.purge([other])
    found = vmem_json("diff", first, exported(laptop, "second.json"))
    assert ([item["before"] for item in found["changed"]], len(found["purged"])) == (
        ["Deploy on Tuesdays"],
        1,
    )


@pytest.mark.parametrize("name", ["x.json", "x.memdb", "pages/shop/ops.md"])
def test_mangled_files_are_read_or_refused_and_nothing_else(laptop, engine, name):
    rng = random.Random(name)
    top, _, inside = name.partition("/")
    path = exported(laptop, top) / inside
    whole = path.read_bytes()
    busy = [place for place, byte in enumerate(whole) if byte]
    for _ in range(150):
        at = rng.choice(busy)
        path.write_bytes(whole[:at] + rng.choice([b"", b"0", b"\xff", b'"', b"[", b"\n"]) + whole[at + 1 :])
        with suppress(InvalidInputError):
            take(engine, path)
    assert engine.doctor.checks()[1].status == "green"


@pytest.mark.parametrize("seed", range(4))
def test_well_formed_exports_with_odd_values_never_break_the_store(laptop, engine, tmp_path, seed):
    rng = random.Random(seed)
    (tmp_path / "guide.md").write_text("# Guide\n\nOtters hold hands.")
    (
        laptop.library.add([tmp_path / "guide.md"]),
        laptop.library.commit(),
        laptop.collections.save("c", "otters"),
    )
    odd = [None, "", "x", -1, 2**62, True, [], [1], {}, {"a": None}, [["a"]], "global", new_id()]
    names = [
        "text",
        "scope",
        "content",
        "path",
        "expires",
        "created",
        "merged_into",
        "name",
        "tag:x",
        "overrules",
    ]

    def mangled(revisions):
        ids = {revision.record_id: new_id() for revision in revisions}
        return [
            replace(
                r,
                id=new_id(),
                record_id=ids[r.record_id],
                fields={**r.fields, rng.choice(names): rng.choice(odd)},
            )
            for r in revisions
        ]

    for _ in range(25):
        take(engine, rewritten(exported(laptop), mangled))
    engine.maintenance.rebuild()
    assert not engine.maintenance.run().failures
    assert vmem("list", "--all-scopes").status == vmem("kb", "list", "--all-scopes").status == 0


@pytest.mark.parametrize("pad", [lambda line: f"{line} ", lambda line: line.replace("- ", "-\xa0")])
def test_spaces_that_nobody_sees_change_no_markdown(engine, tmp_path, pad):
    lines = ["# Rules", "", "- Use pnpm,", "  never npm", "- 提交信息用英文"]
    (path := tmp_path / "AGENTS.md").write_text("\n".join(map(pad, lines)), "utf-8")
    take(engine, path)
    assert live_texts(engine) == ["Use pnpm,\nnever npm", "提交信息用英文"]


def test_a_memorys_own_odd_spaces_survive_markdown(machine, engine):
    (source := machine("source")).remember(text := "a hard break  \n10\xa0MB\ncafe\u0301")
    take(engine, exported(source, "pages"))
    assert live_texts(engine) == [text]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("notes.md", "\n", "holds nothing"),
        ("a.json", "// mine\n{}", "not valid JSON"),
        ("b.json", "", "JSON"),
    ],
)
def test_a_file_with_nothing_to_read_says_so(engine, tmp_path, name, content, cause):
    (tmp_path / name).write_text(content, "utf-8")
    with pytest.raises(InvalidInputError, match=cause):
        engine.exchange.plan(tmp_path / name)


def test_a_scope_is_refused_by_name_though_the_export_has_a_name_that_is_no_text(laptop, engine):
    def mangled(revisions):
        return [replace(r, fields={"name": ["shop"]}) if r.record_type == "scope" else r for r in revisions]

    with pytest.raises(InvalidInputError, match="no scope named"):
        engine.exchange.plan(rewritten(exported(laptop), mangled), "shop")
