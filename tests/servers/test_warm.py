"""Hooks that a running server answers, and the one model that servers share."""

import json
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import psutil
import pytest

from tests.servers.processes import VMEM, processes_using, wait_for
from vmem import Selection
from vmem.servers import sockets

pytestmark = pytest.mark.skipif(os.name == "nt", reason="They fork and suspend processes")

RULE = "Never push without asking me"
NOTE = "Refunds need an idempotency key"
PROMPT = "do refunds need an idempotency key?"
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
# A model that notes each process that loads it.
MODEL = """
import os, zlib
with open(os.path.join(os.path.dirname(__file__), "loaded"), "a") as file:
    print(os.getpid(), file=file)
def embed(texts):
    places = [[zlib.crc32(word.encode()) % 32 for word in text.split()] for text in texts]
    return [[0.01 + each.count(place) for place in range(32)] for each in places]
"""
# Runs vmem, and then lists what it imported.
WATCHER = """
import os, sys
before, leave = set(sys.modules), os._exit
os._exit = lambda status: (print(*set(sys.modules) - before, file=sys.stderr, flush=True), leave(status))
from vmem.cli.main import main
main()
"""


# A host that imports vmem once and forks a server for each line, which is far quicker than starting each.
HOST = """
import os, signal, sys
import numpy, psutil, vmem.hosts.hooks, vmem.hosts.launch, vmem.servers.stdio, vmem.servers.tools
from vmem import Engine
from vmem.cli.main import main
with Engine.open(overrides=["embedder=none"]) as engine:
    engine.maintenance, engine.context("warm")
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
sys.argv[1:] = ["serve", "--stdio"]
while pipe := sys.stdin.readline().strip():
    if pid := os.fork():
        print(pid, flush=True)
        continue
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.dup2(os.open(f"{pipe}.in", os.O_RDONLY), 0)
    os.dup2(os.open(f"{pipe}.out", os.O_WRONLY), 1)
    main()
"""


class Server:
    def __init__(self, host, pipe):
        requests, replies = pipe.with_suffix(".in"), pipe.with_suffix(".out")
        os.mkfifo(requests)
        os.mkfifo(replies)
        print(pipe, file=host.stdin, flush=True)
        self.process = psutil.Process(int(host.stdout.readline()))
        self.pid = self.process.pid
        self._requests, self._replies = requests.open("w"), replies.open(encoding="utf-8")

    def send(self, operation, session=None, **arguments):
        message = {"operation": operation, "session": session, "arguments": arguments}
        print(json.dumps(message), file=self._requests, flush=True)

    def reply(self):
        return json.loads(self._replies.readline() or "{}")

    def ask(self, operation, session=None, **arguments):
        self.send(operation, session, **arguments)
        return self.reply()["result"]["text"]

    def close(self):
        """End its input, and wait until it has exited."""
        self._requests.close()
        with self._replies:
            self._replies.read()


@pytest.fixture
def start(engine, home, tmp_path):
    engine.remember(RULE, kind="preference")
    engine.remember(NOTE, files=["refunds.py"])
    hosts, numbers = [], count()

    def start():
        if not hosts:  # Not before, since the test may still change the environment.
            hosts.append(subprocess.Popen([sys.executable, "-c", HOST], **PIPES))
        return Server(hosts[0], tmp_path / f"pipe{next(numbers)}")

    yield start
    for host in hosts:
        host.communicate()
    try:
        wait_for(lambda: not processes_using(home))
    finally:
        for process in processes_using(home):
            process.kill()
        for address in addresses():
            address.unlink()


@pytest.fixture
def loaded(tmp_path, home, engine, monkeypatch):
    """Set up the stand-in model, and return a function that lists the processes that have loaded it."""
    (tmp_path / "model.py").write_text(MODEL)
    (tmp_path / "loaded").touch()
    embedder = {"name": "callable", "options": {"function": f"{tmp_path / 'model.py'}:embed"}}
    (home / "config.jsonc").write_text(json.dumps({"embedder": embedder}))
    monkeypatch.delenv("VMEM_EMBEDDER")
    return lambda: [int(pid) for pid in (tmp_path / "loaded").read_text().split()]


def addresses():
    return list(Path(sockets.socket_folder(create=True)).glob(f"{sockets.hook_key()}-*"))


def hook(session, seconds=60, **fields):
    """Return what a prompt's hook prints, and the modules that it imported."""
    event = {"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": PROMPT, **fields}
    command = [sys.executable, "-c", WATCHER, "hook", "--deadline", str(seconds)]
    done = subprocess.run(command, input=json.dumps(event), capture_output=True, text=True, check=True)
    return done.stdout, set(done.stderr.split())


def warm_hook(session, **fields):
    """Return a hook's result once a server answers it. On a loaded machine the first may be too slow."""
    results = (hook(f"{session}{attempt or ''}", **fields) for attempt in count())
    return wait_for(lambda: "vmem.engine" not in (result := next(results))[1] and result)


