"""What version 0.1.0 stored opens whole. A change that fails here needs a migration, not new files."""

from datetime import timedelta

import pytest

from tests.released import observe
from tests.released.stores import DATA, EXPECTED, copy_files, install_postgres, install_sqlite, opened
from tests.support.store import live_texts, texts
from vmem import Edit


@pytest.fixture(params=["sqlite", "first_dev"], ids=["sqlite", "postgres"])
def released(request, root):
    """An engine on a released store, and what the release showed of it."""
    overrides = []
    if request.param == "sqlite":
        install_sqlite(root)
    else:
        overrides = on_postgres(request.getfixturevalue("postgres"), root)
    with opened(root, "store", *overrides) as engine:
        yield engine, EXPECTED[request.param]


@pytest.fixture
def upgraded(root):
    install_sqlite(root)
    with opened(root, "store") as engine:
        yield engine


def on_postgres(server, root):
    return ["backend=pgvector", f"backend.options.url={server.url(install_postgres(server, root))}"]


def take(engine, path):
    return engine.exchange.apply(engine.exchange.plan(path))


def memory_saying(engine, text):
    return next(memory for memory in observe.memories(engine, "live") if memory.text == text)


def test_a_store_shows_all_that_it_held(released):
    engine, expected = released
    assert observe.records(engine) | observe.local_state(engine) == expected
    assert engine.scopes.find().name == "shop"


def test_a_rebuild_from_its_revisions_changes_nothing(released):
    engine, expected = released
    engine.maintenance.rebuild()
    records = observe.records(engine)
    assert records == {name: expected[name] for name in records}


def test_its_indexes_answer(released):
    engine, _ = released
    assert texts(engine.recall("integer cents", limit=1)) == ["Money is stored in integer cents"]
    assert texts(engine.recall("迁移数据库", limit=1)) == ["先迁移数据库，再部署服务"]
    assert texts(engine.library.search("supervisorctl", limit=1)) == [
        "Restart the worker with supervisorctl."
    ]
    assert "integer cents" in engine.context_for(files=["api/refunds.py"], session="new").text
    assert not engine.remember("Refunds go through the ledger").created


def test_work_in_progress_can_be_finished(released):
    engine, _ = released
    engine.actions.undo()
    assert "The last save, for undo" not in live_texts(engine)
    engine.inbox.approve([candidate.id for candidate in engine.inbox.list()])
    assert "Never deploy on Fridays." in live_texts(engine)
    engine.library.commit()
    assert texts(engine.library.search("gift cards", limit=1)) == ["Gift cards never expire."]
    engine.conflicts.resolve([conflict.id for conflict in engine.conflicts.list()], "left")
    assert engine.conflicts.list() == []
    money = memory_saying(engine, "Money is stored in integer cents")
    engine.editor.edit(money.id, Edit(ttl=timedelta(days=1)), base=money.version)
    assert len(engine.catalog.history(money.id)) == 3


def test_a_purge_clears_what_the_release_quoted(released):
    engine, _ = released
    engine.eraser.purge([money := memory_saying(engine, "Money is stored in integer cents").id])
    engine.eraser.purge([memory_saying(engine, "Always indent YAML with two spaces.").id])
    shown = str(observe.local_state(engine))
    assert (money in shown, "indent YAML" in shown) == (False, False)


def test_the_second_author_keeps_their_own(postgres, root):
    with opened(root, "store", *on_postgres(postgres, root), author="second_dev") as engine:
        shown, expected = observe.records(engine) | observe.local_state(engine), EXPECTED["second_dev"]
    # The release also showed them what a note said before its author shared it.
    moved = next(m["id"] for m in expected["memories"] if m["text"] == "Ask the lead for reviews")
    assert shown["histories"][moved][-1] == "Ask the lead for reviews"
    shown["histories"][moved] = expected["histories"][moved]
    assert shown == expected


def test_a_save_that_waited_for_the_server_is_delivered(postgres, root):
    copy_files(root, "outbox", root / "store")
    with opened(root, "store", *on_postgres(postgres, root)) as engine:
        assert "Saved while the server was away" in live_texts(engine, "shop")


def test_a_queued_session_is_read(upgraded):
    assert upgraded.learner.status().queued == 1
    upgraded.maintenance.run()
    assert upgraded.learner.status().queued == 0
    assert "s6" in [summary.session for summary in upgraded.recaps.summaries()]


def test_sync_goes_on_in_the_same_file(upgraded, root):
    upgraded.remember("Saved after the upgrade")
    upgraded.folder_sync.run()
    files = {path.name: path.read_bytes() for path in (root / "store-carrier").glob("*.json")}
    assert sorted(files) == sorted(path.name for path in (DATA / "store-carrier").iterdir())
    assert sum(b"Saved after the upgrade" in content for content in files.values()) == 1


def test_a_new_machine_gets_everything_from_the_sync_folder(root):
    install_sqlite(root)
    with opened(root, "new") as engine:
        engine.folder_sync.set_up(root / "store-carrier")
        engine.folder_sync.run()
        assert observe.records(engine) == EXPECTED["export"]


@pytest.mark.parametrize("name", ["export.memdb", "export.json"])
def test_an_export_imports_whole(root, name):
    with opened(root, "new") as engine:
        take(engine, DATA / name)
        assert observe.records(engine) == EXPECTED["export"]


def test_a_markdown_export_imports_whole(root):
    with opened(root, "new") as engine:
        take(engine, DATA / "markdown")
        assert observe.texts(engine) == EXPECTED["markdown"]


@pytest.mark.parametrize("name", ["export.memdb", "export.json", "markdown"])
def test_an_export_changes_nothing_in_its_own_store(upgraded, name):
    before = observe.records(upgraded)
    take(upgraded, DATA / name)
    assert observe.records(upgraded) == before
