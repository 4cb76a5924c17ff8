import random

import pytest

from tests.support.store import all_stored, live_texts, texts
from vmem import Caller, Draft, Edit, Engine, Selection, VmemError
from vmem.errors import AmbiguousIdError, NotAllowedError, NotFoundError, StaleEditError, UndoError

pytestmark = pytest.mark.both_backends

AGENT = Caller("agent", "mcp")


def saved(engine, text, scope=None, **fields):
    return engine.remember(text, scope, **fields).memory


def test_an_edit_is_searchable_and_the_old_text_stays_in_the_history(engine):
    memory = saved(engine, "The port is eighty", tags=["net"])
    engine.editor.edit(memory.id, Edit(text="The socket is ninety", tags=["io"]))
    assert engine.recall("socket ninety")[0].why.cosine > 0.9
    assert not engine.recall("eighty")[0].why.words
    first, second = engine.catalog.history(memory.id)
    assert (first.memory.text, second.verb, second.revision.parents) == (
        memory.text,
        "edited",
        (memory.version,),
    )
    reverted = engine.editor.revert(memory.id, first.revision.id).memories[0]
    assert (reverted.text, reverted.tags) == (memory.text, ("net",))


def test_an_edit_against_an_outdated_version_is_refused(engine):
    memory = saved(engine, "one")
    with Engine.open() as other:
        other.editor.edit(memory.id, Edit(text="theirs"), base=memory.version)
    with pytest.raises(StaleEditError):
        engine.editor.edit(memory.id, Edit(text="mine"), base=memory.version)
    assert live_texts(engine) == ["theirs"]


def test_forgetting_the_top_hit_frees_its_slot(engine):
    top, _ = saved(engine, "deploy on tuesday"), saved(engine, "deploy with care always")
    assert engine.recall("deploy tuesday", limit=1)[0].memory.id == top.id
    engine.editor.forget([top.id])
    assert texts(engine.recall("deploy tuesday", limit=1)) == ["deploy with care always"]
    engine.editor.restore([top.id])
    assert engine.recall("deploy tuesday", limit=1)[0].memory.id == top.id


@pytest.mark.parametrize("unknown", ["ffffffffff", "", "%", "\0", "'; --"])
def test_one_unknown_id_fails_the_whole_action(engine, unknown):
    memory = saved(engine, "stays")
    with pytest.raises(NotFoundError):
        engine.editor.forget([memory.id, unknown])
    assert live_texts(engine) == ["stays"]


def test_an_ambiguous_prefix_is_refused_with_its_matches(engine, monkeypatch):
    ids = iter(["abcd1" + "0" * 27, "abcd2" + "0" * 27])
    monkeypatch.setattr("vmem.curation.saver.new_id", lambda: next(ids))
    engine.remember_many(["left", "right"])
    with pytest.raises(AmbiguousIdError, match=r"(?s)abcd10.*left.*abcd20.*right"):
        engine.catalog.get("abcd")
    assert engine.catalog.get("ABCD2").text == "right"


def test_equal_texts_brought_together_show_as_one_and_change_together(engine):
    left, right = saved(engine, "Use pnpm", "a", tags=["x"]), saved(engine, "Use pnpm.", "b", pinned=True)
    engine.editor.move([right.id], scope="a")
    [shown] = [hit.memory for hit in engine.recall("pnpm", "a")]
    assert (shown.id, shown.tags, shown.pinned) == (min(left.id, right.id), ("x",), True)
    engine.editor.edit(max(left.id, right.id), Edit(text="Use yarn"))
    assert live_texts(engine) == ["Use yarn"]
    engine.editor.forget([shown.id])
    assert live_texts(engine) == []
    for _ in range(3):
        engine.actions.undo()
    assert (live_texts(engine, "a"), live_texts(engine, "b")) == (["Use pnpm"], ["Use pnpm."])
    assert not engine.catalog.get(left.id).pinned


def test_undo_takes_a_whole_bulk_action_after_a_restart_and_then_goes_further_back(engine):
    ids = [saved(engine, text).id for text in ("a1", "b2", "c3")]
    engine.editor.edit(ids[0], Edit(text="a2"))
    engine.editor.forget(ids)
    with Engine.open() as later:
        assert later.actions.undo().action.summary == "forgot 3 memories"
        assert live_texts(later) == ["a2", "b2", "c3"]
        later.actions.undo()
        assert live_texts(later) == ["a1", "b2", "c3"]
        for _ in ids:
            later.actions.undo()
        assert live_texts(later) == []
        with pytest.raises(UndoError, match="nothing"):
            later.actions.undo()


def test_undo_keeps_what_changed_since_and_leaves_an_agents_work_unless_asked(engine):
    memory = saved(engine, "one")
    engine.editor.edit(memory.id, Edit(topic="two"))
    engine.view(AGENT).editor.edit(memory.id, Edit(topic="three"))
    with pytest.raises(UndoError, match="changed again since"):
        engine.actions.undo()
    assert engine.catalog.get(memory.id).topic == "three"
    engine.actions.undo(by="agent")
    assert engine.catalog.get(memory.id).topic == "two"


