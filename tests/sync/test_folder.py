import shutil

import pytest

from tests.servers.processes import wait_for
from tests.support.store import bytes_under, live_texts
from vmem import Edit
from vmem.errors import NotFoundError
from vmem.servers.service import Service


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "carried"


@pytest.fixture
def three(machine, folder):
    engines = [machine(name) for name in ("a", "b", "c")]
    for engine in engines:
        engine.folder_sync.set_up(folder)
    return engines


def round_of(engines):
    return [engine.folder_sync.run() for engine in engines]


def test_a_deletion_goes_round_and_then_nothing_changes(three, folder):
    a, _, c = three
    memory = a.remember("Red fox").memory
    round_of(three)
    c.editor.forget([memory.id])
    round_of(three), round_of(three)
    files = bytes_under(folder)
    assert not any(done.wrote or any(done.counts.values()) for done in round_of(three))
    assert ([live_texts(engine) for engine in three], bytes_under(folder)) == ([[]] * 3, files)
    assert sorted(machine.name for machine in a.folder_sync.state().machines) == ["b", "c"]


def test_a_half_copied_file_is_tried_again(three, folder):
    a, b, _ = three
    a.remember("Red fox")
    a.folder_sync.run()
    [path] = folder.iterdir()
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    assert "still being copied" in b.folder_sync.run().remarks[0]
    path.write_bytes(whole)
    assert (b.folder_sync.run().remarks, live_texts(b)) == ((), ["Red fox"])


def test_an_incoming_purge_hides_at_once_leaves_the_files_and_is_erased_when_confirmed(three, folder):
    a, b, _ = three
    memory = a.remember("Red fox").memory
    round_of(three)
    a.eraser.purge([memory.id])
    round_of(three)
    [waiting] = b.folder_sync.unconfirmed_purges()
    assert (waiting.text, b.recall("fox"), b"Red fox" in bytes_under(folder)) == ("Red fox", [], False)
    b.folder_sync.confirm_purges([waiting.id])
    assert (b"Red fox" in bytes_under(b.config.paths.data), b.folder_sync.unconfirmed_purges()) == (False, [])


def test_only_the_chosen_scopes_leave_or_arrive(machine, folder):
    a, b = machine("a"), machine("b")
    a.folder_sync.set_up(folder, ["shop", "pond"]), b.folder_sync.set_up(folder, ["shop"])
    a.remember("Red fox"), a.remember("Green frog", "pond"), a.remember("Diary entry", "private")
    round_of([a, b])
    assert (live_texts(b), b"Diary" in bytes_under(folder)) == (["Red fox"], False)


def test_a_copied_database_writes_a_file_of_its_own(machine, folder, tmp_path):
    a = machine("a")
    a.folder_sync.set_up(folder)
    memory = a.remember("Red fox").memory
    a.close()
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    a, b = machine("a"), machine("b")
    b.folder_sync.set_up(folder)
    a.editor.edit(memory.id, Edit(text="Grey wolf")), b.editor.edit(memory.id, Edit(text="Brown bear"))
    round_of([a, b, a])
    assert (len(list(folder.iterdir())), a.conflicts.count(), b.conflicts.count()) == (2, 1, 1)


def test_a_missing_folder_is_named_and_not_made_again(three, folder):
    folder.rmdir()
    with pytest.raises(NotFoundError, match="is missing"):
        three[0].folder_sync.run()
    assert not folder.exists()


def test_a_session_syncs_at_its_start_and_at_its_end(engine, machine, folder):
    other = machine("other")
    for each in (engine, other):
        each.folder_sync.set_up(folder)
    other.remember("From the other machine", "global")
    other.folder_sync.run()
    service = Service("opencode")
    service.start_maintenance()
    wait_for(lambda: live_texts(engine))
    engine.remember("Saved in the session", "global")
    wait_for(lambda: service.finish(30) or b"Saved in the session" in bytes_under(folder))
    service.close()
    other.folder_sync.run()
    assert len(live_texts(other)) == 2
