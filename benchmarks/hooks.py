"""What a session pays for vmem: python -m benchmarks.hooks WORK [--only NAME]

Each line is p50 / p99, then both as multiples of the p50 of `python -c pass`, which is timed in between.
Run it from an ordinary installation: an editable one makes Python's own start slower, and the ratios better.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import psutil

from benchmarks.measuring import WARM_UP, in_a_process, show, spread, timed
from benchmarks.stores import (
    KEYWORD_NOTE,
    KEYWORD_PROMPT,
    RULE,
    VMEM,
    Server,
    Store,
    prompts,
    sentences,
    store_of,
)
from vmem.model.clock import now

_WARM_UP_SECONDS = 4
_TURNS_A_SESSION = 20
_TRIALS = 100


def against_python(name: str, work: Callable[[int], object], runs: int = 100) -> None:
    own, bare = [], []
    for number in range(WARM_UP + runs):
        bare.append(timed(lambda: in_a_process("-c", "pass")))
        own.append(timed(lambda number=number: work(number)))
    show(name, spread(own[WARM_UP:]), spread(bare[WARM_UP:]))


def _prompt_hook(store: Store, number: int) -> None:
    printed = store.hook("UserPromptSubmit", f"hook{number // _TURNS_A_SESSION}", prompt=prompts()[number])
    assert number % _TURNS_A_SESSION or RULE in printed, printed


def _tool_hook(store: Store, number: int) -> None:
    """Alternate reads and commands. One read in five has a note."""
    if number % 2:
        given = {"tool_name": "Bash", "tool_input": {"command": f"pytest -x tests/test_{number}.py | tail"}}
        store.hook("PostToolUse", "tools", tool_response={"stdout": "3 passed\n" * 50}, **given)
    else:
        path = store.project / (
            f"src/file{number}.py" if number % 10 else f"pkg{number % 97}/module{number}.py"
        )
        printed = store.hook("PostToolUse", "tools", tool_name="Read", tool_input={"file_path": str(path)})
        assert bool(printed) != bool(number % 10), printed


def warmed_up(server: Server) -> Server:
    """Wait until the model is loaded and the first round of background work is over."""
    process = psutil.Process(server.process.pid)
    time.sleep(_WARM_UP_SECONDS)
    while process.cpu_percent(2) > 3:
        pass
    return server


def warm(work: Path) -> None:
    with store_of(work, 1000) as store:
        with warmed_up(Server(store, mcp=True)):
            against_python("A prompt's hook, with a server, at 1,000", lambda n: _prompt_hook(store, n))
            against_python("A tool's hook, with a server, at 1,000", lambda n: _tool_hook(store, n))
            against_python(
                "`vmem recall`, with a server, at 1,000", lambda n: store.run("recall", prompts()[n]), 40
            )
        with warmed_up(Server(store)) as server:
            against_python(
                "A prompt in opencode, at 1,000",
                lambda n: server.ask("context", f"s{n // _TURNS_A_SESSION}", prompt=prompts()[n])["result"],
            )


def lived_in(work: Path) -> None:
    with store_of(work, 1000, sessions=2000) as store, warmed_up(Server(store, mcp=True)):
        assert "tool0" in store.run("list", "--unreviewed", "--limit", 200)
        against_python(
            "A prompt's hook, with unreviewed notes and 2,000 sessions", lambda n: _prompt_hook(store, n)
        )


def large(work: Path) -> None:
    with store_of(work, 100_000, model=False) as store, Server(store, mcp=True) as server:
        time.sleep(_WARM_UP_SECONDS)
        against_python("A tool's hook, with a busy server, at 100,000", lambda n: _tool_hook(store, n))
        assert server.process.poll() is None


def cold(work: Path) -> None:
    with store_of(work, 1000) as store:
        against_python("A prompt's hook, with no server, at 1,000", lambda n: _prompt_hook(store, n), 40)
        against_python("A tool's hook, with no server, at 1,000", lambda n: _tool_hook(store, n), 40)
        against_python("`vmem --version`", lambda _: store.run("--version"), 40)
        against_python("`vmem list`, at 1,000", lambda _: store.run("list"), 40)
        _capture_sessions(store)
        against_python(
            "`vmem sessions search`, in 100 sessions",
            lambda n: store.run("sessions", "search", prompts()[n]),
            40,
        )


def _capture_sessions(store: Store) -> None:
    with store.open() as engine:
        for number in range(100):
            path = store.home / f"session-{number}.jsonl"
            with path.open("w", encoding="utf-8") as file:
                for place, text in enumerate(sentences()[number * 10 :][:10]):
                    role = "assistant" if place % 2 else "user"
                    ids = {"uuid": f"{number}-{place}", "sessionId": path.stem, "cwd": str(store.project)}
                    said = {"timestamp": now().isoformat(), "message": {"role": role, "content": text}}
                    print(json.dumps({"type": role, **ids, **said}), file=file)
            engine.learner.capture(path)


def memory(work: Path) -> None:
    for name, mcp in (("MCP", True), ("opencode", False)):
        with store_of(work, 1000) as store, ExitStack() as running:
            servers, totals = [], []
            for count in (1, 4):
                started = [running.enter_context(Server(store, mcp=mcp)) for _ in range(count)]
                for server in started:
                    _use(server, mcp)
                servers += started
                warmed_up(started[-1])
                totals.append(
                    sum(psutil.Process(s.process.pid).memory_full_info().pss for s in servers) / 1e6
                )
        one, five = totals
        print(f"Five {name} sessions hold {five:.0f} MB (PSS), {five / one:.2f} × the {one:.0f} MB of one")


def _use(server: Server, mcp: bool) -> None:
    for number, prompt in enumerate(prompts()[:10], 1):
        if mcp:
            call = {"name": "memory_recall", "arguments": {"query": prompt}}
            reply = server.send({"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": call})
        else:
            reply = server.ask("context", f"s{server.process.pid}", prompt=prompt, deadline=time.time() + 60)
        assert "result" in reply, reply


def _count(name: str, trial: Callable[[int], object]) -> None:
    """Print how many new sessions got both the standing rule and the note that the prompt's words match."""
    replies = (str(trial(number)) for number in range(_TRIALS))
    print(
        f"{name}: {sum(RULE in text and KEYWORD_NOTE in text for text in replies)} of {_TRIALS}", flush=True
    )


