import io
import json
import os
import shutil
import subprocess
import tomllib
from pathlib import Path
from types import SimpleNamespace

import json5
import pytest

from tests.servers.processes import VMEM, wait_for
from tests.support.links import link
from vmem.cli.app import run
from vmem.config import jsonc
from vmem.config.adapters import installed_adapters
from vmem.hosts import activity
from vmem.hosts.checks import host_checks
from vmem.hosts.layouts import hook_groups
from vmem.ports.hosts import Launch, find_host
from vmem.presentation.programs import own_script

POWERSHELL = shutil.which("pwsh") or shutil.which("powershell")
SERVERS = [
    '{\n  // mine\n  "mcpServers": {\n    "other": {"command": "x", "args": ["//", "}"]},'
    " /* 注释 */\n  },\n}\n",
    '\ufeff{\r\n\t"mcpServers": {}\r\n}',
    '// only other settings\n{"theme": "dark" // trailing\n}\n',
    '{"mcpServers":{"a":{"vmem":1}},"nested":{"mcpServers":{"vmem":2}}}',
    '{ // after the brace\n  "mcpServers": { // here too\n  }\n}',
]


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    folder = tmp_path / "home dir" / "测试"
    folder.mkdir(parents=True)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    monkeypatch.setenv("PATH", "")  # No agent of this machine's is found.
    return folder


def put(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return path


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("host", installed_adapters("host"))
def test_installing_twice_and_uninstalling_leaves_everything_as_it_was(host, user, engine, capsys):
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": name} for name in ("one", "two")]}]}
    theirs = put(user / ".claude/settings.json", json.dumps({"hooks": hooks}))
    put(user / ".config/opencode/tui.jsonc", '{\n  // mine\n  "plugin": ["other"],\n}\n')
    put(user / ".config/opencode/plugins/other.js", "export default {}")
    memory = engine.remember("Use pnpm").memory
    before, folders = files_in(user), set(user.rglob("*"))

    assert run(["install", host]) == 0
    installed = files_in(user)
    assert installed[theirs] == before[theirs]
    assert run(["install", host]) == 0
    assert files_in(user) == installed
    capsys.readouterr()
    run(["install", "--list", "--json"])
    assert [row["host"] for row in json.loads(capsys.readouterr().out) if row["installed"]] == [host]

    assert run(["uninstall", host]) == 0
    assert (files_in(user), set(user.rglob("*"))) == (before, folders)
    assert engine.catalog.get(memory.id).text == "Use pnpm"
    assert files_in(Path.cwd()) == {}


@pytest.mark.parametrize("data", [*(text.encode() for text in SERVERS), "{ /* 注释 */ }".encode("gbk")])
def test_a_users_file_gains_one_entry_and_gets_its_bytes_back(data, user):
    path = put(user / ".cursor/mcp.json", data)
    run(["install", "cursor"])
    before, after = (json5.loads(given.decode("utf-8-sig", "replace")) for given in (data, path.read_bytes()))
    assert after["mcpServers"].pop("vmem")["args"][-1] == "${workspaceFolder}"
    assert after == {"mcpServers": {}} | before
    run(["uninstall", "cursor"])
    assert path.read_bytes() == data


@pytest.mark.parametrize(
    "text",
    [
        '{"s": {"a": 1, "vmem": 2}}',
        '{"s": {"a": 1, // why\n "vmem": 2}\n}',
        '{"s": {"vmem": 2 /* c */, "a": 1}}',
    ],
)
def test_an_entry_that_the_user_moved_is_removed_leaving_no_stray_comma(text):
    edited = jsonc.without_entry(text, ["s"], "vmem")
    assert json.loads(edited.replace("// why", "").replace("/* c */", "")) == {"s": {"a": 1}}


@pytest.mark.parametrize("text", ['{"plugin": [', "[]", '{"plugin": "one"}', '{"plugin": [], "plugin": []}'])
def test_a_file_that_cannot_be_understood_stops_the_installation_untouched(text, user, capsys):
    path = put(user / ".config/opencode/tui.json", text)
    assert run(["install", "opencode"]) == 1
    assert f"{path} was left as it is" in capsys.readouterr().err
    assert files_in(user) == {path: text.encode()}


def test_a_link_its_permissions_and_the_users_additions_survive(user):
    earlier = {"mcpServers": {"vmem": {"command": "old", "env": {"MINE": "1"}, "disabled": True}}}
    real = put(user / "dotfiles/mcp.json", json.dumps(earlier))
    real.chmod(0o600)
    (user / ".cursor").mkdir()
    (user / ".cursor/mcp.json").symlink_to(real)
    run(["install", "cursor"])
    entry = json.loads(real.read_bytes())["mcpServers"]["vmem"]
    assert (entry["command"] != "old", entry["env"]["MINE"], entry["disabled"]) == (True, "1", True)
    assert real.stat().st_mode & 0o777 == 0o600


def test_someone_elses_folder_of_the_same_name_is_left_alone(user):
    theirs = put(user / ".claude/skills/vmem/SKILL.md", "mine")
    assert run(["install", "claude-code"]) == 1
    assert run(["uninstall", "claude-code"]) == 0
    assert files_in(user) == {theirs: b"mine"}


def test_the_written_hook_runs_without_a_path_and_imports_nothing_from_the_project(user, engine, monkeypatch):
    engine.remember("Use pnpm", pinned=True)
    put(Path("msgspec.py"), "raise SystemExit(3)")
    run(["install", "claude-code", "--deadline", "30"])
    [hook] = json.loads((user / ".claude/skills/vmem/hooks/hooks.json").read_bytes())["hooks"][
        "SessionStart"
    ][0]["hooks"]
    monkeypatch.setenv("PATH", "")
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "s"})
    assert "Use pnpm" in subprocess.check_output([hook["command"], *hook["args"]], input=event, text=True)


