from datetime import timedelta

import pytest

from tests.support.clock import shifted
from tests.support.embedders import WordEmbedder
from tests.support.store import all_stored, live_texts, texts
from vmem import Draft, Edit, Engine, Selection
from vmem.errors import InvalidInputError

pytestmark = pytest.mark.both_backends

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def test_every_field_is_kept_across_a_restart(engine, tmp_path):
    fields = {"title": "钱", "kind": "decision", "topic": "billing/refunds", "importance": 5, "pinned": True}
    cited = str(tmp_path / "project" / "src" / "money.py")
    saved = engine.remember(
        "Cents", "shop", tags=["DB", "db", "钱"], metadata={"n": [1]}, files=[cited], **fields
    )
    with Engine.open() as later:
        memory = later.catalog.get(saved.memory.short_id)
    assert memory == saved.memory
    assert {name: getattr(memory, name) for name in fields} == fields
    assert (memory.tags, memory.metadata, memory.files) == (("db", "钱"), {"n": [1]}, ("src/money.py",))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Use pnpm", " Use  pnpm.\r\n"),
        ("café au lait", "cafe\u0301 au lait."),
        ("部署前先执行 make lint", "部署前先执行ｍａｋｅ lint。"),
    ],
)
def test_texts_equal_but_for_form_spacing_and_closing_punctuation_are_one_memory(engine, first, second):
    saved, again = engine.remember(first), engine.remember(second)
    assert (again.created, again.memory.id, again.memory.text) == (False, saved.memory.id, first)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("cp -r", "cp -R"),
        ("git add", "git add ."),
        ("10²", "102"),
        ("rm /tmp", "rm / tmp"),
        ("C", "C#"),
        ("!", "?"),
    ],
)
def test_small_differences_that_matter_keep_texts_apart(engine, first, second):
    assert [saved.created for saved in engine.remember_many([first, second])] == [True, True]


def test_saving_again_adds_details_and_takes_none_away(engine):
    engine.remember("Use pnpm", tags=["a"], topic="tools", metadata={"x": 1}, ttl=timedelta(days=1))
    memory = engine.remember("Use pnpm", tags=["b"], metadata={"y": 2}, pinned=True).memory
    assert (memory.tags, memory.topic, memory.metadata) == (("a", "b"), "tools", {"x": 1, "y": 2})
    assert memory.pinned
    assert engine.remember("Use pnpm", ttl=timedelta(hours=1)).memory.expires_at is None


def test_a_forgotten_text_can_be_saved_again(engine):
    engine.editor.forget([engine.remember("Use pnpm").memory.id])
    assert engine.remember("Use pnpm").created
    assert live_texts(engine) == ["Use pnpm"]


def test_an_expired_memory_is_hidden_without_a_revision_and_can_be_restored(engine):
    memory = engine.remember("Freeze until Friday", ttl=timedelta(days=1)).memory
    with shifted(days=2):
        assert engine.recall("freeze") == []
        assert texts(engine.catalog.list(Selection(state="expired"))) == [memory.text]
        assert len(engine.catalog.history(memory.id)) == 1
        engine.editor.restore([memory.id])
        assert texts(engine.recall("freeze")) == [memory.text]


def test_a_bulk_save_reports_each_text_and_is_embedded_when_it_returns(engine):
    saved = engine.remember_many([f"note {number % 600}" for number in range(700)])
    assert [item.created for item in saved] == [True] * 600 + [False] * 100
    assert saved[650].memory.id == saved[50].memory.id
    assert engine.embeddings.count_missing() == 0
    assert engine.actions.undo().action.count == 600
    assert live_texts(engine) == []


@pytest.mark.parametrize(
    ("draft", "cause"),
    [
        (Draft(" \n\0"), "empty"),
        (Draft("x" * 100_001), "100,000"),
        (Draft("<private>all</private>"), "private"),
        (Draft("a", kind="rumour"), "preference"),
        (Draft("a", importance=6), "1 to 5"),
        (Draft("a", ttl=timedelta(0)), "more than zero"),
        (Draft("a", metadata={"a": object()}), "JSON"),
        (Draft("a", files=["/elsewhere/a.py"]), "outside the project"),
    ],
)
def test_bad_input_names_its_cause_and_saves_none_of_the_batch(engine, draft, cause):
    with pytest.raises(InvalidInputError, match=f"text 2.*{cause}"):
        engine.remember_many(["fine", draft])
    assert live_texts(engine) == []


def test_nul_and_lone_surrogates_are_cleaned(engine):
    memory = engine.remember("a\0b \ud800 c", "s\0\udc00", tags=["t\0"], metadata={"k\0": "\ud800"}).memory
    assert (memory.text, memory.scope, memory.tags) == ("ab \ufffd c", "s\ufffd", ("t",))
    assert texts(engine.recall("a\0b\ud800", "s\0\udc00")) == [memory.text]


def test_a_secret_reaches_neither_the_disk_nor_the_model(home):
    embedder = WordEmbedder()
    with Engine.open(embedder=embedder, overrides=["log_level=debug"]) as engine:
        details = {"title": TOKEN, "topic": TOKEN, "tags": [TOKEN], "files": [TOKEN]}
        saved = engine.remember(
            f"export GH={TOKEN}", TOKEN, metadata={"a": [TOKEN], "password": "hunter2"}, **details
        )
        engine.editor.edit(saved.memory.id, Edit(text=f"now {TOKEN} <private>my diary</private>"))
        engine.recall(TOKEN, TOKEN)
        engine.context(f"use {TOKEN}", TOKEN, session="s")
        written = all_stored(home).lower() + " ".join(embedder.seen).lower().encode()
    assert saved.redacted
    for secret in (TOKEN[4:].lower(), "hunter2", "my diary"):
        assert secret.encode() not in written


def test_code_that_only_names_a_secret_survives(engine):
    text = 'key = os.environ["API_KEY"] since 9fceb02d0ae598e95dc970b74767f19372d61af8'
    assert engine.remember(text).memory.text == text
