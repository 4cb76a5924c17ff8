import sys
import threading
from datetime import timedelta

import pytest

from tests.support.clock import shifted
from tests.support.embedders import WordEmbedder
from tests.support.store import texts
from vmem import Edit, Engine, Filters, Selection
from vmem.model.clock import now

pytestmark = pytest.mark.both_backends


@pytest.fixture
def keywords_only():
    with Engine.open() as engine:
        yield engine


@pytest.mark.parametrize("query", ["部署", "lint", "make-lint", "署"])
def test_chinese_words_and_latin_words_touching_them_are_found_without_a_model(keywords_only, query):
    keywords_only.remember_many(["生产环境部署前先执行make-lint", "别的内容"])
    assert texts(keywords_only.recall(query)) == ["生产环境部署前先执行make-lint"]


def test_no_query_is_syntax_and_stored_identifiers_are_found(keywords_only):
    stored = ['a"b', "C++", "pre-commit", "std::vec", "@scope/pkg", "NOT", "getUserById", "=>"]
    keywords_only.remember_many([*stored, "C is older"])
    for query in stored:
        assert keywords_only.recall(query)[0].memory.text == query
    assert texts(keywords_only.recall("user")) == ["getUserById"]
    for query in ("", " ", '"', "*", "NEAR(", "%", "'; DROP TABLE x; --"):
        assert keywords_only.recall(query) == []


def test_a_question_matches_without_being_the_same_phrase(keywords_only):
    keywords_only.remember_many(["migrations run before deploy", "tabs, not spaces"])
    [hit] = keywords_only.recall("when do we deploy the migration?")
    assert (hit.why.keyword_rank, set(hit.why.words)) == (1, {"deploy", "migration"})
    assert str(hit.why).startswith("keyword 1st")


def test_filters_apply_before_the_limit(engine):
    engine.remember_many([f"cache cache note {number}" for number in range(120)])
    with shifted(days=10):
        wanted = engine.remember(
            "a far longer line on the cache", kind="fix", topic="web/cdn", tags=["a_b", "c"]
        )
    engine.remember("cache decoy", topic="website", tags=["axb", "c"])
    for filters in (
        Filters(topic="web/"),
        Filters(tags=("A_B", "c")),
        Filters(kinds=("fix", "summary")),
        Filters(since=now() + timedelta(days=9), topic="web"),
        Filters(containing="FAR LONGER"),
    ):
        assert texts(engine.recall("cache", limit=3, filters=filters)) == [wanted.memory.text]
    assert engine.recall("cache", filters=Filters(until=now() - timedelta(days=1))) == []


@pytest.mark.parametrize(
    ("override", "keyword", "meaning"),
    [("retriever=hybrid", True, True), ("retriever=bm25", True, False), ("retriever=vector", False, True)],
)
@pytest.mark.parametrize("reranker", ["raw-score", "identity"])
def test_each_retriever_and_reranker_finds_the_memory_and_says_how(override, keyword, meaning, reranker):
    overrides = [f"retrieval.{override}", f"retrieval.reranker={reranker}"]
    with Engine.open(embedder=WordEmbedder(), overrides=overrides) as engine:
        engine.remember_many(["red fox", "red owl", "blue whale"])
        best = engine.recall("red fox")[0]
    assert (best.memory.text, bool(best.why.words), best.why.cosine is not None) == (
        "red fox",
        keyword,
        meaning,
    )


@pytest.mark.parametrize("mode", ["exponential", "hybrid"])
def test_decay_reorders_but_neither_hides_nor_gates(engine, mode):
    with shifted(days=-400):
        engine.remember("release checklist steps")
    engine.remember_many(["release checklist steps and owners", *(f"fresh filler {n}" for n in range(30))])
    query = "release checklist steps"
    with Engine.open(embedder=WordEmbedder(), overrides=[f"retrieval.decay={mode}"]) as decaying:
        assert texts(decaying.recall(query, limit=2)) == texts(engine.recall(query, limit=2))[::-1]
        assert texts(decaying.recall(query, limit=1)) == [query]
        assert query in texts(decaying.context(query).hits)


def test_importance_breaks_ties_and_an_unhelpful_mark_ranks_lower_reversibly(keywords_only):
    vital = keywords_only.remember("alpha one", importance=5).memory
    keywords_only.remember("alpha two")
    assert keywords_only.recall("alpha")[0].memory.id == vital.id
    keywords_only.editor.mark_unhelpful([vital.id])
    assert keywords_only.recall("alpha")[1].memory.id == vital.id
    keywords_only.actions.undo()
    assert keywords_only.recall("alpha")[0].memory.id == vital.id