def test_vmem_installed_under_a_path_with_spaces_and_chinese_is_started_from_there(user, monkeypatch):
    (program := user / "my bin" / "vmem").parent.mkdir()
    link(program, own_script("vmem"))
    monkeypatch.setenv("PATH", str(program.parent))
    run(["install", "cursor"])
    server = json.loads((user / ".cursor/mcp.json").read_bytes())["mcpServers"]["vmem"]
    assert server["command"] == str(program)
    assert "--folder" in subprocess.check_output([server["command"], *server["args"], "--help"], text=True)


def test_the_first_server_after_an_upgrade_brings_the_plugin_up_to_date(user):
    run(["install", "opencode", "--deadline", "7"])
    current, folder = files_in(user), user / ".config/opencode/plugins/vmem"
    put(folder / "memory.js", "// an older version")
    put(folder / "retired.js", "// gone from this version")
    record = json.loads((folder / "installed.json").read_bytes())
    put(folder / "installed.json", json.dumps(record | {"files": [*record["files"], "retired.js"]}))
    with subprocess.Popen([*VMEM, "serve", "--stdio", "--host", "opencode"], stdin=subprocess.PIPE):
        wait_for(lambda: not (folder / "retired.js").exists())
    assert files_in(user) == current


def test_an_unknown_host_is_refused_with_the_choices(capsys):
    assert (run(["install", "emacs"]), run(["install"])) == (2, 1)
    assert capsys.readouterr().err.replace('"', "").count("claude-code, codex") == 2


@pytest.mark.parametrize(
    "text",
    [
        'model = "m"',
        'model = "m"\n\n\n',
        'mcp_servers = { other = { command = "x" } }\n',
        'mcp_servers.other.command = "x"\n[mcp_servers.b]\n[[list]]\n[t]\n[[list]]\n',
        '\ufeff# 注释\r\n[mcp_servers.other]\r\ncommand = "x" # mine\r\n',
        'a = [\n  ["mcp_servers"]\n]\nb = """\n[mcp_servers.vmem]\n"""\n[mcp_servers]\n# the end',
    ],
)
def test_codex_gains_a_server_and_hooks_after_the_users_and_gets_its_bytes_back(text, user):
    theirs = {"hooks": [{"type": "command", "command": "mine"}]}
    settings = put(user / ".codex/config.toml", text)
    hooks = put(
        user / ".codex/hooks.json", json.dumps({"hooks": {"Stop": [theirs], "PreToolUse": []}}, indent=1)
    )
    before = files_in(user)
    assert (run(["install", "codex", "--deadline", "5"]), run(["install", "codex"])) == (0, 0)
    first, ours = json.loads(hooks.read_bytes())["hooks"]["Stop"]
    assert (first, "--deadline 2" in ours["hooks"][0]["command"]) == (theirs, True)
    server = tomllib.loads(settings.read_text("utf-8-sig"))["mcp_servers"]["vmem"]
    assert {"VMEM_HOME", "VMEM_DATABASE_URL", "XDG_DATA_HOME"} < set(server["env_vars"])
    run(["uninstall", "codex"])
    assert files_in(user) == before


@pytest.mark.parametrize("text", ["model = ", "mcp_servers = 1", "mcp_servers.vmem = 1"])
def test_toml_that_cannot_take_a_table_is_left_alone(text, user, capsys):
    path = put(user / ".codex/config.toml", text)
    assert run(["install", "codex"]) == 1
    assert f"{path} was left as it is" in capsys.readouterr().err
    assert files_in(user) == {path: text.encode()}


