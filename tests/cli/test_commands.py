import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest

from tests.support.cli import refusal, vmem, vmem_json
from vmem import Engine
from vmem.cli.app import build_app
from vmem.config.adapters import installed_adapters
from vmem.model.clock import as_of, now

HOSTILE = "[/bold] \x1b[2J\x9b31m \u202eevil $(echo x) %s {0} 部署"


def remembered(text, *options):
    return vmem_json("remember", text, *options)["id"]


def listed(*options):
    return [memory["text"] for memory in vmem_json("list", *options)]


def test_the_life_of_a_memory():
    saved = vmem_json(
        "remember", "Use pnpm", "--scope", "shop", "--tag", "js", "--meta", "by=team", "--ttl", "2w"
    )
    assert (saved["created"], saved["conflicts"], saved["metadata"]) == (True, [], {"by": "team"})
    short = saved["id"][:8]
    assert vmem_json("remember", "Use pnpm.", "--scope", "shop")["created"] is False
    [hit] = vmem_json("--scope", "shop", "recall", "pnpm", "--tag", "js", "--since", "1d")
    assert (hit["id"], hit["scope"], hit["score"] > 0) == (saved["id"], "shop", True)
    for command in (["edit", short, "--text", "Use yarn"], ["pin", short], ["move", short, "--to", "global"]):
        assert vmem_json(*command)["changed"] == 1
    block = vmem_json("context", "anything", "--session", "s")
    assert [(note["id"], note["tier"]) for note in block["memories"]] == [(saved["id"], "pinned")]
    assert vmem_json("context", "anything", "--session", "s")["text"] == ""
    vmem_json("forget", short)
    assert (listed("--all-scopes"), listed("--forgotten")) == ([], ["Use yarn"])
    vmem_json("undo")
    vmem_json("revert", short, vmem_json("history", short)[0]["version"])
    assert vmem_json("show", short)[0]["text"] == "Use pnpm"
    assert "--yes" in refusal("purge", short)
    assert vmem_json("purge", short, "--yes")["count"] == 1
    assert "No memory has the id" in refusal("show", short)


def test_stored_text_is_never_obeyed_by_the_terminal_and_json_gives_it_back_exactly():
    memory_id = remembered(HOSTILE, "--scope", HOSTILE, "--topic", HOSTILE, "--tag", HOSTILE, "--pin")
    commands = [
        ["list"],
        ["recall", "evil", "--why"],
        ["context", HOSTILE],
        ["receipts"],
        ["show", memory_id],
    ]
    for command in [*commands, ["history", memory_id], ["scope", "list"], ["scope"], ["stats"], ["pause"]]:
        for form in ([], ["--json"]):
            outcome = vmem(*command, "--scope", HOSTILE, *form)
            assert outcome.status == 0, outcome.err
            assert not set(outcome.out) & set("\x1b\x9b\u202e")
            assert form or "[/bold]" in outcome.out
    assert listed("--all-scopes") == [HOSTILE]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_standard_input_reads_the_same_however_it_was_saved(encoding):
    assert (
        vmem_json("remember", "-", stdin="先迁移\r\n再部署\r\n".encode(encoding))["text"] == "先迁移\n再部署"
    )


def test_text_may_start_with_a_hyphen_but_a_mistyped_option_is_wrong_usage():
    assert vmem_json("remember", "-r is not -R")["text"] == "-r is not -R"
    for arguments in (["remember", "--jsno"], ["remember"], ["nonsense"], ["remember", "x", "--kind", "odd"]):
        assert vmem(*arguments).status == 2
    assert listed() == ["-r is not -R"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["remember", ""], "empty"),
        (["remember", "x" * 100_001], "100,000"),
        (["remember", "x", "--ttl", "soon"], "not a duration"),
        (["remember", "x", "--scope", " "], "cannot be empty"),
        (["recall", "x", "--limit", "0"], "limit"),
        (["list", "--since", "yesterday-ish"], "not a date"),
        (["forget", "abcdef12"], "No memory has the id"),
        (["undo"], "nothing to undo"),
        (["scope", "purge", "absent", "--yes"], "absent"),
        (["list", "--override", "profil=x"], 'Did you mean "profile"'),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_input_gets_one_message_that_names_the_cause(arguments, cause):
    assert cause in refusal(*arguments)


def test_an_edit_in_the_editor_is_saved_or_handed_back_if_the_memory_moved_on(tmp_path, monkeypatch):
    memory_id = remembered("one")
    script = tmp_path / "editor.py"
    monkeypatch.setenv("EDITOR", f"{shlex.quote(sys.executable)} {shlex.quote(str(script))}")
    script.write_text("import sys; open(sys.argv[1], 'a').write('two')")
    assert vmem_json("edit", memory_id)["memories"][0]["text"] == "one\ntwo"
    meanwhile = f"from vmem import *; Engine.open().editor.edit({memory_id!r}, Edit(text='theirs'))"
    script.write_text(f"import sys; open(sys.argv[1], 'w').write('my long rewrite')\n{meanwhile}")
    assert "my long rewrite" in refusal("edit", memory_id)
    assert listed() == ["theirs"]


