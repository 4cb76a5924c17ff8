"""Floors on retrieval, from the invented data in the repository, and a test for each ranking rule."""

from importlib.resources import files
from pathlib import Path
from statistics import mean

import pytest

from benchmarks import datasets
from vmem import Draft, Engine
from vmem.model.query import Evidence, Hit
from vmem.retrieval.gate import is_small_talk
from vmem.retrieval.rerankers import RawScoreReranker

SETS = [datasets.OWN_DATA / "clinic-injection.json", Path(str(files("vmem.retrieval") / "sample.json"))]


def test_search_and_the_gate_keep_their_quality(real_model):
    first, within_ten, delivered, false = [], [], [], []
    with Engine.open(embedder=real_model, overrides=["injection.start_tokens=0"]) as engine:
        for path in SETS:
            task = datasets.injection(path)
            saved = engine.remember_many(task.memories.values(), path.stem)
            labels = {each.memory.id: label for each, label in zip(saved, task.memories, strict=True)}
            for prompt, relevant in task.queries:
                given = {labels[hit.memory.id] for hit in engine.injection.preview(prompt, path.stem).hits}
                if relevant:
                    found = [labels[hit.memory.id] in relevant for hit in engine.recall(prompt, path.stem)]
                    first.append(found[0])
                    within_ten.append(any(found))
                    delivered.append(bool(given & relevant))
                else:
                    false.append(bool(given))
    figures = [round(mean(each), 2) for each in (first, within_ten, delivered, false)]
    assert figures[0] >= 0.45 and figures[1] >= 0.8 and figures[2] >= 0.33 and figures[3] <= 0.16, figures


def test_only_whole_pleasantries_are_small_talk():
    assert all(map(is_small_talk, ("OK, thanks a lot. Go on!", "好的，继续吧", "try it again please", "?")))
    assert not any(map(is_small_talk, ("Why does Next not work?", "is the mistake in Go?", "下一行不对")))


def order(engine, *notes):
    """Rerank notes that are given as a text, a cosine and a BM25 score."""
    hits = [Hit(engine.remember(text).memory, 0, Evidence(cosine, bm25=bm25)) for text, cosine, bm25 in notes]
    return [
        hit.memory.text for hit in sorted(RawScoreReranker().rerank("", hits), key=lambda hit: -hit.score)
    ]


def test_keywords_outweigh_a_slightly_better_cosine(engine):
    assert order(engine, ("near", 0.72, 0), ("word", 0.70, 9))[0] == "word"


def test_a_very_short_text_loses_a_close_race(engine):
    assert order(engine, ("ok", 0.71, 0), ("word " * 50 + "x", 0.70, 0), ("far", 0.5, 0))[1] == "ok"


def test_a_note_without_its_vector_competes_from_the_middle(engine):
    assert order(engine, ("aa", 0.8, 0), ("bb", 0.7, 0), ("cc", 0.6, 0), ("dd", None, 1))[1] == "dd"


@pytest.mark.parametrize("important", [0, 1])
def test_importance_breaks_a_tie_and_a_demotion_outweighs_it(engine, important):
    drafts = [
        Draft(f"refund ledger {word}", importance=5 if n == important else 3)
        for n, word in enumerate(("aaa", "bbb"))
    ]
    favoured = engine.remember_many(drafts)[important].memory
    assert engine.recall("refund ledger")[0].memory.id == favoured.id
    engine.editor.mark_unhelpful([favoured.id])
    assert engine.recall("refund ledger")[1].memory.id == favoured.id
