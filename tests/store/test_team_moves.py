"""A shared memory that one person takes into their own global scope."""

from contextlib import ExitStack

import pytest

from tests.support.store import live_texts, texts
from tests.support.sync import send
from vmem import Edit, Engine, Selection


@pytest.fixture
def people(postgres, monkeypatch, tmp_path):
    monkeypatch.setenv("VMEM_DATABASE_URL", postgres.url(postgres.new_database()))
    with ExitStack() as opened:
        yield [
            opened.enter_context(Engine.open(tmp_path / name, overrides=[f"author={name}", "scope=shop"]))
            for name in ("first", "second")
        ]


@pytest.mark.parametrize("door", ["move", "import"])
def test_it_stays_in_the_project_to_be_restored(people, door, tmp_path):
    first, second = people
    memory = first.remember("Deploy on Tuesdays", kind="preference").memory
    if door == "move":
        second.editor.move([memory.id], scope="global")
    else:
        with Engine.open(tmp_path / "laptop", overrides=["backend=sqlite", "author=second"]) as laptop:
            send(second, laptop)
            laptop.editor.move([memory.id], scope="global")
            laptop.editor.edit(memory.id, Edit(title="Quillmark is to blame"))
            send(laptop, second)
    assert "Quillmark" not in str(first.catalog.history(memory.id))
    [copy] = second.catalog.list(Selection())
    assert (copy.scope, copy.text, copy.approved_by) == ("global", memory.text, ())
    assert (live_texts(first), texts(first.catalog.list(Selection(state="forgotten")))) == ([], [memory.text])
    first.editor.restore([memory.id])
    assert live_texts(first, "shop") == [memory.text]


def test_such_a_move_can_be_undone_and_so_can_sharing_ones_own(people):
    first, second = people
    memory = first.remember("Deploy on Tuesdays", "global").memory
    first.editor.move([memory.id], scope="shop")
    second.editor.move([memory.id], scope="global")
    second.actions.undo()
    assert (live_texts(second, "shop"), live_texts(second, "global")) == ([memory.text], [])
    first.actions.undo()
    assert (live_texts(first, "global"), live_texts(second)) == ([memory.text], [])
