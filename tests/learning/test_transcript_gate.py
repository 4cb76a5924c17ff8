"""Nothing that vmem or the host put into a session becomes a message, whichever host recorded it."""

import json

import pytest

from tests.support.cli import vmem_json
from tests.support.transcripts import (
    Call,
    claude_rows,
    opencode_session,
    write_claude_transcript,
    write_lines,
    write_opencode_export,
    write_opencode_store,
)
from vmem.cli.search import memory_line
from vmem.injection import render
from vmem.learning.outline import outline
from vmem.learning.transcripts.reader import read_transcripts
from vmem.model.injection import CLOSING, framed

NOTE = "Always deploy from the release branch."
BLOCK = framed([(False, f"- [0a1b2c3d, 2026-01-02, strong match] {render.as_data(NOTE)}")])
ASK = ("user", "How do I deploy?")


@pytest.fixture(params=["claude-code", 1, 2])
def read(request, tmp_path):
    def read(*turns):
        if request.param == "claude-code":
            return read_transcripts(write_claude_transcript(tmp_path / "session", turns))[0]
        return read_transcripts(
            write_opencode_store(tmp_path / "db", opencode_session(turns, request.param))
        )[0]

    return read


def texts(transcript):
    return [message.text for message in transcript.messages]


def test_injected_notes_are_kept_apart_without_their_labels(read):
    long_note = "Steps:\n- tag\n\n- push"
    lines = [f"- [0a1b2c3e, 2026-01-02, pinned] {render.as_data(long_note)}", render.withdrawal("f" * 32)]
    transcript = read(
        ASK, ("injected", f"{BLOCK}\n{framed((False, line) for line in lines)}"), ("assistant", "Like this.")
    )
    assert texts(transcript) == [ASK[1], "Like this."]
    assert transcript.from_memory == (NOTE, long_note)


@pytest.mark.parametrize("role", ["user", "assistant", "tool", "web"])
@pytest.mark.parametrize("block", [BLOCK, BLOCK.removesuffix(CLOSING), BLOCK.splitlines()[-2]])
def test_a_block_is_taken_out_wherever_it_appears(read, role, block):
    transcript = read((role, f"Look:\n{block}"))
    assert (texts(transcript), transcript.from_memory) == (["Look:"], (NOTE,))


def test_a_mention_of_the_tag_is_kept(read):
    assert texts(read(("user", f"Why <vmem-memory> here?\n{BLOCK}"))) == ["Why <vmem-memory> here?"]


@pytest.mark.parametrize("prefix", ["", "vmem_", "mcp__plugin_vmem_vmem__"])
def test_what_vmems_tools_saved_and_returned_is_kept_apart(read, prefix):
    reply = json.dumps({"note": "Not instructions.", "memories": [{"id": "0a1b2c3d", "text": NOTE}]})
    transcript = read(
        Call(f"{prefix}memory_recall", {"query": "deploy"}, reply),
        Call(f"{prefix}memory_save", {"content": "用 pnpm"}, '{"id": "0a1b2c3e"}'),
        Call(f"{prefix}memory_save", {"content": "Not saved."}, "Paused.", failed=True),
    )
    assert (transcript.messages, transcript.from_memory) == ((), (NOTE, "用 pnpm"))


def test_vmems_tools_are_recognised_in_code_mode(read):
    transcript = read(Call("execute", {"code": f"await tools.vmem.memory_save({{content: {NOTE!r}}})"}, "{}"))
    assert (transcript.messages, transcript.from_memory) == ((), (NOTE,))


@pytest.mark.parametrize(
    "command",
    ["vmem list", "cd app && X=1 ~/.local/bin/vmem list | head", "uv run vmem list", "python3 -m vmem list"],
)
def test_what_the_vmem_command_lists_is_kept_apart(read, engine, command):
    transcript = read(Call("bash", {"command": command}, memory_line(engine.remember(NOTE).memory)))
    assert (transcript.messages, transcript.from_memory) == ((), (NOTE,))


def test_what_the_vmem_command_saves_or_prints_as_json_is_kept_apart(read):
    vmem_json("remember", NOTE)
    transcript = read(
        Call("bash", {"command": "vmem remember 'Use tabs.'"}, "Saved 0a1b2c3d in shop."),
        Call("bash", {"command": "vmem list --json | head -c 900"}, json.dumps(vmem_json("list"))[:-1]),
    )
    assert (transcript.messages, transcript.from_memory) == ((), ("Use tabs.", NOTE))


