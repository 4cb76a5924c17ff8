"""What travels when only some scopes do."""

import os

import pytest

from tests.support.clock import shifted
from tests.support.store import bytes_under, live_texts, texts
from tests.support.sync import exported, send, take
from tests.support.transcripts import write_claude_transcript
from vmem import Edit


@pytest.fixture
def team(machine, tmp_path):
    """Two machines that sync the scope `shop`, and a function that syncs them."""
    engines = machine("a"), machine("b")
    for engine in engines:
        engine.folder_sync.set_up(tmp_path / "team", ["shop"])
    return *engines, lambda: [engine.folder_sync.run() for engine in engines * 2]


@pytest.mark.parametrize("first_scope", ["global", "shop"])
def test_others_get_a_note_as_it_stands(team, tmp_path, first_scope):
    a, b, sync = team
    draft = {
        "title": "Quillmark",
        "topic": "quillmark",
        "cues": ["Quillmark"],
        "metadata": {"k": "Quillmark"},
    }
    tags = ["quillmark"] if first_scope == "global" else []
    memory_id = a.remember("Quillmark is leaving", first_scope, tags=tags, **draft).memory.id
    a.editor.edit(memory_id, Edit(text="Quillmark's reviews go to the lead"))
    a.editor.edit(memory_id, Edit("Reviews go to the lead", "", topic="", tags=["ok"], cues=[], metadata={}))
    a.editor.move([memory_id], scope="shop")
    sync()
    held = bytes_under(tmp_path / "team") + exported(a, "part.memdb", "shop").read_bytes()
    assert b"quillmark" not in held.lower()
    assert b.catalog.get(memory_id) == a.catalog.get(memory_id)
    assert {step.memory.text for step in b.catalog.history(memory_id)} == {"Reviews go to the lead"}


def test_an_edit_that_lost_travels_until_it_is_resolved(team, tmp_path):
    a, b, sync = team
    memory_id = a.remember("Deploy on Tuesdays").memory.id
    sync()
    a.editor.edit(memory_id, Edit(text="Deploy at dawn"))
    with shifted(minutes=1):
        b.editor.edit(memory_id, Edit(text="Deploy at dusk"))
    sync()
    assert [texts(e.conflicts.list()[0].sides) for e in (a, b)] == [["Deploy at dusk", "Deploy at dawn"]] * 2
    a.conflicts.resolve([a.conflicts.list()[0].id], "left")
    sync()
    assert (b.conflicts.count(), b"dawn" in bytes_under(tmp_path / "team")) == (0, False)


@pytest.mark.parametrize("sender_scopes", [["shop"], []])
def test_a_note_that_is_moved_out_leaves_the_others_and_can_come_back(team, tmp_path, sender_scopes):
    a, b, sync = team
    a.folder_sync.set_up(tmp_path / "team", sender_scopes)
    memory_id = a.remember("The staging host is kiwi").memory.id
    a.editor.edit(memory_id, Edit(text="The staging host is lime"))
    sync()
    a.editor.move([memory_id], scope="drafts"), a.editor.edit(memory_id, Edit(text="The host is plum"))
    sync()
    assert (live_texts(a), live_texts(b), b.conflicts.count()) == (["The host is plum"], [], 0)
    assert b"plum" not in bytes_under(b.config.paths.data)
    a.editor.move([memory_id], scope="shop")
    sync()
    assert live_texts(a, "shop") == live_texts(b, "shop") == ["The host is plum"]
    assert a.conflicts.count() == b.conflicts.count() == 0


def test_what_is_forgotten_travels_without_its_words_and_can_come_back(team, tmp_path):
    a, b, sync = team
    seen, reworded = (a.remember(text).memory.id for text in ("Deploy at dawn", "The host is kiwi"))
    sync()
    a.editor.edit(reworded, Edit(text="The host is Quillmark's"))
    unseen = a.remember("Quillmark is leaving").memory.id
    (document := tmp_path / "pay.md").write_text("# Pay\n\nQuillmark earns the most.")
    a.library.add([document]), a.library.commit(), a.library.remove(a.library.list())
    a.editor.forget([seen, reworded, unseen])
    assert not any(done.remarks for done in sync())
    assert b"Quillmark" not in bytes_under(tmp_path / "team") + exported(a, "part.memdb", "shop").read_bytes()
    assert live_texts(b) == []

    b.editor.restore([seen]), a.editor.restore([reworded, unseen])
    sync()
    assert (
        live_texts(a)
        == live_texts(b)
        == ["Deploy at dawn", "Quillmark is leaving", "The host is Quillmark's"]
    )
    assert a.conflicts.count() == b.conflicts.count() == 0


