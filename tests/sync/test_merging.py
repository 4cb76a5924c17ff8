import pytest

from tests.support.clock import shifted
from tests.support.embedders import WordEmbedder
from tests.support.store import bytes_under, live_texts, texts
from tests.support.sync import exported, send, state, take
from tests.support.transcripts import write_claude_transcript
from vmem import Draft, Edit, Engine
from vmem.errors import InvalidInputError
from vmem.model.plan import Review


@pytest.fixture
def pair(machine):
    """Two machines that hold one memory, and its id."""
    laptop, desktop = machine("laptop"), machine("desktop")
    memory_id = laptop.remember("Deploy on Tuesdays").memory.id
    send(laptop, desktop)
    return laptop, desktop, memory_id


@pytest.fixture
def diverged(pair):
    laptop, desktop, memory_id = pair
    laptop.editor.edit(memory_id, Edit(text="Ship from the laptop"))
    with shifted(minutes=1):
        desktop.editor.edit(memory_id, Edit(text="Release at the desk"))
    return pair


def test_an_edit_to_a_synced_memory_travels_and_an_unrelated_field_merges(pair):
    laptop, desktop, memory_id = pair
    laptop.editor.edit(memory_id, Edit(text="Deploy on Mondays"))
    desktop.editor.edit(memory_id, Edit(tags=["ops"]))
    assert send(laptop, desktop).counts["changed"] == 1
    memory = desktop.catalog.get(memory_id)
    assert (memory.text, memory.tags, desktop.conflicts.count()) == ("Deploy on Mondays", ("ops",), 0)


def test_both_orders_give_one_winner_and_the_loser_waits_through_later_edits(diverged):
    laptop, desktop, memory_id = diverged
    files = exported(laptop), exported(desktop)
    assert (take(desktop, files[0]).to_review, take(laptop, files[1]).to_review) == (1, 1)
    assert state(laptop) == state(desktop)
    assert texts(laptop.conflicts.list()[0].sides) == ["Release at the desk", "Ship from the laptop"]
    laptop.editor.edit(memory_id, Edit(text="Release at noon"))
    assert texts(laptop.conflicts.list()[0].sides) == ["Release at noon", "Ship from the laptop"]


@pytest.mark.parametrize(
    ("keep", "kept"),
    [
        ("left", ["Release at the desk"]),
        ("right", ["Ship from the laptop"]),
        ("both", ["Release at the desk", "Ship from the laptop"]),
    ],
)
def test_a_resolution_closes_it_everywhere_and_undo_reopens_it(diverged, keep, kept):
    laptop, desktop, _ = diverged
    send(laptop, desktop)
    desktop.conflicts.resolve([desktop.conflicts.list()[0].id], keep)
    send(desktop, laptop)
    assert (live_texts(laptop), laptop.conflicts.count()) == (kept, 0)
    desktop.actions.undo()
    send(desktop, laptop)
    assert (live_texts(laptop), laptop.conflicts.count()) == (["Release at the desk"], 1)


def test_differing_resolutions_conflict_again(diverged):
    laptop, desktop, _ = diverged
    send(laptop, desktop), send(desktop, laptop)
    [first] = laptop.conflicts.list()
    laptop.conflicts.resolve([first.id], "left")
    desktop.conflicts.resolve([first.id], "right")
    send(desktop, laptop)
    assert [conflict.id != first.id for conflict in laptop.conflicts.list()] == [True]


def test_a_pair_that_two_machines_decided_differently_is_asked_again(machine):
    laptop, desktop = machine("laptop"), machine("desktop")
    laptop.remember("The API port is 8080")
    [conflict_id] = laptop.remember("The API port is 9090").conflicts
    send(laptop, desktop)
    laptop.conflicts.resolve([conflict_id], "left")
    desktop.conflicts.resolve([conflict_id], "right")
    send(desktop, laptop)
    [again] = laptop.conflicts.list()
    laptop.conflicts.resolve([again.id], "left")
    send(laptop, desktop)
    assert (live_texts(desktop), desktop.conflicts.count()) == ([again.sides[0].text], 0)


def test_a_forget_beats_a_concurrent_edit_which_can_be_brought_back(pair):
    laptop, desktop, memory_id = pair
    laptop.editor.forget([memory_id])
    desktop.editor.edit(memory_id, Edit(text="Deploy on Fridays"))
    send(laptop, desktop)
    [conflict] = desktop.conflicts.list()
    assert (live_texts(desktop), [side.note for side in conflict.sides]) == ([], ["forgotten", "kept"])
    desktop.conflicts.resolve([conflict.id], "right")
    assert live_texts(desktop) == ["Deploy on Fridays"]