def test_a_warm_engine_follows_another_processes_changes():
    options = {"embedder": WordEmbedder(), "overrides": ["retrieval.retriever=vector"]}
    with Engine.open(**options) as reader, Engine.open(**options) as writer:
        first = writer.remember("red fox").memory
        assert texts(reader.recall("fox")) == ["red fox"]
        many = writer.remember_many([f"owl {number}" for number in range(200)])
        writer.editor.edit(first.id, Edit(text="grey wolf"))
        assert reader.recall("grey wolf")[0].why.cosine > 0.99
        writer.editor.move([item.memory.id for item in many[1:]], scope="elsewhere")
        writer.eraser.purge([first.id])
        assert texts(reader.recall("wolf")) == ["owl 0"]


def test_search_as_you_type_completes_the_last_word_and_shows_no_strangers(engine):
    engine.remember_many(["migrations run first", "tabs, not spaces", "部署说明", "内部文档"])
    for typed, expected in (
        ("migr", "migrations run first"),
        ("migratio", "migrations run first"),
        ("部署", "部署说明"),
    ):
        assert texts(engine.searcher.as_you_type(typed, Selection())) == [expected]


def test_without_the_model_saving_and_keywords_work_and_vectors_follow():
    embedder = WordEmbedder(installed=False)
    embedder.failure = "The hub cannot be reached."
    with Engine.open(embedder=embedder) as engine:
        engine.remember("red fox")
        assert engine.recall("fox")[0].why.cosine is None
        assert any("hub cannot be reached" in check.mend for check in engine.doctor.checks())
        embedder.failure = None
        assert engine.maintenance.run().embedded == 1
        assert engine.recall("fox")[0].why.cosine > 0.5
        assert [check.name for check in engine.doctor.checks() if check.status != "green"] == ["Calibration"]


def test_a_runtime_that_cannot_be_imported_stops_neither_saving_nor_keywords(real_model, monkeypatch):
    monkeypatch.delenv("VMEM_EMBEDDER")
    with monkeypatch.context() as broken, Engine.open() as engine:
        broken.setitem(sys.modules, "ctranslate2", None)
        engine.remember("Money is stored in integer cents")
        assert engine.recall("cents")[0].why.cosine is None
        assert "red" in {check.status for check in engine.doctor.checks()}
    with Engine.open(embedder=real_model) as engine:
        assert engine.recall("how are prices kept?")[0].why.cosine > 0.5


def test_an_idle_process_fills_in_what_others_saved_without_the_model(engine, keywords_only):
    keywords_only.remember("red fox")
    stop = threading.Event()
    engine.maintenance.run_until_stopped(stop, lambda progress: stop.set())
    assert engine.embeddings.count_missing() == 0


def test_vectors_of_different_models_are_never_mixed(engine):
    engine.remember("red fox")
    with Engine.open(embedder=WordEmbedder("other", dimensions=12)) as other:
        assert other.embeddings.count_missing() == 1
        assert other.recall("red fox")[0].why.cosine > 0.99
    assert engine.recall("red fox")[0].why.cosine > 0.99


def test_meaning_is_found_across_languages_and_at_the_end_of_a_long_memory(real_engine):
    opening = " ".join(
        f"Step {number}: open the dashboard and review the weekly sales chart." for number in range(150)
    )
    long = f"{opening}\n\nThe office cat must be fed twice a day."
    real_engine.remember_many(
        [long, "Money is stored in integer cents", "Logs rotate weekly", "Dogs bark at night"]
    )
    assert real_engine.recall("金额是怎么存储的？")[0].memory.text == "Money is stored in integer cents"
    assert real_engine.recall("how often does the kitten get food?")[0].memory.text == long


def test_kept_posting_lists_follow_another_processs_writes(engine, monkeypatch):
    monkeypatch.setattr("vmem.backends.sql.keywords._WORTH_KEEPING", 1)
    first, second = (saved.memory.id for saved in engine.remember_many(["red fox", "red hen"]))
    with Engine.open() as reader:
        assert sorted(texts(reader.recall("red"))) == ["red fox", "red hen"]
        engine.editor.forget([first]), engine.editor.move([second], scope="farm"), engine.remember("red ant")
        assert texts(reader.recall("red")) == ["red ant"]


def test_a_title_is_embedded_as_the_lead_in_of_its_text():
    with Engine.open(embedder=(embedder := WordEmbedder())) as engine:
        engine.remember("Warn for six months first", title="Deprecation")
    assert "Deprecation: Warn for six months first" in embedder.seen
