import pytest

from tests.support.chat import ScriptedChat
from tests.support.cli import refusal, vmem, vmem_json
from tests.support.store import all_stored, live_texts, texts
from vmem import Caller, Draft, Edit, Engine

pytestmark = pytest.mark.both_backends

OLD, NEW = "The API port is 8080", "The API port is 9090"


@pytest.fixture
def conflict(engine):
    engine.remember(OLD, tags=["net"], pinned=True)
    [conflict_id] = engine.remember(NEW).conflicts
    return engine.conflicts.get(conflict_id)


def test_a_correction_opens_a_disagreement_and_both_stay(engine, conflict):
    assert (conflict.kind, texts(conflict.sides), live_texts(engine)) == ("disagree", [NEW, OLD], [OLD, NEW])
    assert "8080" in conflict.reason


def test_an_agent_never_gets_one_side_without_the_other_dated_and_newer_first(engine, conflict):
    block = engine.context("something unrelated")
    assert texts(block.hits) == [NEW, OLD]
    assert block.text.count("disagrees with") == 2
    assert texts(engine.view(Caller("agent", "mcp")).recall("8080", limit=1)) == [NEW, OLD]
    [hit] = engine.recall("8080", limit=1)
    assert hit.disputed_by == (conflict.sides[0].memory_id,)


def test_a_session_that_has_one_side_hears_of_the_other(engine):
    engine.remember(OLD)
    assert engine.context("API port", session="s").hits
    engine.remember(NEW)
    assert texts(engine.context("thanks", session="s").hits) == [NEW]


def test_disagreements_with_notes_sent_earlier_wait_until_the_prompt_has_its_matches(engine):
    def save_ports(port):
        services = (
            "card billing",
            "site search",
            "bulk mailer",
            "edge gateway",
            "sales report",
            "photo upload",
        )
        return [engine.remember(f"The {name} port is {port}").memory.text for name in services]

    def sent(prompt):
        return texts(engine.injection.deliver(prompt, session="s", max_tokens=140).hits)

    save_ports(8080)
    engine.context("hello", session="s")
    newer = save_ports(9090)
    match = engine.remember("Refunds need an idempotency key").memory.text
    first = sent("do refunds need an idempotency key?")
    assert match in first
    assert not set(first) >= set(newer)
    assert sorted(first + sent("thanks") + sent("thanks")) == sorted([match, *newer])


@pytest.mark.parametrize(
    ("choice", "left"),
    [
        ({"keep": "left"}, [NEW]),
        ({"keep": "right"}, [OLD]),
        ({"keep": "both"}, [OLD, NEW]),
        ({"text": "See .env"}, ["See .env"]),
    ],
)
def test_each_resolution_sticks_and_can_be_undone(engine, conflict, choice, left):
    engine.conflicts.resolve([conflict.short_id], **choice)
    engine.maintenance.rebuild()
    assert (live_texts(engine), engine.conflicts.count()) == (left, 0)
    assert "pinned" in [hit.tier for hit in engine.context("x").hits]
    engine.actions.undo()
    assert (live_texts(engine), [c.id for c in engine.conflicts.list()]) == ([OLD, NEW], [conflict.id])
    engine.conflicts.resolve([conflict.id], "both")
    assert engine.conflicts.count() == 0


def test_forgetting_moving_or_rewriting_a_side_closes_it_and_a_purge_leaves_nothing(engine, conflict, home):
    memory_id = conflict.sides[0].memory_id
    for change in (
        lambda: engine.editor.forget([memory_id]),
        lambda: engine.editor.move([memory_id], scope="elsewhere"),
        lambda: engine.editor.edit(memory_id, Edit(text="Unrelated now")),
    ):
        change()
        assert engine.conflicts.count() == 0
        engine.actions.undo()
        assert engine.conflicts.count() == 1
    engine.eraser.purge([memory_id])
    assert (engine.conflicts.count(), b" 9090" in all_stored(home)) == (0, False)


def test_nothing_merges_or_retires_by_similarity_and_a_translation_is_no_disagreement(real_engine):
    cases = [
        ("billing uses Redis", "billing uses Kafka", None),
        ("Always run migrations before deploying", "Never run migrations before deploying", True),
        ("生产环境允许直接推送 main 分支", "生产环境禁止直接推送 main 分支", True),
        ("The staging database listens on 5544", "The production database listens on 5432", False),
        ("Never push to the main branch directly", "禁止直接推送 main 分支", False),
    ]
    for number, (first, second, disagree) in enumerate(cases):
        _, saved = real_engine.remember_many([first, second], str(number))
        assert len(live_texts(real_engine, str(number))) == 2
        assert disagree in (None, bool(saved.conflicts))


def test_a_chat_model_advises_once(engine, conflict):
    chat = ScriptedChat({"advice": "Check which port the server uses."})
    for _ in range(2):
        engine.view(engine.caller, chat=chat).maintenance.run()
    assert (len(chat.calls), engine.conflicts.get(conflict.id).advice) == (
        1,
        "Check which port the server uses.",
    )


def test_the_commands_find_and_settle_a_disagreement_without_a_model():
    vmem_json("remember", OLD)
    assert "disagree" in vmem("remember", NEW).out
    [found] = vmem_json("conflicts", "list", "--all-scopes")
    assert [side["text"] for side in found["sides"]] == [NEW, OLD]
    assert "which to --keep" in refusal("conflicts", "resolve", found["id"])
    vmem_json("conflicts", "resolve", found["id"], "--keep", "left")
    with Engine.open() as engine:
        assert live_texts(engine) == [NEW]


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ("api/**", "web/**", 0),
        ("*.py", "**/*.{ts,tsx}", 0),
        ("api/**", "api/v2/**", 1),
        ("api/**", "*.py", 1),
    ],
)
def test_rule_files_for_different_files_do_not_disagree(engine, first, second, count):
    for length, glob in ((80, first), (120, second)):
        engine.saver.save([Draft(f"The line length is {length}", files=[glob], triggers_by="file")], None)
    assert engine.conflicts.count() == count