def test_the_manual_merger_applies_nothing_conflicting_until_it_is_decided(diverged, machine):
    laptop, desktop, _ = diverged
    desktop.remember("Zebras are striped")
    careful = machine("laptop", "sync.merger=manual")
    assert send(desktop, careful).held == 1
    assert live_texts(laptop) == ["Ship from the laptop", "Zebras are striped"]
    plan = careful.exchange.plan(exported(desktop))
    [import_conflict] = plan.items[0].conflicts
    assert (texts(import_conflict.conflict.sides), import_conflict.incoming_wins) == (
        ["Ship from the laptop", "Release at the desk"],
        True,
    )
    careful.exchange.apply(plan, Review({import_conflict.conflict.id: "left"}))
    send(laptop, desktop)
    assert (live_texts(desktop), desktop.conflicts.count()) == (live_texts(laptop), 0)
    assert "Ship from the laptop" in live_texts(desktop)


def test_the_same_text_on_two_machines_is_one_memory(machine):
    laptop, desktop = machine("laptop"), machine("desktop")
    laptop.remember("Use pnpm"), desktop.remember("Use pnpm.")
    assert not any(send(laptop, desktop).counts.values())
    assert len(live_texts(desktop)) == 1


def test_old_rows_travel_and_a_clock_years_ahead_never_beats_a_later_edit(pair):
    laptop, desktop, memory_id = pair
    with shifted(days=-365):
        laptop.remember("An old row")
    with shifted(days=3000):
        laptop.editor.edit(memory_id, Edit(text="From the future"))
    plan = desktop.exchange.plan(exported(laptop))
    assert "over a day ahead" in plan.warnings[0]
    desktop.exchange.apply(plan)
    desktop.editor.edit(memory_id, Edit(text="Seen and corrected"))
    send(desktop, laptop)
    assert live_texts(laptop) == ["An old row", "Seen and corrected"]
    assert (
        desktop.remember("now").memory.created_at.year < laptop.catalog.history(memory_id)[1].revision.at.year
    )


def test_what_was_forgotten_stays_gone_after_an_older_export_or_a_rescan_but_can_be_saved_again(
    machine, tmp_path
):
    laptop, desktop = machine("laptop"), machine("desktop")
    session = write_claude_transcript(tmp_path / "s.jsonl", [("user", "Always use pnpm, never npm.")])
    [memory] = laptop.inbox.approve(laptop.learner.capture(session).candidates).memories
    older = exported(laptop, "older.json")
    laptop.editor.forget([memory.id])
    take(laptop, older), send(laptop, desktop)
    desktop.learner.capture(session)
    assert (live_texts(laptop), live_texts(desktop), desktop.inbox.count()) == ([], [], 0)
    assert desktop.remember(memory.text).created


def test_a_purge_erases_everywhere_and_an_older_export_does_not_bring_it_back(pair):
    laptop, desktop, memory_id = pair
    desktop.editor.edit(memory_id, Edit(text="Deploy on Tuesdays at dawn"))
    older = exported(desktop, "older.json")
    laptop.eraser.purge([memory_id])
    assert send(laptop, desktop).counts["purged"] == 1
    desktop.actions.undo()
    for engine in (laptop, desktop):
        take(engine, older)
        assert b"Tuesdays" not in bytes_under(engine.config.paths.data) + exported(engine).read_bytes()


def test_a_memory_saved_into_a_scope_that_was_purged_elsewhere_stays_in_reach(pair):
    laptop, desktop, _ = pair
    laptop.eraser.purge_scope("shop")
    desktop.remember("Saved meanwhile")
    send(laptop, desktop), send(desktop, laptop)
    assert live_texts(laptop) == live_texts(desktop) == ["Saved meanwhile"]


def test_undoing_an_import_changes_no_other_machine_and_keeps_what_was_built_on(machine):
    laptop, desktop = machine("laptop"), machine("desktop")
    first, _ = laptop.remember_many(["Red fox", "Blue whale"])
    laptop.remember("Green frog", "pond")
    done = send(laptop, desktop)
    desktop.editor.pin([first.memory.id])
    assert desktop.actions.undo(done.action.id).kept == (first.memory.id,)
    assert (live_texts(desktop), texts(desktop.recall("whale frog", limit=5))) == (["Red fox"], ["Red fox"])
    assert [summary.scope.name for summary in desktop.scopes.summaries()] == ["global", "shop"]
    send(desktop, laptop)
    assert len(live_texts(laptop)) == 3
    assert send(laptop, desktop).counts["new"] == 2


def test_undoing_an_import_closes_its_conflicts_and_its_decisions(diverged):
    laptop, desktop, _ = diverged
    before = state(laptop)
    for decided in (False, True):
        plan = laptop.exchange.plan(exported(desktop))
        laptop.exchange.apply(
            plan, Review({plan.items[0].conflicts[0].conflict.id: "both"} if decided else {})
        )
        laptop.actions.undo()
        assert state(laptop) == before


def test_a_plan_changes_nothing_and_a_record_can_be_left_out(machine):
    laptop, desktop = machine("laptop"), machine("desktop")
    first, _ = laptop.remember_many(["Red fox", "Blue whale"])
    before, plan = desktop.sequence(), desktop.exchange.plan(exported(laptop))
    assert (plan.counts["new"], desktop.sequence()) == (2, before)
    desktop.exchange.apply(plan, Review(left_out=frozenset([first.memory.id])))
    assert live_texts(desktop) == ["Blue whale"]