def _busy(running: ExitStack) -> None:
    for _ in range(8):
        process = running.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
        running.callback(process.kill)


def busy_hook(work: Path) -> None:
    with store_of(work, 1000) as store, ExitStack() as running:
        _busy(running)
        _count(
            "A hook with no server, beside eight busy processes",
            lambda number: store.hook("UserPromptSubmit", f"s{number}", prompt=KEYWORD_PROMPT),
        )


def busy_server(work: Path) -> None:
    def first_prompt(number: int) -> dict:
        deadline = time.time() + 2
        with Server(store) as server:
            reply = server.ask("context", f"s{number}", prompt=KEYWORD_PROMPT, deadline=deadline)
            server.process.kill()
            return reply if time.time() < deadline else {}

    with store_of(work, 1000) as store, ExitStack() as running:
        _busy(running)
        _count("A server's first prompt, beside eight busy processes", first_prompt)


def importing(work: Path) -> None:
    def prompt(number: int) -> str:
        time.sleep(0.2)
        during.append(importer.poll() is None)
        return store.hook("UserPromptSubmit", f"s{number}", prompt=KEYWORD_PROMPT)

    if not (file := work.absolute() / "100000.memdb").exists():
        with store_of(work, 100_000, model=False) as source:
            source.run("export", file)
    during: list[bool] = []
    with store_of(work, 1000) as store, warmed_up(Server(store, mcp=True)):
        command = [*VMEM, "import", file, "--yes", "--override", "embedder=none"]
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **pipes, **store.options) as importer:
            next(line for line in importer.stderr if "Importing" in line)  # Until then it only reads.
            _count("Prompts during an import of 100,000 notes", prompt)
            importer.kill()
    print(f"The import was running for {sum(during)} of them")


MEASURES = {
    each.__name__: each for each in (warm, lived_in, large, cold, memory, busy_hook, busy_server, importing)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the stores, which later runs use again")
    parser.add_argument("--only", choices=MEASURES, action="append")
    given = parser.parse_args()
    for name in given.only or MEASURES:
        MEASURES[name](given.work)
