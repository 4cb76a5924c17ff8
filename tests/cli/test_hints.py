"""Every command that vmem suggests, in a message, in help or in vmem-tui, runs as it is printed."""

import ast
import re
import shlex
from pathlib import Path

import pytest
from cyclopts import CycloptsError

from tests.support.cli import refusal, vmem, vmem_json
from tests.support.transcripts import write_claude_transcript
from vmem.cli.app import build_app

ROOT = Path(__file__).parents[2]
HINT = re.compile(r"`(vmem [^`]+)`|: (vmem install .+)")
# What stands for a value that is filled in when the hint is printed, or by the person.
FILLED_IN = {
    r"(?<=install )(HOST|\{[^}]*\})": "codex",
    r"(?<=scope merge )\{[^}]*\}": "one other",
    r"(?<=resume )\{[^}]*\}": "--capture",
    r"\{[^}]*\}": "value",
}


def texts(path):
    """Yield the strings that a module can print. Only the command line prints its docstrings."""
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    unprinted = {node.value for node in nodes if isinstance(node, ast.Expr) and path.parent.name != "cli"}
    unprinted |= {part for node in nodes if isinstance(node, ast.JoinedStr) for part in node.values}
    for node in nodes:
        if isinstance(node, ast.JoinedStr):
            yield "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in unprinted:
            yield node.value
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "in_scope":
            yield from (f"`{each.value}`" for each in node.args if isinstance(each, ast.Constant))


def hints(text):
    return [quoted or bare for quoted, bare in HINT.findall(text)]


def test_every_hint_in_the_source_is_a_whole_command():
    paths = [*(ROOT / "engine").rglob("*.py"), *(ROOT / "vmem_tui").rglob("*.py")]
    found = {hint for path in paths for text in texts(path) for hint in hints(text)}
    app, broken = build_app(), []
    for hint in sorted(found):
        line = hint
        for place, value in FILLED_IN.items():
            line = re.sub(place, value, line)
        for command in re.sub(r" [<>] \S+", "", line).split(" && "):
            try:
                app.parse_args(shlex.split(command)[1:], exit_on_error=False, print_error=False)
            except CycloptsError:
                broken.append(hint)
    assert (broken, len(found) > 100) == ([], True)


def follow(printed, start):
    """Run the one hint that starts so, exactly as it was printed, and return its output."""
    [hint] = {hint for hint in hints(printed) if hint.startswith(f"vmem {start}")}
    outcome = vmem(*shlex.split(hint)[1:])
    assert outcome.status == 0, outcome.err
    return outcome.out


@pytest.mark.parametrize("scope", [[], ["--scope", "my other shop"]])
def test_a_hint_reaches_what_the_command_before_it_left(scope, tmp_path):
    vmem("remember", "The API listens on port 8080", *scope)
    disagreeing = vmem("remember", "The API listens on port 9090", *scope).out
    assert "9090" in follow(vmem("recall", "port", *scope).out, "conflicts list")
    follow(disagreeing, "conflicts resolve")
    [kept] = vmem_json("list", *scope)
    assert "9090" in kept["text"]
    assert "saved" in follow(refusal("revert", kept["id"], "0000"), "history")

    Path("guide.md").write_text("Releases are cut on Tuesdays.", encoding="utf-8")
    assert "Published 1" in follow(vmem("kb", "add", "guide.md", *scope).out, "kb commit")

    turns = [("user", "From now on, always store timestamps in UTC."), ("assistant", "Noted.")]
    session = write_claude_transcript(tmp_path / "session.jsonl", turns)
    assert "UTC" in follow(vmem("capture", session, *scope).out, "inbox list")


def test_the_hints_about_scopes_and_pauses_do_what_they_say():
    for name in ("old shop", "new shop"):
        vmem("remember", f"Of the {name}", "--scope", name)
    follow(refusal("scope", "rename", "old shop", "new shop"), "scope merge")
    assert len(vmem_json("list", "--scope", "new shop")) == 2
    vmem("pause", "--here", "--capture")
    assert "Resumed capture" in follow(vmem("doctor").out, "resume")