@pytest.mark.parametrize("misses_an_edit", [False, True])
@pytest.mark.parametrize("keep", ["left", "right"])
def test_an_edit_beside_a_forgetting_waits_where_it_was_made_and_no_words_travel(
    team, tmp_path, misses_an_edit, keep
):
    a, b, sync = team
    memory_id = a.remember("Deploy on Tuesdays").memory.id
    sync()
    if misses_an_edit:
        a.editor.edit(memory_id, Edit(title="Deploy safely"))
    a.editor.forget([memory_id]), b.editor.edit(memory_id, Edit(text="Deploy at dusk"))
    assert not any(done.remarks for done in sync())
    assert (live_texts(a), live_texts(b), b"Deploy" in bytes_under(tmp_path / "team")) == ([], [], False)
    [conflict] = b.conflicts.list()
    b.conflicts.resolve([conflict.id], keep)
    sync()
    assert live_texts(a) == live_texts(b) == ([] if keep == "left" else ["Deploy at dusk"])
    assert (b"Deploy" in bytes_under(tmp_path / "team")) == (keep == "right")


def test_an_edit_that_arrives_after_a_forgetting_waits_on_both_machines_until_one_decides(team, tmp_path):
    a, b, sync = team
    memory_id = a.remember("Deploy on Tuesdays").memory.id
    sync()
    a.editor.forget([memory_id]), b.editor.edit(memory_id, Edit(text="Deploy at dusk"))
    b.folder_sync.run(), sync()
    assert [(live_texts(each), each.conflicts.count()) for each in (a, b)] == [([], 1)] * 2
    assert b"Deploy" not in bytes_under(tmp_path / "team")
    a.conflicts.resolve([a.conflicts.list()[0].id], "left")
    sync()
    assert (b.conflicts.count(), b"Deploy" in bytes_under(tmp_path / "team")) == (0, False)


def test_a_note_that_is_forgotten_after_a_conflict_travels_without_its_words(team, tmp_path):
    a, b, sync = team
    memory_id = a.remember("Deploy on Tuesdays").memory.id
    sync()
    a.editor.edit(memory_id, Edit(text="Deploy at dawn")), b.editor.edit(memory_id, Edit(text="Deploy late"))
    sync()
    a.conflicts.resolve([a.conflicts.list()[0].id], "left"), a.editor.forget([memory_id])
    sync()
    assert (live_texts(b), b.conflicts.count(), b"Deploy" in bytes_under(tmp_path / "team")) == ([], 0, False)


def test_a_newcomer_does_not_get_a_forgotten_note_from_a_retired_machines_file(team, machine, tmp_path):
    a, b, sync = team
    for name, (active, retired) in {"c": (a, b), "d": (b, a)}.items():
        memory_id = active.remember(f"Deploy with {name}").memory.id
        sync()
        os.utime(retired.folder_sync._folders()[0].own_file, (0, 0))
        active.editor.forget([memory_id]), active.folder_sync.run()
        newcomer = machine(name)
        newcomer.folder_sync.set_up(tmp_path / "team", ["shop"]), newcomer.folder_sync.run()
        assert live_texts(newcomer) == []


def test_a_whole_export_later_shows_where_the_note_went(team):
    a, b, sync = team
    memory_id = a.remember("The staging host is kiwi").memory.id
    sync()
    a.editor.move([memory_id], scope="drafts")
    sync()
    send(b, a), send(a, b)
    assert live_texts(a, "drafts") == live_texts(b, "drafts") == ["The staging host is kiwi"]


def test_a_note_saved_into_the_scope_by_mistake_and_moved_out_does_not_travel(team, tmp_path):
    a, b, sync = team
    a.editor.move([a.remember("Quillmark is leaving").memory.id], scope="global")
    assert not any(done.remarks for done in sync())
    assert (live_texts(b), b"Quillmark" in bytes_under(tmp_path / "team")) == ([], False)


def test_chat_quotations_and_the_digests_of_other_scopes_travel_only_with_a_whole_store(machine, tmp_path):
    a, b = machine("a"), machine("b")
    a.remember("Red fox")
    a.learner.capture(
        write_claude_transcript(tmp_path / "s.jsonl", [("user", "Always use pnpm, never npm.")])
    )
    a.recaps.save_snapshot()
    a.eraser.purge([a.remember("Quillmark owes us 4000", "global").memory.id])
    take(b, part := exported(a, "part.json", "shop"))
    assert (b"pnpm" in part.read_bytes(), b"pnpm" in exported(a).read_bytes()) == (False, True)
    assert not b._backend.purged.texts()
