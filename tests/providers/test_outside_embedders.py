import json
import sys
import zlib

import numpy as np
import pytest

from tests.support.chat import Answer, MockServer, refusal
from tests.support.cli import vmem, vmem_json
from tests.support.embedders import WordEmbedder
from tests.support.store import texts
from vmem import Engine
from vmem.errors import ProviderError
from vmem.model.calibration import DEFAULT_MODEL
from vmem.providers.embedders import CommandEmbedder, OpenAiEmbedder


def vectors(inputs, dimensions=8, salt=""):
    return [
        np.random.default_rng(zlib.crc32((salt + text).encode())).normal(size=dimensions).tolist()
        for text in inputs
    ]


def serving(make=vectors):
    """It answers out of order, as the protocol allows."""
    return lambda body: Answer(
        {"data": [{"index": n, "embedding": v} for n, v in enumerate(make(body["input"]))][::-1]}
    )


def use(monkeypatch, **adapter):
    monkeypatch.delenv("VMEM_EMBEDDER", raising=False)
    return [f"embedder={json.dumps(adapter)}"]


def test_texts_are_batched_prefixed_and_put_in_order_after_a_retry():
    with MockServer(refusal(429, headers={"Retry-After": "0"}), serving()) as server:
        found = OpenAiEmbedder(server.url, "nomic-embed-text", batch_size=2).embed_passages(["a", "b", "c"])
    assert [len(request.body["input"]) for request in server.requests] == [2, 2, 1]
    expected = np.array(vectors([f"search_document: {text}" for text in "abc"]))
    assert np.allclose(found, expected / np.linalg.norm(expected, axis=1, keepdims=True), atol=1e-6)


def test_ollama_is_asked_on_its_own_endpoint_to_keep_the_model_loaded():
    with MockServer(lambda body: Answer({"embeddings": vectors(body["input"])})) as server:
        assert OpenAiEmbedder(server.url, "embeddinggemma:300m", keep_alive="2h").embed_query("a").shape == (
            8,
        )
    [request] = server.requests
    assert (request.path, request.body["keep_alive"]) == ("/api/embed", "2h")
    assert request.body["input"] == ["task: search result | query: a"]
    addresses = [OpenAiEmbedder(f"http://localhost:{port}/v1", "m")._source for port in (11434, 8080)]
    assert addresses == ["http://localhost:11434/api/embed", "http://localhost:8080/v1/embeddings"]


def test_an_over_long_text_is_split_and_does_not_fail_its_batch():
    def answer(body):
        too_long = max(map(len, body["input"])) > 300
        return refusal(400, "exceeds the available context size") if too_long else serving()(body)

    with MockServer(answer) as server:
        assert OpenAiEmbedder(server.url, "m").embed_passages(["short", "word " * 250]).shape == (2, 8)


@pytest.mark.parametrize(
    "answer",
    [
        serving(lambda inputs: vectors(inputs[1:])),
        serving(lambda inputs: [[1.0] * (2 + n) for n in range(len(inputs))]),
        serving(lambda inputs: [[0.0, 0.0] for _ in inputs]),
        serving(lambda inputs: [[float("nan"), 1.0] for _ in inputs]),
        Answer(b"<html>"),
        Answer(stall=True),
    ],
    ids=["count", "dimension", "zeros", "nan", "rubbish", "hang"],
)
def test_a_provider_that_answers_wrongly_stops_no_save_or_search(answer, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)
    with MockServer(answer) as server:
        overrides = use(monkeypatch, name="openai", options={"url": server.url, "model": "m", "timeout": 0.2})
        with Engine.open(overrides=overrides) as engine:
            engine.remember("Red fox")
            assert (texts(engine.recall("fox")), engine.embeddings.count_missing()) == (["Red fox"], 1)
            assert {check.name: check.status for check in engine.doctor.checks()}["Model"] == "red"


def test_one_text_that_the_model_refuses_holds_up_no_other(monkeypatch):
    with MockServer(lambda body: refusal(400) if "poison" in body["input"] else serving()(body)) as server:
        with Engine.open(
            overrides=use(monkeypatch, name="openai", options={"url": server.url, "model": "m"})
        ) as engine:
            engine.remember_many(["a", "poison", "b", "c"])
            assert engine.maintenance.run().without_vectors == 1


def test_a_command_embeds_and_its_failure_is_named():
    script = "import json, sys; print(json.dumps([[len(t), 1] for t in json.load(sys.stdin)]))"
    assert CommandEmbedder([sys.executable, "-c", script], "m").embed_passages(["a", "部署"]).shape == (2, 2)
    with pytest.raises(ProviderError, match="out of memory"):
        CommandEmbedder([sys.executable, "-c", "import sys; sys.exit('out of memory')"], "m").embed_query("a")


@pytest.mark.both_backends
def test_a_changed_model_is_noticed_even_at_one_dimension_and_vectors_never_mix(monkeypatch):
    monkeypatch.setattr("vmem.retrieval.embeddings._CATCH_UP_SECONDS", -1)
    with MockServer(serving()) as server:
        with Engine.open(
            overrides=use(monkeypatch, name="openai", options={"url": server.url, "model": "m"})
        ) as engine:
            engine.remember_many(["Red fox", "Blue whale"])
            for salt in ("second", "third"):
                before = engine.embeddings.model
                server.answers = [serving(lambda inputs, salt=salt: vectors(inputs, 12, salt))]
                [hit] = engine.recall("fox")
                assert (hit.why.cosine, engine.embeddings.former_model) == (None, before)
                assert any("vmem reembed" in check.mend for check in engine.doctor.checks())
                assert engine.embeddings.reembed().dropped == (before,)
                assert engine.recall("Red fox")[0].why.cosine == pytest.approx(1, abs=1e-3)


def test_reembedding_resumes_and_the_default_model_serves_until_the_switch(real_engine, monkeypatch):
    monkeypatch.setattr("vmem.retrieval.embeddings._CATCH_UP_SECONDS", -1)
    real_engine.remember_many(["Money is stored in cents", *(f"filler {n}" for n in range(70))])

    def interrupt(progress):
        raise KeyboardInterrupt

    with Engine.open(embedder=(embedder := WordEmbedder())) as engine:
        with pytest.raises(KeyboardInterrupt):
            engine.embeddings.reembed(interrupt)
        assert texts(engine.recall("价格如何保存", limit=1)) == ["Money is stored in cents"]
        assert engine.embeddings.reembed().dropped == (DEFAULT_MODEL,)
        assert sum(text.startswith("filler") for text in embedder.seen) == 70


def test_a_new_model_is_gated_by_keywords_until_it_has_numbers_of_its_own(monkeypatch):
    [override] = use(
        monkeypatch,
        name="callable",
        options={"function": "tests.support.embedders:by_words", "model": "words"},
    )
    assert "vmem calibrate" in vmem("doctor", "--override", override).out
    first = vmem_json("calibrate", "--override", override)
    assert (first["before"]["calibration"], first["after"]["false"] <= 10) == (None, True)
    assert vmem_json("calibrate", "--override", override)["before"] == first["after"]
