from datetime import timedelta

import pytest

from tests.support.cli import refusal, vmem, vmem_json
from tests.support.clock import shifted
from tests.support.store import live_texts, texts
from tests.support.sync import send
from vmem import Caller, Edit, Engine, Filters, Selection
from vmem.curation.guards import confirmed_commands
from vmem.errors import InvalidInputError, NotAllowedError, NotFoundError, UndoError
from vmem.model.history import states
from vmem.model.memory import memory_from
from vmem.model.revision import fold

AGENT = Caller("agent", "mcp")


def saved(engine, text, scope=None, **fields):
    return engine.remember(text, scope, **fields).memory


def test_editing_a_forgotten_memory_can_restore_it_in_one_action(engine):
    memory = saved(engine, "one")
    engine.editor.forget([memory.id])
    with pytest.raises(InvalidInputError, match="Restore it"):
        engine.editor.edit(memory.id, Edit(text="two"))
    engine.editor.edit(memory.id, Edit(text="two"), restore=True)
    assert live_texts(engine) == ["two"]
    engine.actions.undo()
    assert texts(engine.catalog.list(Selection(state="forgotten"))) == ["one"]


def test_a_bulk_edit_keeps_each_memorys_own_items_and_is_one_action(engine):
    ids = [saved(engine, "one", tags=["a", "old"], files=["x.py"]).id, saved(engine, "two", tags=["b"]).id]
    add = {"tags": ["New"], "files": ["api/**"], "commands": ["make"]}
    changed = engine.editor.edit_many(ids, Edit(kind="fix"), add=add, remove={"tags": ["old"]})
    assert [(m.kind, m.tags, m.files, m.commands) for m in changed.memories] == [
        ("fix", ("a", "new"), ("x.py", "api/**"), ("make",)),
        ("fix", ("b", "new"), ("api/**",), ("make",)),
    ]
    assert engine.actions.undo().action.summary == "edited 2 memories"
    assert [m.tags for m in engine.catalog.get_many(ids)] == [("a", "old"), ("b",)]


def test_a_bulk_edit_that_one_memory_cannot_take_changes_none(engine):
    ids = [saved(engine, "one", commands=["git push"]).id]
    ids.append(saved(engine, "two", commands=["git push"], guard=True).id)
    for change, cause in (
        ({"remove": {"commands": ["git push"]}}, "guard needs"),
        ({"add": {"colours": ["red"]}}, "not a list"),
        ({"edit": Edit(text="same")}, "one memory at a time"),
    ):
        with pytest.raises(InvalidInputError, match=cause):
            engine.editor.edit_many(ids, **change)
    assert [m.commands for m in engine.catalog.get_many(ids)] == [("git push",)] * 2


def test_renaming_a_topic_takes_those_below_it_in_that_scope_alone(engine):
    topics = ("billing", "billing/refunds", "billing-old")
    ids = [saved(engine, topic, "shop", topic=topic).id for topic in topics]
    ids.append(saved(engine, "other", "blog", topic="billing").id)
    engine.editor.forget(ids[1:2])
    engine.editor.rename_topic("shop", "billing", "money/in")
    renamed = [memory.topic for memory in engine.catalog.get_many(ids)]
    assert renamed == ["money/in", "money/in/refunds", "billing-old", "billing"]
    with pytest.raises(NotFoundError):
        engine.editor.rename_topic("shop", "", "all")


@pytest.mark.both_backends
def test_memories_are_filtered_and_counted_by_source(engine):
    for text, source in (
        ("a", "AGENTS.md"),
        ("b", "api/AGENTS.md"),
        ("c", "api/AGENTS.md"),
        ("d", "api2/x.md"),
    ):
        saved(engine, text, source=source)
    engine.editor.edit(saved(engine, "e").id, Edit(text="a"))
    engine.editor.forget([saved(engine, "f", source="gone.md").id])

    def found(source):
        return sorted(texts(engine.catalog.list(Selection(filters=Filters(source=source)))))

    assert (found("./AGENTS.md"), found("api/")) == (["a"], ["b", "c"])
    assert engine.catalog.sources(Selection()) == {"api/AGENTS.md": 2, "AGENTS.md": 1, "api2/x.md": 1}


def test_merging_keeps_the_wider_scope_and_every_field(engine):
    narrow = saved(engine, "Use pnpm here", files=["a.json"], commands=["npm"], guard=True, tags=["x"])
    wide = saved(engine, "Use pnpm", "global", errors=["ENOENT"], cues=["setup"], topic="tools", importance=5)
    with engine._backend.transaction():
        kept, changes = engine.editor.merging([narrow, wide], "Always use pnpm")
        engine._journal.write(engine._journal.new_action("merged", "memory", 1), changes)
    [merged] = engine.catalog.list(Selection())
    assert (merged.id, merged.scope, merged.topic, merged.importance) == (kept.id, "global", "tools", 5)
    assert (merged.files, merged.errors, merged.cues, merged.tags) == (
        ("a.json",),
        ("ENOENT",),
        ("setup",),
        ("x",),
    )
    assert confirmed_commands(engine._backend, merged) == ["npm"]


def test_an_agents_change_to_a_rule_waits_in_the_inbox(engine):
    rule, agent = saved(engine, "Never push", kind="preference"), engine.view(AGENT)
    for changed in (agent.editor.edit(rule.id, Edit(text="Push at will")), agent.editor.forget([rule.id])):
        assert (changed.action, len(changed.proposed)) == (None, 1)
    agent.remember("Never push", files=["nowhere/**"], ttl=timedelta(seconds=1))
    assert engine.catalog.get(rule.id) == rule
    engine.editor.forget([rule.id])
    with pytest.raises(NotAllowedError):
        agent.editor.restore([rule.id])