def test_doctor_follows_codexs_trust_and_uninstalling_takes_vmems_share_of_it(user):
    def trust(event):
        return f'\n[hooks.state."{user}/.codex/hooks.json:{event}:0:0"]\ntrusted_hash = "sha256:0"\n'

    def add(text):
        settings.write_text(settings.read_text("utf-8") + text, "utf-8")

    settings = put(user / ".codex/config.toml", 'model = "m"\n')
    run(["install", "codex"])
    add(trust("stop"))
    [check] = host_checks()
    assert (check.status, "SessionStart" in check.detail, "Stop" in check.detail) == ("yellow", True, False)

    events = "session_start subagent_start user_prompt_submit pre_tool_use post_tool_use session_end"
    add("".join(map(trust, events.split())) + "\n# mine" + trust("pre_compact"))
    run(["install", "codex"])
    assert [(check.status, "none has fired" in check.detail) for check in host_checks()] == [("green", True)]
    activity.record("codex", "Stop")
    assert "Stop (now)" in host_checks()[0].detail

    run(["install", "codex", "--deadline", "9"])
    assert host_checks()[0].status == "yellow"
    run(["uninstall", "codex"])
    assert settings.read_text("utf-8") == 'model = "m"\n\n# mine' + trust("pre_compact")


def type_in(monkeypatch, text):
    terminal = io.StringIO(text)
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", terminal)


def test_with_no_host_it_shows_the_agents_that_it_finds_and_asks(user, monkeypatch, capsys, engine):
    put(user / ".claude/settings.json", "{}")
    put(user / "bin/gemini", "").chmod(0o755)
    put(user / ".cursor/mcp.json", "{ broken")
    monkeypatch.setenv("PATH", str(user / "bin"))
    before = files_in(user)
    assert run(["install"]) == 1
    type_in(monkeypatch, "n\n")
    assert run(["install"]) == 1
    shown = capsys.readouterr().out
    assert (str(user / ".gemini/extensions/vmem") in shown, "Codex" in shown) == (True, False)
    assert files_in(user) == before

    type_in(monkeypatch, "y\n")
    assert run(["install"]) == 1
    shown = capsys.readouterr()
    assert ("mcp.json was left as it is" in shown.err, shown.err.count("?")) == (True, 1)
    for told in ("Claude Code: haiku", "your Claude plan", "at once", "other agents", "backfill", "import ."):
        assert told in shown.out
    assert engine.claude_memory.is_followed()
    assert [check.name for check in host_checks()] == ["Claude Code", "Gemini CLI"]
    assert engine.consents.granted() == ["claude-code"]


def test_one_answer_serves_every_agent_and_uninstalling_mirrors_it(user, monkeypatch, engine):
    put(user / ".claude/settings.json", "{}"), put(user / ".codex/config.toml", 'model = "m"\n')
    before = files_in(user)
    type_in(monkeypatch, "i\n")
    assert run(["install"]) == 0
    assert [engine.consents.answer(host) for host in ("claude-code", "codex")] == [False, False]
    assert (len(host_checks()), engine.claude_memory.is_followed()) == (2, False)
    assert (run(["uninstall"]), len(host_checks())) == (1, 2)
    type_in(monkeypatch, "y\n")
    assert (run(["uninstall"]), run(["uninstall"])) == (0, 0)
    assert (files_in(user), engine.consents.answer("codex")) == (before, None)


def test_the_end_of_input_is_no_answer(engine, monkeypatch):
    type_in(monkeypatch, "")
    assert run(["install", "codex"]) == 0
    assert engine.consents.answer("codex") is None


@pytest.mark.parametrize("place", [0, 1])
def test_the_users_codex_hooks_keep_their_place_and_their_trust(place, user):
    def trust(position, index):
        return f"{hooks}:stop:{position}:{index}"

    run(["install", "codex"])
    hooks, settings = user / ".codex/hooks.json", user / ".codex/config.toml"
    document, beside, later = json.loads(hooks.read_bytes()), {"command": "beside"}, {"command": "later"}
    document["hooks"]["Stop"][0]["hooks"].insert(place, beside)
    document["hooks"]["Stop"].append({"hooks": [later]})
    document["hooks"]["SessionEnd"].append({"hooks": [later]})
    put(hooks, json.dumps(document))
    ending = f"{hooks}:session_end:{{}}:0"
    records = {trust(0, place): "b", trust(0, 1 - place): "ours", trust(1, 0): "l", ending.format(1): "e"}
    tables = (
        f'\n[hooks.state.{json.dumps(k, ensure_ascii=False)}]\ntrusted_hash = "{v}"\n'
        for k, v in records.items()
    )
    put(settings, settings.read_text("utf-8") + "".join(tables))
    assert (run(["install", "codex", "--deadline", "9"]), run(["uninstall", "codex"])) == (0, 0)
    assert json.loads(hooks.read_bytes())["hooks"]["Stop"] == [{"hooks": [beside]}, {"hooks": [later]}]
    state = tomllib.loads(settings.read_text("utf-8"))["hooks"]["state"]
    kept = {key: record["trusted_hash"] for key, record in state.items()}
    assert kept == {trust(0, 0): "b", trust(1, 0): "l", ending.format(0): "e"}


