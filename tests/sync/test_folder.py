import shutil
import socket

import pytest

from tests.servers.processes import wait_for
from tests.support.cli import refusal, vmem, vmem_json
from tests.support.clock import shifted
from tests.support.store import bytes_under, live_texts
from tests.support.sync import take
from vmem import Edit
from vmem.errors import InvalidInputError, NotFoundError
from vmem.model.ids import digest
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
    assert sorted(machine.name for machine in a.folder_sync.states()[-1].machines) == ["b", "c"]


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
    a.remember("Red fox"), a.remember("Green frog", "pond"), a.remember("Diary entry", "private")
    a.folder_sync.set_up(folder, ["shop", "pond"]), b.folder_sync.set_up(folder, ["shop"])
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


def test_several_folders_each_carry_their_own_scopes(machine, tmp_path):
    a, personal, team = machine("a"), tmp_path / "personal", tmp_path / "team"
    a.remember("Red fox"), a.remember("Diary entry", "global")
    a.folder_sync.set_up(team, ["shop"]), a.folder_sync.set_up(personal)
    a.folder_sync.run()
    assert [(b"Red fox" in held, b"Diary" in held) for held in map(bytes_under, (team, personal))] == [
        (True, False),
        (True, True),
    ]
    shutil.rmtree(team)
    a.remember("Green frog")
    assert "is missing" in a.folder_sync.run().remarks[0]
    assert b"Green frog" in bytes_under(personal)
    a.folder_sync.stop(team)
    assert [state.folder for state in a.folder_sync.states()] == [str(personal)]


def test_a_folder_that_was_moved_keeps_its_scopes(machine, folder, tmp_path):
    a = machine("a")
    a.folder_sync.set_up(folder, ["shop"])
    a.folder_sync.set_up(folder.rename(tmp_path / "elsewhere"))
    assert a.folder_sync.states()[-1].scopes == ("shop",)


def test_a_scope_must_be_known_here_or_in_the_folder(machine, folder, tmp_path):
    a, b = machine("a"), machine("b")
    a.remember("Green frog", "pond")
    with pytest.raises(NotFoundError, match=r'"pnod".*pond'):
        a.folder_sync.set_up(folder, ["pnod"])
    with pytest.raises(InvalidInputError, match="home folder"):
        a.folder_sync.set_up(tmp_path / "home")
    assert (folder.exists(), a.folder_sync.states()) == (False, [])
    for engine in (a, b):
        engine.folder_sync.set_up(folder, ["pond"]), engine.folder_sync.run()
    assert live_texts(b) == ["Green frog"]


def test_the_command_lists_every_folder_and_asks_which_one_is_meant(tmp_path):
    for name in ("one", "two"):
        vmem("sync", tmp_path / name)
    assert len(vmem_json("sync", "--status")["folders"]) == 2
    assert "Name the folder" in refusal("sync", "--only", "global")


def test_sync_goes_on_in_the_same_file_after_a_restore_and_under_another_host_name(folder, monkeypatch):
    vmem("remember", "Red fox"), vmem("maintain"), vmem("sync", folder)
    vmem("remember", "Green frog"), vmem("sync")
    [path] = folder.iterdir()
    vmem("backup", "restore", "--yes")
    monkeypatch.setattr(socket, "gethostname", lambda: "dhcp-17")
    vmem("remember", "Blue whale"), vmem("sync")
    assert list(folder.iterdir()) == [path]
    assert all(text in path.read_bytes() for text in (b"Red fox", b"Green frog", b"Blue whale"))


def test_released_settings_are_found_after_the_host_name_has_changed(machine, folder):
    a = machine("laptop.local")
    a.remember("Red fox")
    folder.mkdir()
    a.exchange.export(folder / "vmem-0123456789ab.json")
    state = {"folder": str(folder), "scopes": ["shop"]}
    with a._backend.transaction():
        for key in (digest("laptop.local", str(a.config.paths.data)), "another data folder"):
            name = "vmem-0123456789ab.json" if " " not in key else "vmem-ba9876543210.json"
            a._backend.local.put("sync", key, {"state": state, "own_file": name, "active": True})
    a.folder_sync.run()
    assert (a.folder_sync.states()[-1].scopes, len(list(folder.iterdir()))) == (("shop",), 1)


def test_a_purge_rewrites_this_machines_file_at_once_and_reaches_a_duplicate_made_elsewhere(three, folder):
    a, b, _ = three
    memory = a.remember("Quillmark owes us 4000").memory
    b.remember("Quillmark owes us 4000")
    a.folder_sync.run()
    with shifted(minutes=1):
        a.eraser.purge([memory.id])
    assert b"Quillmark" not in bytes_under(folder)
    round_of([b, a, b])  # The second never had the record, so the first must see the duplicate.
    assert (live_texts(a), live_texts(b), b"Quillmark" in bytes_under(folder)) == ([], [], False)


@pytest.mark.parametrize(
    "name", ["{} (conflicted copy).json", "{}.sync-conflict-20270102.json", "{} 2.json", "{}.json.conflict1"]
)
def test_copies_of_its_own_file_are_removed_and_those_of_others_are_named(three, folder, name):
    a, b, _ = three
    a.remember("Red fox"), a.folder_sync.run()
    [own] = folder.iterdir()
    b.folder_sync.run()
    copies = {path: shutil.copy(path, folder / name.format(path.stem)) for path in list(folder.iterdir())}
    a.folder_sync.run()
    assert not copies.pop(own).exists()
    assert [machine.name for machine in a.folder_sync.states()[-1].machines] == ["b"]
    [check], [theirs] = a.folder_sync.checks(), copies.values()
    assert (check.status, theirs.name in check.mend) == ("yellow", True)


def test_an_undone_import_stays_undone_until_it_is_imported_again(three, tmp_path):
    a, b, _ = three
    (path := tmp_path / "notes.md").write_text("- Red fox\n", "utf-8")
    take(a, path), round_of([a, b])
    a.actions.undo()
    b.editor.pin([b.recall("fox")[0].memory.id]), b.remember("Green frog")
    assert (round_of([b, a])[1].remarks, live_texts(a)) == ((), ["Green frog"])
    take(a, path), b.remember("Blue whale"), round_of([b, a])
    a.editor.forget([a.recall("fox")[0].memory.id]), round_of([a, b])
    assert live_texts(a) == live_texts(b) == ["Blue whale", "Green frog"]
