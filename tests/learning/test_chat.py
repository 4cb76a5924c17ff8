import subprocess
import sys
from contextlib import closing, suppress
from datetime import timedelta

import pytest

from tests.support.chat import ScriptedChat
from vmem.backends.sqlite.backend import SqliteBackend
from vmem.chat.budget import BudgetedChat, BudgetSpentError, ChatUsage
from vmem.errors import ProviderError, UnbilledError
from vmem.model.clock import now


@pytest.fixture
def backend(tmp_path):
    with closing(SqliteBackend(tmp_path)) as opened:
        yield opened


def test_without_a_provider_it_says_how_to_set_one(backend):
    chat = BudgetedChat(None, backend, 1000)
    with pytest.raises(ProviderError, match='set "chat"'):
        chat.complete("a", "b", 10)
    assert not chat.available
    assert chat.usage() == ChatUsage(0, 0, 1000, None)


def test_a_call_is_counted_at_what_it_took(backend):
    chat = BudgetedChat(ScriptedChat("Hello"), backend, 1000)
    reply = chat.complete("Be brief.", "Hi", 500)
    usage = chat.usage()
    assert (usage.tokens_today, usage.calls_today) == (reply.tokens, 1)
    assert now() - usage.last_success < timedelta(minutes=1)


def test_the_cap_holds_over_many_calls(backend):
    provider = ScriptedChat("word " * 80)
    chat = BudgetedChat(provider, backend, 10_000)
    for _ in range(500):
        with suppress(BudgetSpentError):
            chat.complete("Summarize.", "tool output " * 100, 100)
    assert 9000 < chat.usage().tokens_today <= 10_000
    assert chat.usage().calls_today == len(provider.calls)


def test_another_process_cannot_spend_what_a_running_call_reserved(backend, tmp_path):
    code = """
import pathlib, sys
from vmem.backends.sqlite.backend import SqliteBackend
from vmem.chat.budget import BudgetedChat
BudgetedChat(object(), SqliteBackend(pathlib.Path(sys.argv[1])), 1000).complete("a", "b", 600)
"""

    def meanwhile(_):
        command = [sys.executable, "-c", code, tmp_path]
        return subprocess.run(command, capture_output=True, text=True, check=False).stderr

    reply = BudgetedChat(ScriptedChat(meanwhile), backend, 1000).complete("a", "b", 600)
    assert "BudgetSpentError" in reply.text
    assert "learning.daily_tokens" in reply.text


@pytest.mark.parametrize(
    ("error", "counted"), [(UnbilledError("down"), False), (ProviderError("slow"), True)]
)
def test_a_failure_is_counted_unless_the_model_never_ran(backend, error, counted):
    chat = BudgetedChat(ScriptedChat(error), backend, 1000)
    with pytest.raises(ProviderError, match=str(error)):
        chat.complete("a", "b", 500)
    assert (chat.usage().tokens_today > 500) if counted else (chat.usage().tokens_today == 0)
    assert chat.usage().last_success is None


def test_a_new_day_has_a_new_budget(backend, monkeypatch):
    chat = BudgetedChat(ScriptedChat("word " * 500), backend, 1000)
    chat.complete("a", "b", 700)
    with pytest.raises(BudgetSpentError, match="tomorrow"):
        chat.complete("a", "b", 700)
    monkeypatch.setattr("vmem.chat.budget.now", lambda: now() + timedelta(hours=25))
    chat.complete("a", "b", 700)
    assert chat.usage().calls_today == 1


def test_secrets_and_private_spans_are_not_sent(backend):
    provider = ScriptedChat("ok")
    BudgetedChat(provider, backend, 1000).complete("<private>plum</private> Go.", "DB_PASSWORD=hunter2x9", 10)
    assert "plum" not in str(provider.calls)
    assert "hunter2x9" not in str(provider.calls)
