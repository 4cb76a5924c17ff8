import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from vmem.config.paths import INSIDE_SUMMARIZER
from vmem.errors import ProviderError, UnbilledError
from vmem.providers.chat import CommandChat


def run(code, *arguments, material="你好", **options):
    command = [sys.executable, "-X", "utf8", "-c", f"import os, sys, time\n{code}", *arguments]
    return CommandChat(command, **options).complete("Be brief.", material, 50)


def test_the_prompt_goes_to_standard_input():
    reply = run("print(sys.stdin.read())")
    assert reply.text.split() == ["Be", "brief.", "你好"]
    assert reply.tokens >= 10


def test_no_shell_reads_the_arguments():
    assert run("print(sys.argv[1])", "$HOME; *").text == "$HOME; *"


def test_only_the_child_is_marked_as_the_summarizer():
    assert run(f"print(os.environ['{INSIDE_SUMMARIZER}'])").text == "1"
    assert INSIDE_SUMMARIZER not in os.environ


def test_the_command_is_not_run_from_inside_itself(monkeypatch):
    monkeypatch.setenv(INSIDE_SUMMARIZER, "1")
    with pytest.raises(UnbilledError, match="inside itself"):
        run("print(1)")


def test_it_runs_outside_the_project_in_a_folder_that_is_removed():
    assert not Path(run("print(os.getcwd())").text).exists()


def test_a_command_that_ignores_a_long_prompt_still_answers():
    assert run("print('[]')", material="x" * 500_000).text == "[]"


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("pass", "printed nothing"),
        ("print('[]'); sys.exit('Not logged in')", r"status 1 \(Not logged in\)"),
        ("sys.exit('DB_PASSWORD=hunter2x9')", r"DB_PASSWORD=\[redacted"),
        ("print('x' * 3_000_000, flush=True); time.sleep(60)", "printed over"),
    ],
)
def test_a_failure_names_its_cause(code, cause):
    with pytest.raises(ProviderError, match=cause):
        run(code)


def test_a_timeout_ends_the_child_and_what_it_started(tmp_path):
    code = """
import subprocess
helper = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)'])
open(sys.argv[1], 'w').write(f'{os.getpid()} {helper.pid}')
time.sleep(60)
"""
    with pytest.raises(ProviderError, match="did not finish in 2 s"):
        run(code, str(tmp_path / "ids"), timeout=2)
    child, helper = map(int, (tmp_path / "ids").read_text().split())
    assert not psutil.pid_exists(child)
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(helper)
        psutil.wait_procs([process], timeout=1)
        assert process.status() == psutil.STATUS_ZOMBIE


def test_a_missing_program_costs_nothing(tmp_path):
    with pytest.raises(UnbilledError, match="not found"):
        CommandChat([str(tmp_path / "absent")]).complete("a", "b", 1)


@pytest.mark.parametrize("command", ["claude -p", [], ["llm", 3]])
def test_the_command_is_a_list_of_words(command):
    with pytest.raises(ValueError, match="list of words"):
        CommandChat(command)
