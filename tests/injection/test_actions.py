from datetime import timedelta
from itertools import count
from pathlib import Path

import pytest

from tests.support.cli import refusal, vmem_json
from tests.support.git import git
from tests.support.links import link
from tests.support.store import all_stored, texts
from vmem import Caller, Draft, Edit, Engine
from vmem.errors import InvalidInputError
from vmem.model.clock import Deadline, now
from vmem.model.corrections import widenings
from vmem.model.injection import AgentAction, Turn
from vmem.model.trigger import Trigger
from vmem.servers.calls import Call
from vmem.servers.turns import TURNS


def touch(*paths):
    for path in map(Path, paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()


@pytest.mark.both_backends
def test_a_command_and_a_failure_bring_their_notes_once_for_each_agent(engine):
    engine.remember("Ask first", commands=["git push", "!git push --dry-run"])
    engine.remember("The database listens on 5544", errors=["ECONNREFUSED 127.0.0.1:5432"])
    assert engine.context_for(command="git push --dry-run", session="s").text == ""
    block = engine.context_for(command="make && git push", session="s")
    assert (block.receipt.moment, block.receipt.sent[0].trigger) == (
        "command",
        Trigger("command", "git push"),
    )
    assert engine.receipts.list()[0].text == block.text
    assert engine.context_for(command="git push", session="s").text == ""
    assert texts(engine.context_for(command="git push", session="s", agent="helper").hits) == ["Ask first"]
    output = "Error: connect econnrefused\n 127.0.0.1:5432"
    assert engine.context_for(command="cat log", output=output).text == ""
    for how in ({"command": "make", "failed": True}, {"command": "make | tail"}):
        assert texts(engine.context_for(output=output, **how).hits) == ["The database listens on 5544"]


def test_a_fix_arrives_with_a_failure_that_shares_uncommon_words(engine):
    engine.remember("EADDRINUSE means the old dev server is alive: kill it", kind="fix")
    engine.remember("If the tests fail with an error, run them again", kind="fix")
    failure = "tests failed\nError: listen EADDRINUSE :::3000\nexit code 1"
    [hit] = engine.context_for(command="npm start", output=failure, failed=True).hits
    assert "dev server" in hit.memory.text
    assert (
        engine.context_for(command="x", output="Error: 3 tests failed, exit code 1", failed=True).text == ""
    )


def test_triggers_are_derived_from_what_a_note_names_and_from_its_source(engine):
    touch("api/refunds.py", "api/order_state.py", "web/app.ts", "docs/a.md", "db/migrations/1.sql")
    engine.remember("Amounts in refunds.py are cents, see e.g. ctx.amount")
    engine.remember("Only OrderState may change a status")
    engine.remember("Components are functions", source="web/AGENTS.md")
    engine.remember("Run `make docs` to see the site")
    engine.remember("Never edit what is in db\\migrations\\ by hand")
    assert engine.context_for(["db/migrations/1.sql"], editing=True).hits
    engine.remember("api/refunds.py is generated", files=["docs/**"])
    expected = {"api/refunds.py": "Amounts", "api/order_state.py": "Only", "web/app.ts": "Components"}
    for path, opening in expected.items():
        [hit] = engine.context_for([path], editing=True).hits
        assert hit.memory.text.startswith(opening) and hit.trigger.derived
    assert len(engine.context_for(command="make docs -j2").hits) == 1
    when = engine.triggers.describe(engine.context_for(["api/refunds.py"]).hits[0].memory)
    assert [trigger.pattern for trigger in when.triggers] == ["**/refunds.py"]


def test_a_broad_guess_needs_the_task_to_fit(engine):
    touch(*(f"web/part{number}.ts" for number in range(400)))
    engine.remember("Dialogs trap the keyboard focus", source="web/AGENTS.md")
    with Engine.open(overrides=["injection.start_tokens=0"]) as matching:
        matching.context("tidy the imports", session="other")
        assert matching.context_for(["web/part1.ts"], editing=True, session="other").text == ""
        assert matching.context("the focus ring looks wrong", session="near").text == ""
        assert matching.context_for(["web/part1.ts"], editing=True, session="near").hits


def test_narrow_triggers_come_first_and_what_is_over_the_budget_comes_next(engine):
    touch(*(f"src/{number}.py" for number in range(50)))
    for letter in "abcdefghi":
        engine.remember(f"General convention {letter}" + " and so on" * 60, files=["src/**"])
    engine.remember("About this one", files=["src/1.py"])
    blocks = [engine.context_for([f"src/{n}.py"], session="s") for n in (1, 2, 3)]
    assert blocks[0].hits[0].memory.text == "About this one" and blocks[0].receipt.held
    sent = [hit for block in blocks for hit in block.hits]
    assert len(sent) == len(set(texts(sent))) == 10 and {hit.tier for hit in sent} == {"relevant"}


@pytest.mark.parametrize("action", [{"command": "uv run pytest"}, {"files": ["api/refunds.py"]}])
def test_a_given_trigger_goes_before_any_guess(engine, action):
    touch("api/refunds.py")
    engine.remember_many([f"Check refunds.py with `uv run pytest` {n}" for n in range(3)])
    engine.remember("Given too", files=["api/refunds.py"], commands=["uv run pytest"])
    engine.remember_many(
        [Draft("The model's", files=["api/refunds.py"], commands=["uv"], triggers_by="model")]
    )
    engine.remember("Record the cassettes" + " again" * 50, files=["**/*.py"], commands=["pytest"])
    assert texts(engine.context_for(**action).hits)[1].startswith("Record the cassettes")


def test_a_note_that_shares_a_paths_rare_words_comes_when_the_task_is_about_that_file():
    touch("bots/feishu.ts")
    with Engine.open(overrides=["injection.start_tokens=0"]) as engine:
        engine.remember_many([f"The fern number {n} was planted in spring" for n in range(20)])
        note = engine.remember("Feishu bots retry each webhook").memory
        for session, prompt, editing, expected in (
            ("passing", "tidy the imports", False, []),
            ("about", "rename the feishu helper everywhere in the code base", False, [note.text]),
            ("edit", "tidy the imports", True, [note.text]),
        ):
            assert engine.context(prompt, session=session).text == ""
            assert (
                texts(engine.context_for(["bots/feishu.ts"], editing=editing, session=session).hits)
                == expected
            )


def test_a_folders_rules_all_come_in_that_folder_and_nowhere_else(engine):
    touch("live/socket.py", "docs/limits/index.md")
    rules = ["Keep `limits/` small, and run `make heron`", "Close sockets", "Name things plainly"]
    engine.remember_many(
        [Draft(r, files=["live/**"], source="live/AGENTS.md", triggers_by="file") for r in rules]
    )
    assert engine.context_for(["docs/limits/index.md"], editing=True, session="s").text == ""
    assert engine.context_for(command="make heron", session="s").text == ""
    assert len(engine.context_for(["live/socket.py"], session="t").hits) == 3
    assert texts(engine.context_for(command="cd live && make heron", session="s").hits) == rules[:1]


def test_a_failure_that_was_sent_nothing_can_be_taught(engine, home):
    note = engine.remember("Start the database first").memory
    output = "ok\n/tmp/a/db.js:12: Error: pool walrus is closed\npassword=hunter2hunter2\nExit code 1"
    before = engine.sequence()
    assert engine.context_for(command="npm test", output=output, failed=True, session="s").text == ""
    assert engine.sequence() == before and b"hunter2" not in all_stored(home)
    [error, *_] = widenings(note, engine.triggers.describe(note), engine.injection.recent_actions("s"))
    assert (error.kind, error.value) == ("error", "Error: pool walrus is closed")
    engine.editor.edit(note.id, error.edit)
    assert engine.context_for(command="make", output=output, failed=True).hits
    engine.eraser.purge([note.id])
    assert b"walrus" not in all_stored(home)


def test_files_named_in_a_prompt_or_a_command_count_as_read(engine):
    touch("支付/退款.py", "api/pay.py")
    engine.remember("Whole cents only", files=["支付/*.py", "api/**", "!api/skip.py"])
    assert engine.context("看一下 @支付/退款.py。").hits
    assert engine.context("explain api/pay.py, please").hits
    assert engine.context_for(command="sed -n 1,9p api/pay.py").hits
    assert engine.context_for(["api/skip.py"]).text == engine.context("hello").text == ""


def test_a_file_in_another_worktree_counts(tmp_path):
    git(Path.cwd(), "init")
    git(Path.cwd(), "commit", "--allow-empty", "-m", "first")
    trees = [tmp_path / "beside", Path.cwd() / ".claude/worktrees/inside"]
    for tree in trees:
        git(Path.cwd(), "worktree", "add", str(tree))
    with Engine.open() as engine:
        engine.remember("Whole cents only", files=["api/pay.py"])
        assert all(engine.context_for([str(tree / "api/pay.py")]).hits for tree in trees)


@pytest.mark.both_backends
def test_a_guard_refuses_once_for_each_agent_and_again_after_compaction(engine):
    engine.remember("Ask first", commands=["git push"], guard=True)
    engine.context_for(command="git push", session="s")
    for _ in range(2):
        assert "Ask first" in engine.injection.guard("cd a && git push", session="s").text
        assert engine.injection.guard("cd a && git push", session="s").text == ""
        assert engine.injection.guard("git push", session="s").text == ""
        engine.injection.reset("s")
    assert engine.injection.guard("git push", session="s", agent="helper").text
    assert (
        engine.injection.guard("git pull", session="t").text == engine.injection.guard("git push").text == ""
    )
    engine.pauses.pause()
    assert engine.injection.guard("git push", session="t").text == ""


def test_parallel_calls_are_all_refused_but_a_later_one_passes(engine, monkeypatch):
    def refused(line, session="s"):
        return bool(engine.injection.guard(line, session=session).text)

    engine.remember("Ask first", commands=["git push"], guard=True)
    assert [refused(f"git push {remote}") for remote in "ababc"] == [True, True, False, False, False]
    assert refused("git push a", "prompted") and refused("git push a", "later")
    engine.context("yes, go on", session="prompted")
    assert not refused("git push b", "prompted")
    monkeypatch.setattr("vmem.injection.context.now", lambda: now() + timedelta(seconds=6))
    assert not refused("git push b", "later")


def test_colours_and_links_in_the_output_hide_no_error(engine):
    engine.remember("Bootstrap first", errors=["error TS2307: Cannot find"])
    output = "\x1b[91merror\x1b[0m\x1b[K \x1b]8;;file:///a\x1b\\TS2307\x1b]8;;\x07: \x1b[38:5:9mCannot find"
    assert engine.context_for(command="tsc", output=output, failed=True).hits


@pytest.mark.parametrize(
    ("folder", "line", "expected"),
    [
        ("", "cd api && cat pay.py", True),
        ("", "cd web && cat pay.py", False),
        ("", "pytest api/pay.py::test_cents", True),
        ("web", "cat ../api/pay.py", True),
        ("api", "cd api && cat pay.py", True),
        ("", "Get-Content api\\pay.py", True),
    ],
)
def test_a_named_file_is_looked_for_where_its_command_runs(engine, folder, line, expected):
    touch("api/pay.py", "web/pay.py")
    engine.remember("Whole cents only", files=["api/pay.py"])
    assert bool(engine.injection.at(Turn(folder=folder)).action(AgentAction(command=line)).hits) is expected


def test_a_file_read_through_a_link_brings_the_notes_of_both_names(engine):
    touch("shared/money.py")
    link("money.py", "shared/money.py")
    engine.remember("Whole cents only", files=["shared/**"])
    engine.remember("This is a link", files=["money.py"])
    assert len(engine.context_for(["money.py"]).hits) == 2


def test_a_session_above_a_repository_meets_its_triggers_and_guards(engine):
    touch("shop/api/pay.py", "blog/api/pay.py")
    for name in ("shop", "blog"):
        git(Path(name), "init")
    shop = engine.view(engine.caller, Path("shop").resolve())
    shop.remember("Whole cents only", files=["api/pay.py"])
    shop.remember("Ask first", commands=["git push"], guard=True)
    sessions = count()

    def given(name, **arguments):
        [operation] = (each for each in TURNS if each.name == name)
        agent = engine.view(Caller("agent", "mcp"))
        call = Call(lambda: agent, str(Path.cwd()), str(next(sessions)), deadline=Deadline.after(60))
        return operation.run(call, operation.checked(arguments))["text"]

    for name, expected in (("shop", True), ("blog", False)):
        assert ("cents" in given("action", files=[f"{name}/api/pay.py"])) is expected
        assert ("cents" in given("action", command=f"cat {name}/api/pay.py")) is expected
        assert ("Ask first" in given("guard", command=f"cd {name} && git push")) is expected
        assert ("Ask first" in given("guard", command=f"git -C {name} push")) is expected
        assert ("Ask first" in given("guard", command="git push", folder=f"{name}/api")) is expected
    assert given("guard", command="git push") == ""


def test_a_guard_from_elsewhere_acts_once_it_is_confirmed(engine, tmp_path):
    with Engine.open(tmp_path / "other") as other:
        note = other.remember("Ask first", "global", commands=["git push"], guard=True).memory
        other.exchange.export(tmp_path / "all.json")
    engine.exchange.apply(engine.exchange.plan(tmp_path / "all.json"))
    assert engine.catalog.get(note.id).guard
    assert engine.injection.guard("git push", session="s").text == ""
    engine.editor.edit(note.id, Edit(guard=True))
    assert engine.injection.guard("git push", session="s").text


def test_notes_from_a_file_that_the_host_loads_are_not_sent_to_it(engine):
    touch("CLAUDE.md")
    engine.remember("Ask first", source="CLAUDE.md", commands=["git push"], guard=True)
    rule = engine.remember("Be brief", source="CLAUDE.md", kind="preference").memory
    claude = engine.view(Caller("agent", "claude-code"))
    assert claude.context("be brief", session="s").text == claude.context_for(command="git push").text == ""
    assert claude.injection.guard("git push", session="s").text
    assert engine.view(Caller("agent", "mcp")).context("hello").text
    engine.editor.edit(rule.id, Edit(text="Be very brief"))
    assert texts(claude.context("hello").hits) == ["Be very brief"]


@pytest.mark.parametrize(
    "bad",
    [
        {"files": ["src/[a"]},
        {"files": ["../up"]},
        {"files": ["/elsewhere/a.py"]},
        {"files": ["\\elsewhere\\a.py"]},
        {"files": ["{a,b}" * 9]},
        {"commands": [" "]},
        {"errors": [""]},
        {"guard": True},
    ],
)
def test_a_bad_trigger_is_refused_when_it_is_saved(engine, bad):
    with pytest.raises(InvalidInputError):
        engine.remember("A note", **bad)


def test_patterns_and_output_built_to_backtrack_match_nothing(engine):
    engine.remember("A note", files=["**/a/" * 90 + "b", "*a" * 200 + "b"], errors=["a" * 400 + "b"])
    line = "'\"$(" * 50_000 + "<<a\n" * 50_000
    action = {"command": line, "output": "a" * 5_000_000, "failed": True}
    assert engine.context_for(["a/" * 400 + "a", "a" * 250], **action).text == ""


def test_the_command_line_saves_and_previews_triggers(monkeypatch):
    touch("api/refunds.py")
    monkeypatch.chdir("api")
    git(Path.cwd().parent, "init")
    note = vmem_json("remember", "Cents", "--file", "refunds.py", "--command", "make pay", "--error", "E42")
    assert (note["files"], note["commands"], note["errors"]) == (["api/refunds.py"], ["make pay"], ["E42"])
    for option, value in (("--file", "refunds.py"), ("--command", "make pay"), ("--output", "E42: no")):
        assert "Cents" in vmem_json("context", option, value, "--preview")["text"]
    assert vmem_json("receipts") == []
    assert "empty command" in refusal("remember", "Other", "--command", "")
