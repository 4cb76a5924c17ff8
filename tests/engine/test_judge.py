import pytest
from msgspec.structs import replace

from tests.support.chat import ScriptedChat
from tests.support.embedders import WordEmbedder
from vmem import Engine
from vmem.curation.detection import pair_conflict

pytestmark = pytest.mark.both_backends

SUBTLE = [
    "Catalogue prices shown to web shop buyers include tax",
    "Catalogue prices shown to web shop buyers are net",
]
PORTS = ["The public API port is 8080", "The public API port is 9090"]


@pytest.fixture
def engine(backend):
    with Engine.open(overrides=["learning.summarizer=llm"], embedder=WordEmbedder()) as opened:
        yield opened


def judge(engine, verdict):
    chat = ScriptedChat([{"n": 1, "verdict": verdict, "why": "One has tax\x1b and the other none."}])
    engine.view(engine.caller, chat=chat).maintenance.run()
    return sum("Pair 1:" in call.material for call in chat.calls)


def test_the_model_finds_what_wording_cannot_and_is_asked_once(engine):
    engine.remember_many(SUBTLE)
    assert engine.conflicts.count() == 0
    assert (judge(engine, "disagree"), judge(engine, "same")) == (1, 0)
    [conflict] = engine.conflicts.list()
    assert (conflict.kind, conflict.reason) == ("disagree", "One has tax␛ and the other none.")


@pytest.mark.parametrize(
    ("verdict", "kinds"), [("compatible", []), ("same", ["same"]), ("maybe", ["disagree"])]
)
def test_its_verdict_replaces_the_wordings_for_good(engine, verdict, kinds):
    engine.remember_many(PORTS)
    assert judge(engine, verdict) == 1
    engine.maintenance.rebuild()
    assert judge(engine, "disagree") == 0
    assert [conflict.kind for conflict in engine.conflicts.list()] == kinds


def test_what_a_person_decided_is_not_asked(engine):
    engine.conflicts.resolve(engine.remember_many(PORTS)[1].conflicts, "both")
    assert (judge(engine, "disagree"), engine.conflicts.count()) == (0, 0)


def test_an_earlier_versions_false_conflicts_are_retired_once_and_undoably(engine):
    backend = engine.injection.backend
    pairs = [[s.memory for s in engine.remember_many(each)] for each in (PORTS, ["Use pytest", "Use ruff"])]
    old = [replace(pair_conflict("disagree", "old rules", *pair), details={}) for pair in pairs]
    with backend.transaction():
        backend.conflicts.remove([conflict.id for conflict in old])
        backend.conflicts.add(old)
    engine.maintenance.run()
    assert [conflict.id for conflict in engine.conflicts.list()] == [old[0].id]
    engine.actions.undo(engine.actions.recent()[0].id)
    engine.maintenance.run()
    assert engine.conflicts.count() == 2