def test_a_hook_imports_almost_nothing_when_a_server_answers_and_needs_no_model_without_one(start, loaded):
    printed, modules = hook("alone")
    assert RULE in printed
    assert NOTE in printed
    assert not modules & {"mcp", "cyclopts", "rich"}
    assert loaded() == []

    server = start()
    [address] = wait_for(addresses)
    printed, modules = warm_hook("served")
    assert NOTE in printed
    assert {name for name in modules if not name.startswith("vmem")} <= {"_socket", "gc"}
    assert address.parent.stat().st_mode & 0o777 == 0o700

    server.close()
    assert addresses() == []


def test_the_pipes_that_windows_uses_carry_hooks_and_vectors_and_survive_the_holder(
    start, loaded, tmp_path, monkeypatch
):
    (tmp_path / "sitecustomize.py").write_text("from vmem.servers import sockets; sockets.USES_PIPES = True")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    holder = start()
    wait_for(loaded)
    other = start()
    assert NOTE in other.ask("memory_recall", query=PROMPT)
    assert loaded() == [holder.pid]
    assert all(address.is_file() for address in addresses())

    holder.process.kill()
    wait_for(lambda: loaded() == [holder.pid, other.pid])
    assert NOTE in warm_hook("s")[0]
    other.close()


def test_a_server_resolves_each_projects_settings_and_leaves_other_stores_and_commands_alone(
    start, engine, home, tmp_path, monkeypatch
):
    server = start()
    server.ask("memory_list")
    (elsewhere := tmp_path / "elsewhere").mkdir()
    assert RULE not in warm_hook("elsewhere", cwd=str(elsewhere))[0]
    with monkeypatch.context() as patched:
        patched.chdir(elsewhere)
        assert RULE not in warm_hook("relative", cwd=".")[0]

    command = {"command_name": "vmem:memory-remember", "command_args": "Use pnpm"}
    printed, modules = hook("s", hook_event_name="UserPromptExpansion", **command)
    assert "Saved" in printed
    assert "vmem.engine" in modules

    with monkeypatch.context() as patched:
        patched.setenv("VMEM_HOME", str(tmp_path / "another store"))
        assert RULE not in hook("other")[0]
    (home / "config.jsonc").write_text('{"author": "someone else"}')
    assert "vmem.engine" in hook("changed")[1]


def test_a_folder_that_others_can_enter_is_not_used(monkeypatch, tmp_path):
    (folder := tmp_path / "sockets").mkdir()
    folder.chmod(0o755)
    monkeypatch.setattr(sockets, "_FOLDER", str(folder))
    assert sockets.socket_folder(create=True) is None
    folder.chmod(0o700)
    assert sockets.socket_folder() == str(folder)


def test_mcp_tools_obey_the_pause_of_the_session_that_their_hosts_hooks_name(engine):
    client = {"name": "test", "version": "0"}
    greeting = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    engine.pauses.pause(session="s")
    with subprocess.Popen([*VMEM, "mcp", "--host", "claude-code"], **PIPES) as server:
        for method, given in {"initialize": greeting, "tools/call": {"name": "memory_list"}}.items():
            message = {"jsonrpc": "2.0", "id": method, "method": method, "params": given}
            print(json.dumps(message), file=server.stdin, flush=True)
            reply = server.stdout.readline()
            wait_for(lambda: "vmem.engine" not in hook("s")[1])
    assert "has paused memory" in reply


def test_one_process_loads_the_model_and_while_it_hangs_the_others_answer_by_keywords(start, loaded, engine):
    holder = start()
    wait_for(loaded)
    other = start()
    assert NOTE in other.ask("memory_recall", query=PROMPT)
    assert NOTE in subprocess.check_output([*VMEM, "recall", PROMPT], text=True)
    assert loaded() == [holder.pid]

    holder.process.suspend()
    assert NOTE in other.ask("context", "s", prompt=PROMPT, deadline=time.time() + 60)
    assert NOTE in hook("t")[0]
    assert {receipt.keyword_only for receipt in engine.receipts.list() if receipt.session} == {True}

    holder.process.kill()
    wait_for(lambda: loaded() == [holder.pid, other.pid])


def test_killing_the_holder_100_times_fails_no_turn_loses_no_save_and_leaves_no_process(
    start, loaded, engine, home
):
    def stream_hooks():
        printed = []
        while not stop.wait(0.05):
            printed.append(hook(f"s{len(printed)}")[0])
        return printed

    servers = {server.pid: server for server in (start(), start())}
    stop, saved = threading.Event(), set()
    with ThreadPoolExecutor(1) as pool:
        stream = pool.submit(stream_hooks)
        try:
            for number in range(100):
                holder = servers.pop(wait_for(lambda: [pid for pid in loaded() if pid in servers])[0])
                [other] = servers.values()
                texts = {holder: f"Saved by holder {number}", other: f"Saved by another {number}"}
                for server, text in texts.items():
                    server.send("memory_save", content=text)
                time.sleep(number % 10 / 200)
                holder.process.kill()
                acknowledged = {text for server, text in texts.items() if "result" in server.reply()}
                assert texts[other] in acknowledged
                saved |= acknowledged
                holder.close()
                successor = start()
                servers[successor.pid] = successor
        finally:
            stop.set()

    assert stream.result()
    assert [printed for printed in stream.result() if RULE not in printed or NOTE not in printed] == []
    for server in servers.values():
        server.close()
    engine.maintenance.run()
    assert saved <= {memory.text for memory in engine.catalog.list(Selection())}