def test_an_agent_sees_only_its_scope_and_global_and_cannot_pin_or_purge(engine):
    own, other = saved(engine, "own"), saved(engine, "other", "elsewhere")
    agent = engine.view(AGENT)
    assert agent.remember("everywhere", "global").memory.created_by == "agent"
    with pytest.raises(NotFoundError):
        agent.catalog.get(other.id)
    for deed in (
        lambda: agent.recall("other", "elsewhere"),
        lambda: agent.editor.move([own.id], scope="elsewhere"),
        lambda: agent.remember("x", pinned=True),
        lambda: agent.editor.pin([own.id]),
        lambda: agent.eraser.purge([own.id]),
        agent.actions.undo,
    ):
        with pytest.raises(NotAllowedError):
            deed()


@pytest.mark.sqlite_only
def test_purge_leaves_no_byte_of_any_version(engine, home):
    engine.remember_many([f"filler number {number} about zebras" for number in range(400)])
    memory = saved(
        engine, "zanzibarq is the 绝密代号", title="titleword", tags=["tagword"], topic="topicword"
    )
    engine.editor.edit(memory.id, Edit(text="quixotrop replaces it", metadata={"k": "metaword"}))
    assert engine.context("remember that Quixotrop replaces it.", session="s").hits
    (home / "backups").mkdir()
    (home / "backups" / "schema-0-old.db").write_bytes(all_stored(home))
    with Engine.open() as still_open:
        assert still_open.recall("quixotrop")
        assert engine.eraser.purge([memory.id]).count == 1
        remains = all_stored(home).lower()
    for word in ("zanzibarq", "绝密", "quixotrop", "titleword", "tagword", "topicword", "metaword"):
        assert word.encode() not in remains
    assert memory.id not in {hit.memory.id for hit in engine.recall("quixotrop replaces it")}
    with pytest.raises(UndoError, match="final"):
        engine.actions.undo()


def test_purging_a_scope_takes_its_forgotten_memories_receipts_and_name(engine, home):
    engine.editor.forget([saved(engine, "forgottenword", "clientname").id])
    saved(engine, "liveword", "clientname")
    saved(engine, "kept", "other")
    engine.context("promptword", "clientname")
    assert engine.eraser.purge_scope("clientname").count == 2
    for word in (b"forgottenword", b"liveword", b"clientname", b"promptword"):
        assert word not in all_stored(home)
    assert saved(engine, "anew", "clientname").scope == "clientname"
    assert live_texts(engine) == ["anew", "kept"]


def test_a_paused_project_stays_paused_after_its_scope_is_purged(engine):
    saved(engine, "secret plan")
    engine.pauses.pause(scope=engine.scopes.find().name)
    engine.eraser.purge_scope(None)
    assert engine.context("plan").receipt.paused


def test_state_kept_up_step_by_step_equals_state_rebuilt_from_revisions(engine):
    rng, ids = random.Random(3), []
    words, scopes = ["red fox", "red fox.", "blue owl", "绿色 部署"], ["a", "b", "c"]
    deeds = [
        lambda: ids.append(saved(engine, rng.choice(words), rng.choice(scopes), tags=[rng.choice("xy")]).id),
        lambda: engine.editor.edit(rng.choice(ids), Edit(text=rng.choice(words))),
        lambda: engine.editor.move([rng.choice(ids)], scope=rng.choice(scopes)),
        lambda: engine.editor.forget([rng.choice(ids)]),
        lambda: engine.editor.restore([rng.choice(ids)]),
        lambda: engine.eraser.purge([rng.choice(ids)]),
        lambda: (engine.scopes.merge(*rng.sample(scopes, 2)), rng.random() < 0.9 and engine.actions.undo()),
        engine.actions.undo,
    ]

    def state(source):
        found = [
            {h.memory.id: round(h.why.bm25, 4) for h in source.recall("red owl 部署", s)} for s in scopes
        ]
        return found, [source.catalog.list(Selection(state=state), "text") for state in ("live", "forgotten")]

    deeds[0]()
    refused = 0
    for step in range(200):
        try:
            rng.choices(deeds, weights=[12, 4, 4, 3, 3, 1, 1, 4])[0]()
        except VmemError:
            refused += 1
        if step % 20 == 19:
            before = state(engine)
            engine.maintenance.rebuild()
            assert state(engine) == before
    assert refused < 100


def test_a_replacement_gains_the_triggers_of_every_note_that_it_replaces(engine):
    first = engine.remember("Deploy on Mondays", files=["deploy.sh"], importance=5).memory
    second = engine.remember("Deploy on Fridays", commands=["make ship"], topic="ops").memory
    new = engine.replacer.replace([first.id, second.id], Draft("Deploy daily", files=["ci.yml"])).memory
    assert (new.files, new.commands) == (("ci.yml", "deploy.sh"), ("make ship",))
    assert (new.topic, new.importance) == ("ops", 5)