@pytest.mark.skipif(not POWERSHELL, reason="PowerShell is not installed")
@pytest.mark.parametrize("host", ["codex", "gemini", "qwen"])
def test_the_line_for_windows_runs_in_powershell_and_never_blocks(host, user, engine, monkeypatch):
    def fire(event):
        [handler] = next(g for name, g in groups.items() if name == event)["hooks"]
        given = json.dumps(
            {"hook_event_name": event, "session_id": "s", "prompt": "部署"}, ensure_ascii=False
        )
        shell = [POWERSHELL, "-NoProfile", "-Command", handler["command"]]
        return subprocess.run(shell, input=given.encode(), capture_output=True)

    engine.remember("先迁移数据库", pinned=True)
    link(program := put(user / "it's $5" / "x", "").with_name("vmem"), own_script("vmem"))
    monkeypatch.setenv("PATH", os.defpath)
    monkeypatch.setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
    with monkeypatch.context() as patched:
        patched.setattr("vmem.hosts.layouts.sys", SimpleNamespace(platform="win32"))
        groups = hook_groups(find_host(host), Launch([str(program)], 60))
    prompt = "BeforeAgent" if host == "gemini" else "UserPromptSubmit"
    done = fire(prompt)
    assert (done.returncode, "先迁移数据库" in str(json.loads(done.stdout))) == (0, True)
    assert engine.receipts.list()[0].prompt == "部署"
    program.unlink()
    assert (fire(prompt).returncode, fire("SessionStart").returncode) == (0, 1)


def test_the_model_is_asked_for_once_and_never_taken_without_a_yes(engine, monkeypatch, capsys):
    run(["install", "claude-code"])
    assert engine.consents.answer("claude-code") is None
    type_in(monkeypatch, "\ny\n")
    run(["install", "claude-code"]), run(["install", "claude-code"])
    shown = capsys.readouterr()
    assert (shown.err.count("May vmem use"), "tokens" in shown.out) == (1, True)
    assert engine.consents.answer("claude-code") is False

    for option, answer in (("--learn", True), ("--json", True), ("--no-learn", False)):
        assert run(["install", "claude-code", option]) == 0
        assert engine.consents.answer("claude-code") is answer
    run(["uninstall", "claude-code"])
    monkeypatch.setenv("CLAUDECODE", "1")
    assert run(["install", "claude-code", "--learn"]) == 1
    assert engine.consents.answer("claude-code") is None


def test_an_editor_that_sees_no_variables_is_told_where_the_store_is(user, monkeypatch, capsys):
    monkeypatch.delenv("VMEM_HOME")
    monkeypatch.setenv("XDG_DATA_HOME", str(user / "data"))
    monkeypatch.setenv("VMEM_DATABASE_URL", "postgresql://me:hunter2@127.0.0.1:1/x")
    run(["install", "continue"])
    written = (user / ".continue/mcpServers/vmem.json").read_text("utf-8")
    assert json.loads(written)["mcpServers"]["vmem"]["env"]["XDG_DATA_HOME"] == str(user / "data")
    assert "hunter2" not in written
    assert "VMEM_DATABASE_URL" in capsys.readouterr().err


@pytest.mark.parametrize("host", ["claude-code", "codex", "opencode", "cursor"])
def test_doctor_names_a_vmem_that_has_moved(host, user, monkeypatch):
    monkeypatch.setattr("vmem.hosts.registry.vmem_command", lambda: [str(user / "old/vmem")])
    run(["install", host])
    [check] = host_checks()
    assert (check.status, check.detail) == ("yellow", f"It starts {user / 'old/vmem'}, which is gone.")


def test_doctor_says_when_claude_code_runs_no_hooks(user):
    put(user / ".claude/settings.json", '{"disableAllHooks": true}')
    run(["install", "claude-code"])
    assert [check.status for check in host_checks()] == ["yellow"]
