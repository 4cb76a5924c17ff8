"""What version 0.2.0 installed in each agent still works, and can be replaced or removed."""

import json
import shutil
import subprocess
import sys
import tomllib

import pytest

from tests.released.second import files_in, install_store, read, write_host_files
from tests.support.cli import vmem_json

pytestmark = pytest.mark.skipif(
    sys.platform == "win32", reason="These are the lines written for a POSIX shell"
)

HOSTS = read("hosts.json")
PLUGINS = ("opencode", "pi")
TOOLS = {
    "claude-code": "Bash",
    "codex": "Bash",
    "gemini": "run_shell_command",
    "qwen": "run_shell_command",
    "copilot": "bash",
}
PINNED, TRIGGERED, GUARD = "先迁移数据库", "幂等键", "Rebase instead"
ANSWERS = {
    **dict.fromkeys(("UserPromptSubmit", "BeforeAgent", "userPromptSubmitted"), PINNED),
    **dict.fromkeys(("SubagentStart", "subagentStart"), PINNED),
    **dict.fromkeys(("PreToolUse", "BeforeTool"), GUARD),
    **dict.fromkeys(("PostToolUse", "PostToolUseFailure", "AfterTool", "postToolUse"), TRIGGERED),
    "UserPromptExpansion": "integer cents",
}


def parsed(folder):
    readers = {"json": json.loads, "toml": tomllib.loads}
    return {name: readers.get(name.rpartition(".")[2], str)(text) for name, text in files_in(folder).items()}


@pytest.fixture
def installed(host, root, monkeypatch):
    """The host's parsed files, beside a released store."""
    install_store(root)
    write_host_files(root, HOSTS[host]["installed"])
    monkeypatch.chdir(root / "shop")
    return parsed(root / "home")


def event(host, name, folder):
    arguments = {"command": "git push --force" if ANSWERS.get(name) == GUARD else "make refund"}
    common = {"cwd": str(folder), "prompt": "hello there", "source": "startup"}
    if host == "copilot":
        agent = {"agentId": "a1"} if name == "subagentStart" else {}
        return common | agent | {"sessionId": name, "toolName": TOOLS[host], "toolArgs": arguments}
    if name == "UserPromptExpansion":
        common |= {"prompt": "/memory-recall money", "command_name": "memory-recall", "command_args": "money"}
    agent = {"agent_id": "a1"} if name == "SubagentStart" else {}
    tool = {"tool_name": TOOLS[host], "tool_input": arguments} if "Tool" in name else {}
    return common | agent | tool | {"hook_event_name": name, "session_id": name}


def ask(command, request):
    """Return a server's reply to one line."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as server:
        print(json.dumps({"id": 1} | request), file=server.stdin, flush=True)
        return next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 1)["result"]


@pytest.mark.parametrize("host", TOOLS)
def test_each_hook_line_runs_and_answers(host, installed, root):
    [events] = (
        file["hooks"] for name, file in installed.items() if name.endswith(("hooks.json", "/vmem.json"))
    )
    lines = [
        (name, hook) for name in events for group in events[name] for hook in group.get("hooks", [group])
    ]
    for name, hook in lines:
        program = hook.get("exec") or hook["command"]
        command = [program, *hook["args"]] if "args" in hook else ["sh", "-c", program]
        given = json.dumps(event(host, name, root / "shop"))
        done = subprocess.run(command, input=given, capture_output=True, encoding="utf-8", timeout=60)
        assert (done.returncode, done.stderr) == (0, ""), name
        assert ANSWERS.get(name, "") in str(json.loads(done.stdout or "{}")), name
    assert sum(name in ANSWERS for name, _ in lines) >= 3


@pytest.mark.parametrize("host", PLUGINS)
def test_a_plugins_server_answers(host, installed, root):
    [manifest] = (file for name, file in installed.items() if name.endswith("manifest.json"))
    request = {
        "operation": "start",
        "arguments": {"deadline": 2**32},
        "folder": str(root / "shop"),
        "session": "s",
    }
    assert PINNED in ask([*manifest["command"], "serve", "--stdio", "--host", host], request)["text"]


@pytest.mark.parametrize("host", [host for host in HOSTS if host not in PLUGINS])
def test_the_mcp_server_answers(host, installed):
    files = [file for file in installed.values() if isinstance(file, dict)]
    [servers] = filter(None, (file.get("mcpServers") or file.get("mcp_servers") for file in files))
    [server] = (entry for name, entry in servers.items() if name != "other")
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": host, "version": "1"},
    }
    request = {"jsonrpc": "2.0", "method": "initialize", "params": hello}
    assert "tools" in ask([server["command"], *server["args"]], request)["capabilities"]


@pytest.mark.parametrize("host", HOSTS)
def test_installing_over_it_leaves_one_set_and_uninstalling_none(host, root):
    def after(files, *commands):
        shutil.rmtree(root / "home"), (root / "home").mkdir()
        write_host_files(root, HOSTS[host][files])
        for command in commands:
            vmem_json(*command)
        return parsed(root / "home")

    install, uninstall = ("install", host, "--deadline", 20), ("uninstall", host)
    assert after("installed", install) == after("own", install)
    assert after("installed", uninstall) == after("installed", install, uninstall) == after("own")