def test_chosen_scopes_alone_are_exported_and_no_file_is_replaced_unasked(machine):
    laptop, desktop = machine("laptop"), machine("desktop")
    laptop.remember("Shared fact"), laptop.remember("Diary entry", "private")
    path = exported(laptop, "out.memdb", "shop")
    assert b"Diary" not in path.read_bytes()
    assert b"private" not in path.read_bytes()
    take(desktop, path)
    assert live_texts(desktop) == ["Shared fact"]
    with pytest.raises(InvalidInputError, match="already exists"):
        laptop.exchange.export(path)


@pytest.mark.parametrize(("model", "recomputed"), [("words", False), ("another", True)])
def test_vectors_are_kept_for_the_same_model_and_recomputed_for_another(machine, model, recomputed):
    laptop, desktop = machine("laptop"), machine("desktop", embedder=(embedder := WordEmbedder(model)))
    laptop.remember("Red fox")
    send(laptop, desktop, "out.memdb")
    assert (desktop.embeddings.count_missing(), "Red fox" in embedder.seen) == (0, recomputed)


@pytest.mark.both_backends
@pytest.mark.parametrize("name", ["out.memdb", "out.json"])
def test_export_then_import_is_lossless_on_either_backend(diverged, tmp_path, name):
    laptop, desktop, _ = diverged
    send(desktop, laptop)
    rich = Draft(
        "退款 `x` <!-- --> \x1b[2J",
        "Title",
        "fix",
        "a/b",
        ["t"],
        {"k": [1]},
        5,
        True,
        None,
        ["a.py"],
        cues=["c"],
    )
    laptop.editor.forget([laptop.remember_many([rich, "Gone"], "global")[1].memory.id])
    laptop.eraser.purge([laptop.remember("Erased").memory.id])
    (tmp_path / "guide.md").write_text("# Guide\n\nOtters hold hands.")
    laptop.library.add([tmp_path / "guide.md"]), laptop.library.commit()
    with Engine.open(embedder=WordEmbedder(), overrides=["scope=shop"]) as empty:
        send(laptop, empty, name)
        assert state(empty) == state(laptop)
        assert texts(empty.library.search("otters")) == ["Otters hold hands."]
        revisions = [
            sorted(exported(e, "again.json").read_text("utf-8").splitlines()[1:-2]) for e in (empty, laptop)
        ]
    assert {line.rstrip(",") for line in revisions[0]} == {line.rstrip(",") for line in revisions[1]}


def test_a_large_import_lets_others_write_between_its_batches_and_is_one_undo(machine, monkeypatch):
    monkeypatch.setattr("vmem.sync.importer._BATCH", 2)
    monkeypatch.setattr("vmem.sync.importer._MOST_AT_ONCE", 4)
    laptop, desktop, agent = machine("laptop"), machine("desktop"), machine("desktop")
    laptop.remember_many([f"note {number}" for number in range(6)])

    def save_meanwhile(progress):
        if progress.done == 4:
            with agent._backend.transaction(wait=0):
                agent.remember("Saved meanwhile", "global")

    done = desktop.exchange.apply(desktop.exchange.plan(exported(laptop)), on_progress=save_meanwhile)
    assert (done.action.count, len(live_texts(desktop))) == (6, 7)
    desktop.actions.undo(done.action.id)
    assert live_texts(desktop) == ["Saved meanwhile"]


@pytest.mark.parametrize(
    ("at_once", "then", "left"), [(9, None, 0), (4, None, 3), (4, "undo", 0), (4, "again", 6)]
)
def test_a_stopped_import_leaves_nothing_or_if_large_can_be_undone_or_finished(
    machine, monkeypatch, at_once, then, left
):
    monkeypatch.setattr("vmem.sync.importer._BATCH", 2)
    monkeypatch.setattr("vmem.sync.importer._MOST_AT_ONCE", at_once)
    laptop, desktop = machine("laptop"), machine("desktop")
    laptop.remember_many([f"note {number}" for number in range(6)])

    def interrupt(progress):
        if progress.done == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        desktop.exchange.apply(desktop.exchange.plan(exported(laptop)), on_progress=interrupt)
    if then:
        desktop.actions.undo() if then == "undo" else send(laptop, desktop)
    assert len(live_texts(desktop)) == left


def test_keeping_both_in_an_import_does_not_raise_the_pair_again(machine):
    laptop, desktop = machine("laptop"), machine("desktop")
    memory_id = laptop.remember("The API port is 7070").memory.id
    send(laptop, desktop)
    laptop.editor.edit(memory_id, Edit(text="The API port is 8080"))
    desktop.editor.edit(memory_id, Edit(text="The API port is 9090"))
    plan = laptop.exchange.plan(exported(desktop))
    laptop.exchange.apply(plan, Review({plan.items[0].conflicts[0].conflict.id: "both"}))
    send(laptop, desktop)
    for engine in (laptop, desktop):
        engine.maintenance.run()
        assert (len(live_texts(engine)), engine.conflicts.count()) == (2, 0)