def test_pause_and_resume():
    remembered("always", "--pin")
    assert [pause["activity"] for pause in vmem_json("pause", "--here", "--injection", "--for", "1h")] == [
        "injection"
    ]
    assert vmem("context", "x").out == ""
    assert vmem_json("resume")["paused"]
    assert not vmem_json("resume", "--here")["paused"]
    assert "always" in vmem("context", "x").out


def test_scopes_are_listed_renamed_merged_and_purged():
    remembered("one", "--scope", "a")
    remembered("two", "--scope", "b")
    vmem_json("scope", "rename", "a", "c")
    vmem_json("scope", "merge", "b", "c")
    assert [(scope["name"], scope["memories"]) for scope in vmem_json("scope", "list")] == [
        ("global", 0),
        ("c", 2),
    ]
    assert "2 memories" in refusal("scope", "purge", "c")
    vmem_json("scope", "purge", "c", "--yes")
    assert vmem_json("stats")["memories"] == 0


def test_config_names_sources_and_init_never_overwrites(home):
    assert vmem_json("config")["values"]["embedder.name"] == {"value": "none", "source": "VMEM_EMBEDDER"}
    path = Path(vmem_json("config", "init")["path"])
    assert vmem("doctor").status == 0
    path.write_text('{"profil": 1}')
    vmem_json("config", "init")
    outcome = vmem("doctor", "--json")
    [check] = json.loads(outcome.out)
    assert (outcome.status, check["status"], '"profile"' in check["mend"]) == (1, "red", True)


def test_the_real_process_speaks_utf8_in_any_locale_and_imports_no_ui_for_a_prompt():
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    text = "Đăng nhập 部署 ✓"

    def run(*arguments, **options):
        command = [sys.executable, "-X", "importtime", "-m", "vmem", *arguments]
        return subprocess.run(command, env=environment, capture_output=True, check=True, **options)

    run("remember", "-", "--pin", input=text.encode())
    done = run("context", "hello")
    assert text in done.stdout.decode()
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "vmem.engine" in imported
    assert not imported & {"textual", "mcp", "httpx", "huggingface_hub"}


def test_every_command_has_help_and_is_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs" / "commands.md").read_text(encoding="utf-8")
    for name in (name for name in build_app() if not name.startswith("-")):
        assert "Example: vmem" in vmem(name, "--help").out, name
        assert f"`{name}" in manual


@pytest.mark.skipif(not shutil.which("bash"), reason="bash is not installed")
@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("reme", "remember"),
        ("install ''", " ".join(installed_adapters("host"))),
        *((f"{command} lap", "laptop.memdb") for command in ("import", "export", "diff", "sync", "kb add")),
    ],
)
def test_bash_completes_commands_hosts_and_files(typed, offered):
    Path("laptop.memdb").touch()
    ask = f'COMP_WORDS=(vmem {typed}); COMP_CWORD={len(typed.split())}; _vmem; echo "${{COMPREPLY[@]}}"'
    done = subprocess.run(
        ["bash"], input=f"{vmem('completion', 'bash').out}\n{ask}", text=True, capture_output=True
    )
    assert done.stdout == f"{offered}\n"


def test_the_zsh_script_defines_the_function_that_its_usual_file_name_calls():
    assert vmem("completion", "zsh").out.startswith("#compdef vmem\n\n_vmem() {")


def test_a_query_needs_no_quotes():
    wanted = remembered("Refunds go through the ledger")
    remembered("Refunds take a week")
    assert vmem_json("recall", "refunds", "ledger")[0]["id"] == wanted
    assert vmem_json("recall", "zebra", "ledger", "--limit", "1")[0]["id"] == wanted
    assert vmem("recall", "refunds", "--wyh").status == 2
    for command in (["sessions", "search"], ["kb", "search"], ["context"]):
        assert vmem(*command, "two", "words").status == 0


def test_show_lists_guessed_triggers():
    memory_id = remembered("Run `make docs` after changing a flag")
    assert "guessed    make docs" in vmem("show", memory_id).out
    assert vmem_json("show", memory_id)[0]["guessed"] == ["make docs"]


def test_help_puts_the_daily_commands_first():
    listed = re.findall(r"^│ ([a-z-]+) ", vmem("--help").out, re.MULTILINE)
    assert listed[:4] == ["remember", "recall", "list", "show"]
    assert listed.index("inbox") < listed.index("install") < listed.index("hook")


def test_stats_gives_the_weeks_worth_beside_the_released_fields():
    rule = remembered("Answer briefly", "--pin")
    remembered("Ask before a push", "--command", "git push", "--guard")
    with Engine.open() as engine:
        with as_of(now() - timedelta(days=8)):
            engine.context("long ago", session="old")
        spent = [engine.context("hello", session=name).receipt.tokens for name in ("one", "two")]
        stop = engine.injection.guard("git push origin main", session="two").receipt.tokens
    figures = vmem_json("stats")
    worth = figures["worth"]
    assert (figures["memories"], len(figures["tokens_by_day"])) == (2, 30)
    assert (worth["sessions"], worth["most_tokens"]) == (2, spent[1] + stop)
    assert worth["tokens_a_session"] == round((sum(spent) + stop) / 2)
    assert (worth["stopped"], worth["learning_tokens"]) == ({"git push origin main": 1}, 0)
    assert {cost["id"]: cost["times"] for cost in worth["costliest"]}[rule] == 2
    assert "Commands stopped: 1 (git push origin main ×1)" in vmem("stats").out
