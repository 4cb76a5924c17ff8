import json

import pytest

from tests.support.chat import ScriptedChat
from vmem import Engine
from vmem.errors import ProviderError
from vmem.model.query import Evidence, Hit
from vmem.retrieval.llm_reranker import LlmReranker


@pytest.fixture
def hits(engine):
    cosines = {"d": 0.5, "b": 0.7, "a": 0.9, "c": 0.7}
    return [Hit(engine.remember(text).memory, 0, Evidence(cosine)) for text, cosine in cosines.items()]


def order(chat, hits):
    ranked = LlmReranker(chat, top=3).rerank("which?", hits)
    return "".join(hit.memory.text for hit in sorted(ranked, key=lambda hit: (-hit.score, hit.memory.text)))


@pytest.mark.parametrize(("reply", "expected"), [([1, 3, 2], "acbd"), (["3", 3], "cabd"), ([], "abcd")])
def test_the_model_reorders_the_top_and_loses_nothing(hits, reply, expected):
    chat = ScriptedChat(reply)
    assert order(chat, hits) == expected
    assert json.loads(chat.calls[0].material) == {"query": "which?", "notes": {"1": "a", "2": "b", "3": "c"}}


@pytest.mark.parametrize(
    "reply", [ProviderError("down"), KeyError("bug"), "No idea", [3, 0], [[1]], {"1": 2}]
)
def test_any_failure_keeps_the_raw_score_order_with_a_warning(hits, reply, caplog):
    assert order(ScriptedChat(reply), hits) == "abcd"
    assert "kept the raw-score order" in caplog.text


def test_a_single_hit_costs_no_call(hits):
    chat = ScriptedChat([])
    assert (order(chat, hits[:1]), order(chat, []), chat.calls) == ("d", "", [])


@pytest.mark.parametrize("top", [1, 51, "ten"])
def test_top_is_bounded(top):
    with pytest.raises(ValueError, match="top must"):
        LlmReranker(ScriptedChat([]), top)


def test_an_engine_uses_it_for_recall_and_not_under_a_deadline(engine):
    engine.remember_many(["red fox", "red hen"])
    chat = ScriptedChat([2, 1])
    with Engine.open(overrides=["retrieval.reranker=llm"]) as opened:
        view = opened.view(opened.caller, chat=chat)
        view.injection.deliver("red fox", timeout=5)
        assert chat.calls == []
        assert view.recall("red fox")[0].memory.text == "red hen"
