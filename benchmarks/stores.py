"""Stores for timing hooks and commands. Their text is Python's own manual, which every installation has."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from pydoc_data.topics import topics

from vmem import Draft, Engine
from vmem.cli.hook import DEADLINE_SECONDS
from vmem.hosts.claude_code import ClaudeCode
from vmem.hosts.layouts import hook_groups
from vmem.ports.hosts import Launch
from vmem.presentation.programs import hook_client, vmem_command

RULE = "Never push without asking me"
KEYWORD_NOTE = "Refunds need an idempotency key"
KEYWORD_PROMPT = "do refunds need an idempotency key?"
VMEM = vmem_command()


@cache
def installed_hook() -> list[str]:
    """Return what Claude Code runs for a hook, with the shell that stands before it."""
    groups = hook_groups(ClaudeCode(), Launch(VMEM, DEADLINE_SECONDS, hook_client()), in_shell=False)
    [handler] = groups["SessionStart"]["hooks"]
    return [handler["command"], *handler["args"]]


@cache
def sentences() -> list[str]:
    found = re.findall(r"[A-Z][^.=*>|]{40,160}\.", " ".join(" ".join(topics.values()).split()))
    unique = list(dict.fromkeys(found))
    random.Random(0).shuffle(unique)
    return unique


def prompts() -> list[str]:
    return sentences()[:200]


def drafts(count: int, seed: int = 0) -> list[Draft]:
    """Return notes of two sentences. Of each ten, four have files, one a command and one an error."""
    rng, pool = random.Random(seed), sentences()[200:]

    def triggers(number: int) -> dict[str, list[str]]:
        kinds = [{"files": [f"pkg{number % 97}/module{number}.py"]}] * 3 + [
            {"files": [f"docs/{number}/*.md"]}
        ]
        kinds += [{"commands": [f"make target{number}"]}, {"errors": [f"error E{number}: refused"]}]
        return kinds[number % 10] if number % 10 < len(kinds) else {}

    return [Draft(" ".join(rng.sample(pool, 2)), **triggers(number)) for number in range(count)]


def _capture_sessions(engine: Engine, project: Path, file: Path, count: int) -> None:
    """Capture sessions of ten messages. One in twenty states a rule, which becomes an unreviewed note."""
    rng, at = random.Random(1), datetime.now(UTC).isoformat()
    for number in range(count):
        texts = [" ".join(rng.sample(sentences()[200:], 2)) for _ in range(10)]
        if number % 20 == 0:
            texts[2] = f"From now on, always use tool{number} for the job{number} report."
        common = {"sessionId": f"past{number}", "cwd": str(project), "timestamp": at}
        rows = (
            common
            | {"type": ("user", "assistant")[n % 2], "uuid": f"{number}-{n}", "message": {"content": text}}
            for n, text in enumerate(texts)
        )
        file.write_text("\n".join(map(json.dumps, rows)))
        engine.learner.capture(file)


@dataclass(frozen=True)
class Store:
    home: Path
    project: Path
    model: bool = True

    @property
    def options(self) -> dict:
        """Return what `subprocess` needs to run vmem on this store."""
        env = {name: value for name, value in os.environ.items() if not name.startswith(("VMEM_", "TMUX"))}
        env |= {"VMEM_HOME": str(self.home)} | ({} if self.model else {"VMEM_EMBEDDER": "none"})
        return {"env": env, "cwd": self.project}

    def open(self) -> Engine:
        return Engine.open(self.home, folder=self.project, overrides=[] if self.model else ["embedder=none"])

    def run(self, *arguments: object, stdin: str = "") -> str:
        command = [*VMEM, *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", **self.options)
        assert done.returncode == 0, (arguments, done.stderr)
        return done.stdout

    def hook(self, event: str, session: str, **fields: object) -> str:
        given = {"hook_event_name": event, "session_id": session, "cwd": str(self.project), **fields}
        done = subprocess.run(
            installed_hook(), input=json.dumps(given).encode(), capture_output=True, **self.options
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()


class Server:
    """`vmem serve --stdio`, as opencode starts it, or `vmem mcp`, as the other hosts do."""

    def __init__(self, store: Store, *, mcp: bool = False) -> None:
        command = ["mcp", "--host", "claude-code"] if mcp else ["serve", "--stdio", "--host", "opencode"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        # With these folders, it cannot refresh a plugin that is really installed.
        env = store.options["env"] | dict.fromkeys(("XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR"), str(store.home))
        self.process = subprocess.Popen([*VMEM, *command], env=env, cwd=store.project, **pipes)
        if mcp:
            client = {"name": "benchmark", "version": "0"}
            greeting = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
            self.send({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": greeting})

    def send(self, message: dict) -> dict:
        print(json.dumps(message), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def ask(self, operation: str, session: str, /, **arguments: object) -> dict:
        return self.send({"operation": operation, "session": session, "arguments": arguments})

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.process.terminate()
        self.process.communicate()


@contextmanager
def store_of(work: Path, size: int, *, model: bool = True, sessions: int = 0) -> Iterator[Store]:
    """Yield a copy of the store of this size, which is built once and kept in `work`."""
    work = work.absolute()
    if not (project := work / "project").exists():
        subprocess.run(["git", "init", "-q", project], check=True)
    if not (
        kept := work / f"{size}-{'vectors' if model else 'keywords'}{f'-{sessions}' * bool(sessions)}"
    ).exists():
        print(f"Building a store of {size:,} notes, once.", file=sys.stderr, flush=True)
        shutil.rmtree(draft := work / "draft", ignore_errors=True)
        with Store(draft, project, model).open() as engine:
            rule, note = Draft(RULE, kind="preference"), Draft(KEYWORD_NOTE, files=["refunds.py"])
            engine.remember_many([rule, note, *drafts(size - 2)])
            _capture_sessions(engine, project, draft / "session.jsonl", sessions)
            if model:  # The largest store is left as after an import, with its background work still to do.
                engine.maintenance.run()
        draft.rename(kept)
    with tempfile.TemporaryDirectory(dir=work) as folder:
        yield Store(Path(shutil.copytree(kept, Path(folder, "store"))), project, model)
