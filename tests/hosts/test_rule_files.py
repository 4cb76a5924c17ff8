"""Keeps vmem's table of the rule files that each host loads true to the real hosts."""

import json
import re
import subprocess
from functools import partial

import pytest

from tests.hosts.agents import ClaudeCode, Codex, Copilot, Gemini, Opencode, Pi, Qwen
from vmem.injection.host_files import loaded_by

NAMES = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", "QWEN.md"]
FILES = [
    *NAMES,
    *(f"api/{name}" for name in NAMES),
    ".claude/rules/a.md",
    ".cursorrules",
    ".cursor/rules/a.mdc",
    ".windsurfrules",
    ".clinerules",
    ".github/copilot-instructions.md",
]
HOSTS = {host.name: host for host in (ClaudeCode, Codex, Pi, Gemini, Qwen, Copilot)}


@pytest.mark.parametrize("name", [*HOSTS, "opencode-1", "opencode-2"])
def test_a_note_is_kept_from_a_host_just_when_the_host_loads_its_file(name, engine, model, tmp_path):
    agent = HOSTS.get(name, partial(Opencode, 1 + name.endswith("2")))(tmp_path, model)
    subprocess.run(["git", "init", "-q"], check=True)
    for file in [*FILES, "api/app.py"]:
        (agent.project / file).parent.mkdir(parents=True, exist_ok=True)
        (agent.project / file).write_text(f"- Written in ({file}).\n" if file in FILES else "x = 1\n")
    model.script = [agent.read("api/app.py")]
    loaded = set(re.findall(r"Written in \((.*?)\)", json.dumps(agent.ask("hello")[-1])))
    has = loaded_by(re.sub(r"-\d", "", name), agent.project)
    notes = [engine.remember(f"Written in ({file}).", source=file).memory for file in FILES]
    assert {note.source for note in notes if has(note)} == loaded
