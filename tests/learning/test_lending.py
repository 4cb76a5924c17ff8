from datetime import timedelta

import pytest
from filelock import FileLock, Timeout

from tests.support.chat import ScriptedChat
from tests.support.transcripts import claude_rows, write_claude_transcript, write_lines
from vmem import Caller, Engine
from vmem.chat.budget import MAX_TRIES, GivenUpError
from vmem.chat.replies import final_json, refusal
from vmem.errors import InvalidInputError, NotAllowedError, ProviderError
from vmem.model.clock import as_of, now
from vmem.model.transcript import Account


def lend(engine, host, *replies):
    engine.consents.record(host, True)
    engine.chat_models.attach(host, model := ScriptedChat(*replies))
    return model


@pytest.fixture
def used(engine, tmp_path):
    """The id of a project that is used in Claude Code."""
    engine.learner.capture(write_claude_transcript(tmp_path / "s1.jsonl", [("user", "hello there")]))
    return engine.scopes.find().id


def chat_checks(engine):
    return [(check.status, check.detail) for check in engine.doctor.checks() if check.name == "Chat"]


def test_a_host_in_use_is_offered_until_the_person_answers(engine, used):
    [offer] = engine.chat_models.offers()
    assert (offer.host, offer.answer) == ("claude-code", None)
    assert "200,000" in offer.costs
    engine.chat_models.attach("claude-code", ScriptedChat("[]"))
    assert engine.chat_models.for_notes("triggers", used) is None
    engine.consents.record("claude-code", False)
    assert (engine.chat_models.offers(), engine.chat_models.for_notes("triggers", used)) == ([], None)


def test_only_a_person_can_agree_and_only_for_a_host_that_lends(engine):
    with pytest.raises(NotAllowedError):
        engine.view(Caller("agent")).consents.record("codex", True)
    with pytest.raises(InvalidInputError, match="cursor cannot lend"):
        engine.consents.record("cursor", True)
    assert engine.consents.granted() == []


def test_a_lent_model_reads_only_its_own_hosts_sessions_and_projects(engine, used):
    elsewhere = engine.remember("The till closes at six", "shop").memory.scope_id
    lend(engine, "opencode", "[]")
    models = engine.chat_models
    assert [models.for_notes("triggers", scope) for scope in (used, elsewhere, "global")] == [None] * 3
    assert (models.reader_of(Account("claude-code")), models.reader_of(Account("opencode"))) == (
        None,
        "opencode",
    )
    lend(engine, "claude-code", "[]")
    assert [bool(models.for_notes("judging", s)) for s in (used, elsewhere, "global")] == [True, False, True]


@pytest.mark.parametrize(("summarizer", "agreed"), [("rules", False), ("llm", True)])
def test_a_configured_model_does_more_only_once_the_summarizer_is_llm(summarizer, agreed):
    with Engine.open(overrides=[f"learning.summarizer={summarizer}"]) as engine:
        models = engine.view(engine.caller, chat=ScriptedChat("[]")).chat_models
        assert (
            bool(models.for_notes("triggers", "global")) is bool(models.reader_of(Account("codex"))) is agreed
        )


def test_a_withdrawal_stops_the_very_next_call(engine, used):
    model = lend(engine, "claude-code", "[]")
    chat = engine.chat_models.for_notes("triggers", used)
    engine.view(engine.caller).consents.record("claude-code", False)
    with pytest.raises(ProviderError, match="no longer lends"):
        chat.complete("a", "b", 10)
    assert (model.calls, engine.chat.usage().tokens_today) == ([], 0)


def test_a_lent_call_holds_a_lock_that_other_processes_wait_for(engine, used, home):
    def meanwhile(_):
        with pytest.raises(Timeout), FileLock(home / "lent-model.lock", timeout=0):
            pass
        return "[1]"

    lend(engine, "claude-code", meanwhile)
    assert engine.chat_models.for_notes("triggers", used).ask("a", "b", 10, final_json) == [1]


