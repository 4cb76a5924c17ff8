"""A host that vmem has never heard of, added by one module outside the package."""

import json
import os
import subprocess
from pathlib import Path

from tests.servers.processes import VMEM

MODULE = """
from vmem.hosts import layouts
from vmem.ports.hosts import RuleFiles, EventFields, Hooks, Host, Opening


class Toy(Host):
    name, title, program, folder = "toy", "Toy", "toy", ".toy"
    hooks = Hooks({"asked": "prompt", "done": "turn_end"}, fields=EventFields(("chat",), transcript="log"))
    rule_files = RuleFiles((("AGENTS.md",),))

    def setup(self, launch):
        return layouts.own_folder(self.home() / "vmem", {"run.json": layouts.hook_command(self, launch)})

    def notes_reply(self, event, text, line):
        return {"tell": text}

    def transcripts(self, project):
        return self.home().glob("chats/*.log")

    def opening(self, rows):
        return Opening(rows[0].data["toy"], rows[0].data["in"]) if rows and "toy" in rows[0].data else None

    def read(self, rows, collector):
        for row in rows:
            if "typed" in row.data:
                collector.user(row.id, row.data["typed"], None)
"""


def vmem(*words):
    return subprocess.check_output([*VMEM, *words], stdin=subprocess.DEVNULL, text=True)


def chat(name, typed):
    path = Path.home() / f".toy/chats/{name}.log"
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"{json.dumps({'toy': name, 'in': str(Path.cwd())})}\n{json.dumps({'typed': typed})}\n")
    return str(path)


def test_it_is_installed_gets_notes_and_is_learnt_from(engine, tmp_path, monkeypatch):
    (package := tmp_path / "site/toy-1.dist-info").mkdir(parents=True)
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: toy\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[vmem.hosts]\ntoy = toy_host:Toy\n")
    (package.parent / "toy_host.py").write_text(MODULE)
    monkeypatch.setenv("PYTHONPATH", str(package.parent), prepend=os.pathsep)
    engine.remember("Use pnpm", pinned=True)

    vmem("install", "toy", "--deadline", "60")
    command = json.loads((Path.home() / ".toy/vmem/run.json").read_bytes())

    def fire(name, **fields):
        event = {"hook_event_name": name, "chat": "live", **fields}
        return subprocess.check_output(command, input=json.dumps(event), text=True)

    assert "Use pnpm" in json.loads(fire("asked", prompt="hello"))["tell"]
    fire("done", log=chat("live", "Never use temporary tables in reports."))
    vmem("maintain")
    assert [candidate.text for candidate in engine.inbox.list()] == ["Never use temporary tables in reports."]
    chat("past", "The walrus export is slow")
    vmem("backfill")
    assert "walrus export" in vmem("sessions", "search", "walrus")
    vmem("uninstall", "toy")
    assert not (Path.home() / ".toy/vmem").exists()