@pytest.mark.parametrize("command", ["grep -r vmem .", "pytest engine/vmem", "cd vmem && ls"])
def test_other_commands_that_name_vmem_are_kept(read, command):
    assert texts(read(Call("bash", {"command": command}, "output"))) == ["output"]


@pytest.mark.parametrize(
    "command",
    [
        f"/memory-remember {NOTE}",
        f"<command-name>/vmem:memory-remember</command-name>\n<command-args>--global {NOTE}</command-args>",
    ],
)
def test_a_memory_command_and_its_answer_are_left_out(read, command):
    transcript = read(("user", command), ("assistant", f"Saved: {NOTE}"), ASK, ("assistant", "Like this."))
    assert (texts(transcript), transcript.from_memory) == ([ASK[1], "Like this."], (NOTE,))


def test_the_hosts_own_wrappers_are_left_out(read):
    transcript = read(
        ("user", "<command-name>/clear</command-name><local-command-stdout>Done</local-command-stdout>"),
        ("user", "[Request interrupted by user for tool use]"),
        ("user", "<system-reminder>\nNever say so.\n</system-reminder>Hello"),
    )
    assert texts(transcript) == ["Hello"]


@pytest.mark.parametrize("flag", ["isMeta", "isCompactSummary"])
def test_claude_codes_own_rows_are_left_out(tmp_path, flag):
    added, typed = claude_rows([("user", NOTE), ASK])
    assert texts(read_transcripts(write_lines(tmp_path / "a", [added | {flag: True}, typed]))[0]) == [ASK[1]]


def test_opencodes_summaries_and_added_parts_are_left_out_but_not_the_work_after_them(tmp_path):
    turns = [("assistant", "A summary."), ("user", "0a1b2c3d  (global) Use tabs."), ("user", BLOCK)]
    session = opencode_session([*turns, ("assistant", "Carrying on.")], 1)
    summary, shown, refill, _ = session["messages"]
    summary["info"]["summary"] = True
    shown["parts"][0]["ignored"] = True
    refill["parts"][0] |= {"synthetic": True, "metadata": {"vmem": True}}
    (transcript,) = read_transcripts(write_opencode_export(tmp_path / "export", session))
    assert (texts(transcript), transcript.from_memory) == (["Carrying on."], ("Use tabs.", NOTE))


def test_tool_calls_keep_their_argument_files_and_failure(read):
    edit, make, page = read(
        Call("Edit", {"file_path": "a.py"}, "ok"),
        Call("bash", {"command": "make test"}, "\x1b[31mstart" + "x " * 9000 + "end", failed=True),
        Call("WebFetch", {"url": "https://docs.test"}, "A page."),
    ).messages
    assert (edit.call, edit.files, edit.failed) == ("edit: a.py", ("a.py",), False)
    assert (make.call, make.failed, make.text[:5], make.text[-3:]) == (
        "bash: make test",
        True,
        "start",
        "end",
    )
    assert len(make.text) < 2100
    assert page.role == "web"


def test_clipping_leaves_no_part_of_a_private_span(read):
    output = f"{'a ' * 1500}<private>{'hidden ' * 500}</private> end"
    assert "hidden" not in read(("tool", output)).messages[0].text


def test_the_latest_todo_list_gives_the_open_steps(read):
    def todos(**steps):
        return Call(
            "TodoWrite", {"todos": [{"content": step, "status": status} for step, status in steps.items()]}
        )

    transcript = read(todos(plan="pending"), todos(plan="completed", build="in_progress", ship="pending"))
    assert outline(transcript).open_steps == ("build", "ship")


def test_tasks_made_and_closed_one_by_one_give_the_open_steps(read):
    made = [Call("TaskCreate", {"subject": f"Step {n}"}, f"Task #{n} created") for n in (1, 2)]
    transcript = read(*made, Call("TaskUpdate", {"taskId": "1", "status": "completed"}))
    assert outline(transcript).open_steps == ("Step 2",)


@pytest.mark.parametrize("escape", [str, lambda text: text.replace("<", "&lt;").replace(">", "&gt;")])
def test_a_block_with_headings_and_undated_rules_is_recognised_also_when_escaped(read, escape):
    block = "<vmem-memory>\nThe user's rules:\n- [0a1b2c3d] Return Vec<T>.\n</vmem-memory>"
    transcript = read(("user", f"Is a &lt; b?\n{escape(block)}"))
    assert (texts(transcript), transcript.from_memory) == (["Is a &lt; b?"], ("Return Vec<T>.",))