def test_an_agent_cannot_change_a_rule_through_a_duplicate_of_it(engine):
    saved(engine, "Never push", kind="preference")
    agent = engine.view(AGENT)
    own = saved(agent, "Something else", title="Obsolete", files=["nowhere/**"])
    agent.editor.edit(own.id, Edit(text="Never push"))
    [shown] = engine.catalog.list(Selection())
    assert (shown.title, shown.files, shown.protected) == ("", (), True)


def test_rank_follows_the_last_writer_until_a_person_approves(engine):
    agent, me = engine.view(AGENT), (engine._journal.author,)
    memory = saved(agent, "Use tabs")
    assert memory.approved_by == ()
    with pytest.raises(NotAllowedError):
        agent.editor.approve([memory.id])
    assert engine.editor.approve([memory.id]).memories[0].approved_by == me
    assert engine.editor.approve([memory.id]).action is None
    assert engine.editor.edit(memory.id, Edit(title="Style")).memories[0].approved_by == me
    assert agent.editor.edit(memory.id, Edit(text="Use spaces")).proposed
    other = engine.view(Caller("system"))
    assert other.editor.edit(memory.id, Edit(text="Use spaces")).memories[0].approved_by == ()
    engine.actions.undo(by="system")
    assert engine.catalog.get(memory.id).approved_by == me


def test_history_gives_what_folding_each_prefix_gives(engine):
    memory = saved(engine, "zero", title="first")
    for number in range(12):
        editor = engine.view(Caller("system")).editor if number % 3 else engine.editor
        editor.edit(memory.id, Edit(text=f"text {number % 4}", tags=[str(number % 2)]))
        if number % 5 == 1:
            engine.actions.undo(by="system" if number % 3 else "person")
    record = engine._journal.records([memory.id])[memory.id]
    prefixes = (fold(record.revisions[: end + 1]) for end in range(len(record.revisions)))
    assert [memory_from(r, "", "") for r in states(record)] == [memory_from(r, "", "") for r in prefixes]


def test_undo_lifts_a_pause_and_brings_back_one_that_was_lifted(engine):
    saved(engine, "stays")
    engine.pauses.pause(["capture"])
    engine.pauses.pause(duration=timedelta(hours=1))
    engine.pauses.resume()
    seen = []
    for _ in range(3):
        engine.actions.undo()
        seen.append(sorted((pause.activity, bool(pause.until)) for pause in engine.pauses.all()))
    assert seen == [[("capture", True), ("injection", True)], [("capture", False)], []]
    engine.pauses.pause(duration=timedelta(hours=1))
    with shifted(hours=2), pytest.raises(UndoError, match="no longer in effect"):
        engine.actions.undo()
    assert live_texts(engine) == ["stays"]


def test_the_command_line_sets_and_clears_triggers_guards_and_sources():
    memory_id = vmem_json("remember", "Ask before pushing")["id"]

    def edited(*options):
        [memory] = vmem_json("edit", memory_id, *options)["memories"]
        return [memory[name] for name in ("commands", "errors", "guard", "source")]

    assert "guard needs" in refusal("edit", memory_id, "--guard")
    options = ("--command", "git push", "--error", "rejected", "--guard", "--source", "AGENTS.md")
    assert edited(*options) == [["git push"], ["rejected"], True, "AGENTS.md"]
    assert "The guard is on" in vmem("edit", memory_id, "--guard").out
    assert "empty command" in refusal("edit", memory_id, "--command", "", "--command", "make")
    assert edited("--add-command", "gh pr", "--remove-error", "rejected")[:2] == [["git push", "gh pr"], []]
    assert edited("--command", "", "--no-guard", "--source", "") == [[], [], False, ""]


def test_in_an_agents_shell_the_command_line_says_that_a_change_waits(monkeypatch):
    memory_id = vmem_json("remember", "Never push", "--kind", "preference")["id"]
    monkeypatch.setenv("CLAUDECODE", "1")
    assert "waits in their Inbox" in vmem("forget", memory_id).out
    assert len(vmem_json("edit", memory_id, "--text", "Push")["proposed"]) == 1


@pytest.mark.parametrize("other", ["guess", "forget", "edit"])
def test_the_models_triggers_yield_to_a_concurrent_change_without_a_conflict(other, tmp_path):
    def guess(engine, pattern):
        system, note = engine._journal.as_system(), engine.catalog.get(memory.id)
        system.write(None, engine.editor.changes(note, {"files": [pattern], "triggers_by": "model"}))

    with Engine.open(tmp_path / "one") as one, Engine.open(tmp_path / "two") as two:
        memory = saved(one, "Amounts are cents", "global")
        send(one, two)
        {
            "guess": lambda: guess(one, "api/**"),
            "forget": lambda: one.editor.forget([memory.id]),
            "edit": lambda: one.editor.edit(memory.id, Edit(files=["money.py"])),
        }[other]()
        guess(two, "**/*.py")
        send(one, two), send(two, one)
        merged = one.catalog.get(memory.id)
        assert (merged, one.conflicts.list(), two.conflicts.list()) == (two.catalog.get(memory.id), [], [])
        assert ((merged.files, merged.triggers_by) == (("money.py",), "")) == (other == "edit")
