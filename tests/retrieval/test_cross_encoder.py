from tests.support.needs import unavailable
from tests.support.store import texts
from vmem import Engine

ANSWER = "Its population is about 3.7 million."


def test_it_prefers_an_answer_to_an_echo_and_leaves_chinese_as_it_was(caplog):
    with Engine.open() as plain, Engine.open(overrides=["retrieval.reranker=cross-encoder"]) as reranked:
        plain.remember_many(
            [f"Berlin is a city. {ANSWER}", "People live in many flats.", "柏林人口", "柏林的博物馆"]
        )
        question = "How many people live in Berlin?"
        first = texts(reranked.recall(question))[0]
        if "kept the raw-score order" in caplog.text:
            unavailable("the cross-encoder cannot be fetched")
        assert (ANSWER in first, ANSWER in texts(plain.recall(question))[0]) == (True, False)
        assert texts(reranked.recall("柏林人口")) == texts(plain.recall("柏林人口"))
