import re

import pytest
from rich.cells import cell_len

from vmem import Selection
from vmem.errors import InvalidInputError, NotFoundError
from vmem.servers.calls import Request
from vmem.servers.slash import HANDLERS, slash_commands
from vmem.text.terms import CJK


@pytest.fixture
def slash(service):
    def run(name, text=""):
        request = Request({"name": f"memory-{name}", "text": text}, None, "s")
        return service.call("command", request, for_person=True)["text"]

    return run


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_command_file_has_a_function_and_a_short_description_in_one_language(language, monkeypatch):
    monkeypatch.setenv("VMEM_UI_LANGUAGE", language)
    commands = slash_commands()
    assert commands.keys() == HANDLERS.keys()
    for command in commands.values():
        assert not re.search("[a-z]" if language == "zh" else f"[{CJK}]", command.description)
        assert cell_len(command.description) <= 30
        assert re.findall("^description.*", command.markdown, re.M) == [
            f'description: "{command.description}"'
        ]
        assert "$" not in command.markdown


def test_remember_saves_as_the_person_even_while_paused(slash, engine):
    engine.pauses.pause()
    slash("remember", "--global I like tabs")
    slash("remember", "--globally is not the flag")
    saved = {m.text: (m.scope == "global", m.created_by) for m in engine.catalog.list(Selection())}
    assert saved == {"I like tabs": (True, "person"), "--globally is not the flag": (False, "person")}
    with pytest.raises(InvalidInputError, match="Usage: /memory-remember"):
        slash("remember", "--global")


def test_recall_shows_stored_text_harmlessly(slash, engine):
    memory = engine.remember("Deploy \x1b[2J on Tuesdays").memory
    assert slash("recall", "deploy") == f"{memory.short_id}  Deploy ␛[2J on Tuesdays"
    assert slash("recall", "zebra") == "No memory matches that."


def test_forget_takes_only_an_id_or_a_whole_text(slash, engine):
    first, second = (saved.memory for saved in engine.remember_many(["Deploy on Tuesdays", "Use pnpm"]))
    assert first.short_id in slash("forget", "deploy")
    assert "Nothing was forgotten" in slash("forget", first.id[:4])
    with pytest.raises(NotFoundError):
        slash("forget", f"{first.short_id} {engine.remember('x', scope='other').memory.short_id}")
    assert engine.catalog.count(Selection(state="forgotten")) == 0
    slash("forget", "Deploy on Tuesdays.")
    slash("forget", second.short_id)
    assert engine.catalog.count(Selection(state="forgotten")) == 2


def test_a_text_that_is_in_both_scopes_is_not_forgotten_by_guess(slash, engine):
    for scope in (None, "global"):
        engine.remember("Use pnpm", scope)
    assert "Nothing was forgotten" in slash("forget", "Use pnpm")


def test_status_lists_pauses_and_resumes(slash, engine):
    engine.remember_many(f"note {n}" for n in range(21))
    assert "21 memories" in slash("status")
    assert slash("status", "list").endswith("/memory-status list 2")
    slash("status", "pause 2h")
    assert {(pause.level, pause.until is None) for pause in engine.pauses.all()} == {("scope", False)}
    slash("status", "pause session")
    assert "paused in session s" in slash("status")
    slash("status", "resume")
    assert engine.pauses.all() == []


def test_doctor_answers_when_the_database_cannot_open(slash, home):
    home.mkdir()
    (home / "vmem.db").write_bytes(b"not a database" * 100)
    assert "red: Database" in slash("status", "doctor")


def test_export_then_import_shows_the_plan_first_and_takes_any_path(slash, engine, tmp_path):
    engine.remember("Red fox")
    assert "1 memory" in slash("export", "../it's $(a) 备份.json")
    (tmp_path / "notes.md").write_text("Blue whale")
    assert "Nothing was changed" in slash("import", "'../notes.md'")
    assert "Imported 1 new" in slash("import", "../notes.md --yes")
    assert (tmp_path / "it's $(a) 备份.json").exists()


def test_documents_are_added_published_and_searched(slash, tmp_path):
    (tmp_path / "project" / "my guide.md").write_text("Otters hold hands.")
    assert "Staged 1 document" in slash("kb", "add my guide.md")
    slash("kb", "commit")
    assert "my guide.md:1  Otters" in slash("kb", "search otters")


def test_recall_gives_a_line_for_each_note_and_the_whole_of_one_by_its_id(slash, engine):
    memory = engine.remember("Deploys need a ticket.\n" + "They are slow. " * 40).memory
    line, hint = slash("recall", "deploys").splitlines()
    assert len(line) <= 80
    assert "/memory-recall ID" in hint
    assert memory.text in slash("recall", memory.short_id)


def test_last_shows_what_the_latest_turn_with_notes_was_sent(slash, call, engine):
    engine.remember("Never push without asking", kind="preference")
    engine.remember("Amounts are whole cents", files=["ledger.py"])
    assert "No notes" in slash("status", "last")
    call("context", session="s", prompt="thanks")
    assert "Never push" in slash("status", "last")
    call("context", session="s", prompt="thanks")
    call("action", session="s", files=["ledger.py"])
    call("context", session="s", prompt="thanks")
    call("context", session="another", prompt="thanks")
    shown = slash("status", "last")
    assert "read  ledger.py" in shown
    assert "whole cents" in shown
    assert "Never push" not in shown
