import json
import random
import subprocess
import sys

import pytest

from tests.servers.processes import VMEM
from vmem.servers.calls import MAX_REQUEST_BYTES
from vmem.servers.tools import TOOLS
from vmem.servers.turns import TURNS


def exchange(*lines):
    done = subprocess.run(
        [*VMEM, "serve", "--stdio"], input=b"\n".join(lines), capture_output=True, check=True
    )
    return [json.loads(line) for line in done.stdout.splitlines()]


def save(number, text):
    request = {"id": number, "operation": "memory_save", "arguments": {"content": text}}
    return json.dumps(request, ensure_ascii=False).encode("utf-8", "backslashreplace")


def test_bad_lines_are_answered_and_the_rest_are_served(engine, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    bad = [
        b"{oops",
        b"[]",
        b"\xff\xfe\xff",
        b"x" * (MAX_REQUEST_BYTES + 5),
        b'{"id": 7, "operation": "purge"}',
    ]
    replies = exchange(*bad, b"", save(1, "Đăng nhập 部署 ✓"), save(2, "half an emoji \ud83d"))
    assert sum("error" in reply for reply in replies) == len(bad)
    saved = {r["id"]: json.loads(r["result"]["text"])["id"] for r in replies if "result" in r}
    assert engine.catalog.get(saved[1]).text == "Đăng nhập 部署 ✓"
    assert engine.catalog.get(saved[2]).text == "half an emoji \ufffd"


@pytest.mark.parametrize("arguments", [["hook"], ["serve", "--stdio", "--host", "opencode"]])
def test_the_prompt_path_imports_nothing_heavy(arguments):
    watcher = (
        "import os, sys; from vmem.cli.main import main; leave = os._exit\n"
        "os._exit = lambda status: (print(*sys.modules, file=sys.stderr, flush=True), leave(status)); main()"
    )
    event = (
        {"hook_event_name": "PreCompact", "session_id": "s"}
        if "hook" in arguments
        else {"operation": "reset", "session": "s"}
    )
    done = subprocess.run(
        [sys.executable, "-c", watcher, *arguments], input=json.dumps(event), capture_output=True, text=True
    )
    modules = set(done.stderr.split())
    assert "vmem.engine" in modules
    assert not modules & {"mcp", "textual", "cyclopts", "starlette", "rich"}


def test_every_odd_request_gets_one_answer_and_none_is_an_unexpected_failure(engine):
    rng, known = random.Random(0), engine.remember("Red fox").memory.id
    odd = [
        None,
        "",
        " ",
        "x",
        known,
        "\0",
        "\ud83d",
        "../..",
        -1,
        0,
        2**70,
        1e300,
        True,
        [],
        [known],
        [""],
        [1],
        {},
    ]
    requests = []
    for number in range(600):
        operation = rng.choice([*TOOLS, *(each for each in TURNS if each.name != "end_session")])
        fields = [name for name in operation.arguments.__struct_fields__ if rng.random() < 0.7]
        request = {
            "id": number,
            "operation": operation.name,
            "arguments": {name: rng.choice(odd) for name in fields},
        }
        requests.append(
            request
            | {name: rng.choice(odd) for name in ("session", "folder", "transcript") if rng.random() < 0.15}
        )
    replies = exchange(*(json.dumps(request).encode() for request in requests))
    assert sorted(reply["id"] for reply in replies) == list(range(600))
    assert [reply for reply in replies if "Unexpected" in reply.get("error", "")] == []