def test_a_rambling_model_is_rested_given_up_on_and_shown_in_health(engine, used):
    model = lend(engine, "claude-code", "Well, it depends.")
    for day in range(MAX_TRIES + 2):
        with as_of(now() + timedelta(days=day)):
            with pytest.raises(ProviderError if day < MAX_TRIES else GivenUpError):
                engine.chat_models.for_notes("triggers", used).ask("a", "b", 10, final_json)
            assert (engine.chat_models.for_notes("triggers", used) is None) is (day < MAX_TRIES)
    assert len(model.calls) == MAX_TRIES
    assert any(status == "yellow" and "JSON" in detail for status, detail in chat_checks(engine))
    model.replies = ["[]"]
    assert engine.chat_models.for_notes("triggers", used, force=True).ask("a", "b", 10, final_json) == []
    assert {status for status, _ in chat_checks(engine)} == {"green"}
    assert any("Claude Code" in detail and "triggers" in detail for _, detail in chat_checks(engine))


@pytest.mark.parametrize(
    ("said", "minutes"),
    [
        ("Rate limit reached. Try again in 90 minutes.", 90),
        ("You've hit your session limit · resets {hour}", 120),
        ("You've hit your usage limit. Try again at {time}.", 180),
        ("Not logged in · Please run /login", 1),
    ],
)
def test_a_refusal_uses_no_tries_or_tokens_and_waits_for_the_reset(said, minutes, engine, tmp_path):
    start = now().astimezone().replace(minute=0, second=0)
    reset = start + timedelta(minutes=minutes)
    with as_of(start):
        model = lend(
            engine, "claude-code", refusal(said.format(hour=f"{reset:%I%p}", time=f"{reset:%I:%M %p}"))
        )
        path = write_claude_transcript(tmp_path / "s1.jsonl", [("user", "hello there")])
        engine.learner.enqueue(path, None, engine.config.folder)
        engine.learner.drain(lambda: False, force=True)
    with as_of(reset - timedelta(seconds=10)):
        engine.learner.drain(lambda: False)
        assert (len(model.calls), engine.chat.usage().tokens_today) == (1, 0)
    for day in range(1, 8):
        with as_of(reset + timedelta(days=day)):
            engine.learner.drain(lambda: False)
    assert len(model.calls) == 8


@pytest.mark.parametrize("routes", [["bedrock"], ["customEndpoint"], ["customEndpoint", "anthropic"]])
def test_a_session_that_went_elsewhere_is_read_by_the_rules_and_its_notes_stay(routes, engine, tmp_path):
    model = lend(engine, "claude-code", "[]")
    rows = [{"type": "api-request-route", "provider": route, "credential": "login"} for route in routes]
    engine.learner.capture(
        write_lines(tmp_path / "s1.jsonl", [*rows, *claude_rows([("user", "Never use npm.")])])
    )
    assert (model.calls, engine.inbox.count()) == ([], 1)
    assert engine.chat_models.for_notes("triggers", engine.scopes.find().id) is None
    assert any(status == "yellow" and "not given" in detail for status, detail in chat_checks(engine))


def test_doctor_names_a_lender_whose_program_is_missing(engine, monkeypatch):
    monkeypatch.setenv("PATH", "")
    engine.consents.record("codex", True)
    assert any(status == "yellow" and "desktop app" in detail for status, detail in chat_checks(engine))


@pytest.mark.parametrize(("profile", "named"), [("", "its default model"), ("arn:mine", "haiku")])
def test_on_bedrock_haiku_is_asked_for_only_where_the_user_has_named_it(profile, named, engine, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_USE_BEDROCK", "1")
    monkeypatch.setenv("ANTHROPIC_DEFAULT_HAIKU_MODEL", profile)
    assert f"Claude Code: {named}," in (terms := engine.consents.offer("claude-code").terms)
    assert "your account at bedrock" in terms
