"""Keeps what vmem believes of the rule files that each host loads true to the real hosts."""

import json
import re
import subprocess
from functools import partial
from pathlib import Path

import pytest

from tests.hosts.agents import ClaudeCode, Codex, Copilot, Gemini, Opencode, Pi, Qwen
from vmem import Draft
from vmem.injection.host_files import HostFiles
from vmem.model.injection import AgentAction, Turn
from vmem.ports.hosts import find_host
from vmem.sessions.trails import Trail

NAMES = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", "QWEN.md"]
SCOPED = {
    f"{folder}/{place}{suffix}": f"---\n{key}: {place}/**\n---\n"
    for place in ("api", "web", "lib")
    for folder, suffix, key in (
        (".claude/rules", ".md", "paths"),
        (".qwen/rules", ".md", "paths"),
        (".github/instructions", ".instructions.md", "applyTo"),
    )
}
FILES = {
    **{name: f"See `@docs/code.md` and @docs/{name[0]}.md too.\n\n" for name in NAMES},
    **{f"docs/{name[0]}.md": "@deep.md\n\n" for name in NAMES},
    **{f"{folder}/{name}": "" for folder in ("api", "web", "lib") for name in NAMES},
    **dict.fromkeys(("docs/code.md", "docs/deep.md", ".claude/rules/a.md", ".cursorrules"), ""),
    **dict.fromkeys((".cursor/rules/a.mdc", ".clinerules", ".github/copilot-instructions.md"), ""),
    **SCOPED,
}
HOSTS = {host.name: host for host in (ClaudeCode, Codex, Pi, Gemini, Qwen, Copilot)}


@pytest.fixture
def notes(engine):
    subprocess.run(["git", "init", "-q"], check=True)
    for file in [*FILES, "api/app.py", "web/app.py", "lib/app.py"]:
        Path(file).parent.mkdir(parents=True, exist_ok=True)
        text = f"{FILES[file]}- Written in ({file}).\n" if file in FILES else "x = 1\n"
        Path(file).write_text(text, encoding="utf-8")
    scoped = {file: {"files": [FILES[file].split()[2]], "triggers_by": "file"} for file in SCOPED}
    drafts = [Draft(f"Written in ({file}).", source=file, **scoped.get(file, {})) for file in FILES]
    return [saved.memory for saved in engine.remember_many(drafts)]


def believed(name, notes, actions, **turn):
    trail, root = Trail(), Path.cwd()
    files = HostFiles(re.sub(r"-\d", "", name), root, Turn(began_in=str(root), **turn), lambda: trail)
    for action in actions:
        trail = trail.after(root, files.met_in(action, action.command.split()[-1:]))
    return {note.source for note in notes if files.has(note)}


def loaded(request):
    return set(re.findall(r"Written in \((.*?)\)", json.dumps(request)))


@pytest.mark.parametrize("name", [*HOSTS, "opencode-1", "opencode-2"])
def test_a_note_is_kept_from_a_host_just_when_the_host_loads_its_file(name, notes, model, tmp_path):
    agent = HOSTS.get(name, partial(Opencode, 1 + name.endswith("2")))(tmp_path, model)
    commands = ["cat web/app.py", "sed -i s/x/y/ lib/app.py"] if name in HOSTS else []
    model.script = [agent.read("api/app.py"), *map(getattr(agent, "shell", None), commands)]
    actions = [AgentAction(("api/app.py",)), *(AgentAction(command=command) for command in commands)]
    host = find_host(re.sub(r"-\d", "", name))
    for file in host.rule_files.personal:
        agent.write(f"{host.folder}/{file}", f"- Written in (~/{file}).\n")
    personal = {f"~/{file}" for file in host.rule_files.personal[:1]}
    assert believed(name, notes, actions) | personal == loaded(agent.ask("hello")[-1])


def test_claude_code_falls_back_on_agents_md_and_some_subagents_start_bare(notes, model, tmp_path):
    agent, read = ClaudeCode(tmp_path, model), [AgentAction(("api/app.py",))]
    [step] = agent.delegate()
    step["arguments"]["subagent_type"] = "Explore"
    model.script = [step, agent.read("api/app.py")]
    assert believed(agent.name, notes, read, agent_type="Explore") == loaded(agent.ask("hello")[-2])
    for file in ("CLAUDE.md", "api/CLAUDE.md"):
        Path(file).unlink()
    for _ in ("without", "with a CLAUDE.md above the repository"):
        model.script = [agent.read("api/app.py")]
        assert believed(agent.name, notes, read) == loaded(agent.ask("hello")[-1])
        (tmp_path / "CLAUDE.md").write_text("- Above\n", encoding="utf-8")
