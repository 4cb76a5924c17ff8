import json
from pathlib import Path

import pytest

from tests.support.chat import ScriptedChat
from vmem import Draft, Edit, Engine
from vmem.injection.trigger_writer import FileDigest
from vmem.text.terms import count_tokens

GUESS = {"files": ["api/*.py", "nowhere/**", "bad/[", 7], "commands": ["make docs", ""], "errors": "no list"}


def answering(triggers):
    def reply(call):
        notes = [json.loads(line) for line in call.material.partition("Notes:\n")[2].splitlines()]
        return [{"n": note["n"], **triggers} for note in notes] or [{"n": 1, "verdict": "compatible"}]

    return ScriptedChat(reply)


@pytest.fixture
def engine():
    for path in map(Path, ("api/routes.py", "web/app.ts", "web/forms/login.ts")):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    with Engine.open(overrides=["learning.summarizer=llm"]) as opened:
        yield opened


def maintain(engine, chat):
    return engine.view(engine.caller, chat=chat).maintenance.run()


def test_each_text_is_given_checked_triggers_once_and_undoably(engine):
    note, chat = engine.remember("Regenerate the docs afterwards").memory, answering(GUESS)
    maintain(engine, chat)
    given = engine.catalog.get(note.id)
    assert (given.files, given.commands, given.errors) == (("api/*.py",), ("make docs",), ())
    assert (given.triggers_by, given.approved_by, given.dated_at) == (
        "model",
        note.approved_by,
        note.dated_at,
    )
    assert "routes.py" in chat.calls[0].material and str(Path.cwd()) not in chat.calls[0].material
    engine.actions.undo(engine.actions.recent()[0].id)
    maintain(engine, chat)
    assert (len(chat.calls), engine.catalog.get(note.id).files) == (1, ())
    engine.editor.edit(note.id, Edit(text="Regenerate the client afterwards"))
    maintain(engine, chat)
    assert engine.catalog.get(note.id).files == ("api/*.py",)


def test_stronger_triggers_and_standing_rules_are_left_and_a_folder_is_only_narrowed(engine):
    nested = Draft("Forms validate on blur", files=["web/**"], source="web/AGENTS.md", triggers_by="file")
    drafts = [Draft("Mine", files=["web/app.ts"]), Draft("Be brief", kind="preference"), nested]
    ids = [saved.memory.id for saved in engine.remember_many(drafts)]
    maintain(engine, answering({"files": ["api/*.py", "web/forms/**"]}))
    assert [engine.catalog.get(id_).files for id_ in ids] == [("web/app.ts",), (), ("web/forms/**",)]


def test_the_model_chooses_between_the_start_and_a_prompt(engine):
    engine.remember("Filler " * 700, files=["web/**"])
    engine.remember("OrderState is in order_state.py", source="AGENTS.md")
    maintain(engine, answering({"start": True, "files": ["api/*.py"]}))
    later = engine.remember("Lint and test before a commit").memory
    maintain(engine, answering({"cues": ["cut a release"]}))
    assert [hit.memory.text for hit in engine.injection.start().hits] == ["OrderState is in order_state.py"]
    assert engine.context("cut a release").hits[-1].memory.id == later.id
    assert engine.embeddings.count_missing() == 0


def test_a_rambling_model_loses_no_work(engine):
    note = engine.remember("Regenerate the docs afterwards").memory
    assert maintain(engine, ScriptedChat("Let me think about that.")).failures
    maintain(engine, answering(GUESS))
    assert engine.catalog.get(note.id).files == ("api/*.py",)


def test_a_model_that_was_not_agreed_to_is_not_asked():
    with Engine.open() as engine:
        engine.remember("Regenerate the docs afterwards")
        maintain(engine, chat := answering(GUESS))
    assert chat.calls == []


def test_a_large_checkout_is_described_within_its_share_with_the_files_that_matter(engine):
    files = [f"pkg{n % 40}/part{n}.py" for n in range(5000)] + ["pkg7/refund_ledger.py"]
    digest = FileDigest(files).for_notes([engine.remember("Refunds use the ledger").memory], 1000)
    assert "refund_ledger.py" in digest and "pkg39/" in digest and count_tokens(digest) < 1200
