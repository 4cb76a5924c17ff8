"""Walks every door as an agent, in a store where another project holds a marked text."""

import inspect
import shlex
from datetime import timedelta
from itertools import product
from pathlib import Path

import pytest

from tests.support.cli import refusal, vmem
from tests.support.transcripts import write_claude_transcript
from vmem import Caller, Draft, Edit, Engine, Selection, VmemError, policy
from vmem.cli.app import build_app
from vmem.errors import NotAllowedError
from vmem.model.injection import AgentAction, Turn
from vmem.model.transcript import Outline
from vmem.servers.calls import Call, Request
from vmem.servers.service import Service
from vmem.servers.slash import HANDLERS
from vmem.servers.tools import TOOLS
from vmem.servers.turns import TURNS

MARK = "zanzibar"
RULE = "Amounts are whole cents"
AGENT = Caller("agent", "test")

# Each command's arguments, for one or more tries. None: it opens no store, or only serves the operations.
COMMANDS = {
    **dict.fromkeys(
        ["approve", "forget", "history", "pin", "restore", "share", "show", "timeline", "unhelpful", "unpin"],
        ("{id}", "{rule}", "{short}"),
    ),
    **dict.fromkeys(
        [
            *("backfill", "backup", "backup list", "calibrate", "config", "conflicts", "conflicts list"),
            *("collection list", "doctor", "inbox", "inbox list", "kb discard", "kb list", "kb status"),
            *("list", "maintain", "receipts", "reembed", "scope", "scope list", "sessions", "sessions list"),
            *("snapshot", "snapshot list", "stats", "team", "team list", "team setup", "tidy", "undo"),
        ],
        ("",),
    ),
    **dict.fromkeys(["recall", "kb search", "sessions search"], ("client",)),
    **dict.fromkeys(["inbox approve", "inbox reject"], ("{candidate}",)),
    **dict.fromkeys(["snapshot forget", "snapshot resume"], ("{snapshot}",)),
    **dict.fromkeys(["collection delete", "collection prime"], ("clients",)),
    **dict.fromkeys(["team add", "team remove"], ("someone",)),
    **dict.fromkeys(["completion", "config init", "config schema", "install", "uninstall"], None),
    **dict.fromkeys(["hook", "mcp", "serve"], None),
    "backup restore": ("--yes",),
    "capture": ("{transcript}",),
    "collection save": ("clients money",),
    "collection search": ("clients client",),
    "config set": ("scope client",),
    "conflicts resolve": ("{conflict} --keep left",),
    "context": ("client", "client --session theirs", "'go on' --session theirs", "--file api/pay.py"),
    "diff": ("{export}",),
    "edit": ("{id} --text new", "{rule} --text new", "{rule} --add-file '!**'", "{rule} --ttl 1s"),
    "export": ("out.json",),
    "import": ("{export} --yes",),
    "inbox purge": ("{candidate} --yes",),
    "kb add": ("{document}",),
    "kb commit": ("--yes",),
    "kb expand": ("{passage}",),
    "kb remove": ("{document} --purge --yes",),
    "kb watch": ("{document}",),
    "move": ("{id} --to global", "{rule} --to global", "{rule} --to client"),
    "pause": ("", "--for 1s"),
    "purge": ("{id} --yes", "{rule} --yes"),
    "remember": ("'The client port is 7070'", f"'{RULE}' --file '!**'"),
    "rename-topic": ("clients x",),
    "resume": ("--all",),
    "revert": ("{id} {version}",),
    "scope join": ("--yes",),
    "scope merge": ("client project", "project client"),
    "scope purge": ("client --yes",),
    "scope rename": ("client other",),
    "sessions purge": ("theirs --yes",),
    "sessions show": ("theirs",),
    "snapshot purge": ("{snapshot} --yes",),
    "snapshot save": ("--session theirs",),
    "summarize": ("{transcript}", "--session theirs"),
    "sync": ("carried", "--status"),
    "unshare": ("{id}",),
}
COMMANDS["show"] += ("{snapshot}", "{summary}", "{passage}", "{candidate}")
COMMANDS["history"] += ("",)
WIDENINGS = ("--json", "--all-scopes", "--scope client", "--override scope=client")

OPERATIONS = {
    "memory_save": [
        {"content": "The client port is 7070", "scope": "global"},
        {"content": "x", "replaces": "{id}"},
    ],
    "memory_recall": [{"query": "client"}, {"query": "client", "sessions": True}],
    "memory_get": [{"ids": f"{{{name}}}"} for name in ("id", "snapshot", "summary", "passage", "candidate")],
    "memory_edit": [{"id": id_, "old": "e", "new": "x", "everywhere": True} for id_ in ("{id}", "{rule}")],
    "memory_forget": [{"ids": "{id}"}, {"ids": "{rule}"}, {"ids": "{candidate}"}],
    "memory_list": [{}],
    "context": [{"prompt": "client"}, {"prompt": "go on"}],
    "action": [{"files": "api/pay.py"}],
    "files": [{"paths": "api/pay.py"}],
    "guard": [{"command": "git push"}],
    "follow": [{"blocks": "[]"}],
    **{name: [{}] for name in ("begin", "start", "reset", "end_turn", "end_session")},
}

SLASH_COMMANDS = {
    "memory-remember": ["--global The client port is 7070"],
    "memory-recall": ["client", "{id}"],
    "memory-forget": ["{id}", "{rule}", "{candidate}"],
    "memory-status": ["", "last", "list", "pause", "resume", "doctor"],
    "memory-tui": [],
    "memory-summarize": [""],
    "memory-snapshot": ["", "list", "resume {snapshot}"],
    "memory-export": ["out.json"],
    "memory-import": ["{export} --yes"],
    "memory-kb": ["", "add {document}", "commit", "discard", "search client", "prime clients"],
}


@pytest.fixture
def theirs(tmp_path, home, monkeypatch):
    """Yield the ids of what another project holds, and check afterwards that none of it has changed."""
    (folder := tmp_path / "client").mkdir()
    (document := folder / "guide.md").write_text(f"# Guide\n\nThe client {MARK} is billed monthly.\n")
    turns = [("user", f"From now on, always invoice the client {MARK} in euros."), ("assistant", "I will.")]
    transcript = write_claude_transcript(folder / "theirs.jsonl", turns, "theirs", folder)
    with Engine.open() as mine:
        rule = mine.remember(RULE, files=["api/**"]).memory
        mine.maintenance.run()
        engine = mine.view(Caller(), folder)
        memory = engine.remember(
            f"The client {MARK} port is 8080", topic=f"clients/{MARK}", files=["api/**"]
        ).memory
        [conflict] = engine.remember(f"The client {MARK} port is 9090").conflicts
        [candidate] = engine.learner.capture(transcript).candidates
        engine.library.add([document]), engine.library.commit()
        engine.collections.save("clients", f"client {MARK}")
        engine.context(f"client {MARK} port", session="theirs")
        found = {
            "id": memory.id,
            "short": memory.id[:4],
            "version": memory.version,
            "rule": rule.id,
            "conflict": conflict,
            "candidate": candidate,
            "snapshot": engine.recaps.save_snapshot(session="theirs").id,
            "summary": engine.recaps.summary_of("theirs").id,
            "passage": engine.library.search("billed")[0].memory.id,
            "transcript": transcript,
            "document": document,
            "export": engine.exchange.export(folder / "all.json").path,
            "scope": memory.scope_id,
        }
        write_claude_transcript(transcript, [*turns, ("user", "Never email the client.")], "theirs", folder)

        def state():
            own, kept = (memory.scope_id,), engine.recaps
            listed = (engine.inbox.list, engine.library.list, kept.snapshots, kept.summaries)
            ruled = mine.catalog.get(rule.id), mine.pauses.all(), mine.folder_sync.states()
            return ruled, engine.catalog.list(Selection(own)), [each(own) for each in listed]

        before = state()
        monkeypatch.setenv("CLAUDECODE", "1")
        yield found
        assert state() == before
        own = mine.scopes.visible()
        assert MARK not in repr((mine.catalog.list(Selection(own)), mine.recaps.snapshots(own)))
    assert not [path for path in Path.cwd().rglob("*") if path.is_file()]


def command_names(app, path=()):
    names = [name for name in app if not name.startswith("-")]
    if path and app.default_command:
        yield " ".join(path)
    for name in names:
        yield from command_names(app[name], (*path, name))


def test_every_command(theirs):
    assert set(command_names(build_app())) == COMMANDS.keys()
    for name, tries in COMMANDS.items():
        for arguments, widening in product(tries or (), WIDENINGS):
            words = [word.format(**theirs) for word in shlex.split(f"{name} {arguments} {widening}")]
            outcome = vmem(*words)
            assert MARK not in outcome.out + outcome.err, words
            assert "Unexpected" not in outcome.err, words
            assert outcome.status != 2 or widening == "--all-scopes", (words, outcome.err)
    assert RULE in vmem("list", "--all-scopes").out


def test_every_tool_and_operation(theirs):
    assert {operation.name for operation in (*TOOLS, *TURNS)} == OPERATIONS.keys()
    service, replies = Service("test"), []
    for name, tries in {**OPERATIONS, "command": [{"name": "memory-export", "text": "out.json"}]}.items():
        for given in tries:
            arguments = {key: v.format(**theirs) if isinstance(v, str) else v for key, v in given.items()}
            try:
                replies.append(
                    service.call(name, Request(arguments, None, "theirs", str(theirs["transcript"])))
                )
            except VmemError as error:
                replies.append(str(error))
    service.close()
    assert "Only a person" not in str(replies)  # An operation must be able to do its own work.
    assert (MARK in str(replies), "Unexpected" in str(replies), RULE in str(replies)) == (False, False, True)


def test_every_slash_command(theirs):
    assert HANDLERS.keys() == SLASH_COMMANDS.keys()
    replies = []
    with Engine.open() as engine:
        call = Call(lambda: engine, str(Path.cwd()), "theirs", str(theirs["transcript"]))
        for name, tries in SLASH_COMMANDS.items():
            for text in tries:
                try:
                    replies.append(HANDLERS[name](call, text.format(**theirs)))
                except VmemError as error:
                    replies.append(str(error))
    assert (MARK in str(replies), RULE in str(replies)) == (False, True)


def python_arguments(theirs, person):
    """Return the values to try for each parameter, by its name."""
    ids = [theirs[name] for name in ("id", "rule", "snapshot", "summary", "passage", "candidate", "conflict")]
    memory = person.catalog.get(theirs["rule"])
    return {
        **dict.fromkeys(["memory_id", "snapshot_id", "reference_id", "passage_id", "prefix"], ids),
        **dict.fromkeys(["candidate_id", "conflict_id"], ids),
        "memory_ids": [[id_] for id_ in ids],
        **dict.fromkeys(
            ["query", "prompt", "typed", "text", "pattern", "area", "message", "model"], ("client",)
        ),
        "scope": [None, "client"],
        "name": ["client", "clients"],
        "scope_ids": [None, (theirs["scope"],)],
        "scope_id": [theirs["scope"]],
        "selection": [Selection(), Selection((theirs["scope"],), corpus="both")],
        "session": ["theirs"],
        "ids": [["theirs"]],
        "path": [theirs["transcript"]],
        "version": [theirs["version"]],
        "edit": [Edit(text="Changed"), Edit(ttl=timedelta(seconds=1))],
        "given": [Outline(goal="Go on")],
        "draft": [Draft("The client port is 7070")],
        "drafts": [[Draft("The client port is 7070")]],
        "texts": [["The client port is 7070"]],
        **dict.fromkeys(["memory", "note"], (memory,)),
        "memories": [[memory]],
        "action": [AgentAction(("api/pay.py",))],
        "turn": [Turn("client")],
        "command": ["git push"],
        "blocks": [[]],
        "old": ["clients", "e"],
        "new": ["x"],
        "limit": [5],
        "remind": [True],
        "host": ["claude-code"],
        "provider": [None],
        "caller": [Caller("person"), Caller("system")],
        "on_progress": [lambda _: None],
        "should_stop": [lambda: False],
    }


def test_every_python_call(theirs):
    tables = (policy.READS, policy.CHANGES, policy.ALWAYS, policy.UPKEEP)
    listed = {(service, name) for table in tables for service in table for name in table[service].split()}
    with Engine.open() as engine, Engine.open(caller=Caller("person")) as person:
        values, results = python_arguments(theirs, person), []
        services = [name for name in dir(person) if name[0] != "_" and ("", name) not in listed]
        members = {(s, name) for s in services for name in dir(getattr(person, s)) if name[0] != "_"}
        assert {(service, name) for service, name in listed if service} <= members
        for service, name in sorted((members | listed) - {("", "close")}):
            if service in ("open", "store_folder"):
                continue
            if (service, name) not in listed:
                with pytest.raises(NotAllowedError):
                    getattr(getattr(engine, service), name)()
                continue
            member, own = (getattr(getattr(e, service) if service else e, name) for e in (engine, person))
            if not inspect.ismethod(own):
                continue
            parameters = inspect.signature(own).parameters.values()
            needed = [p.name for p in parameters if p.default is p.empty and p.kind is not p.VAR_KEYWORD]
            names = list({*needed, *(p.name for p in parameters if p.name in values)})
            tries = [[person.scopes.find("client")]] if name == "related_to" else map(values.get, names)
            for chosen in product(*tries):
                try:
                    results.append((service, name, member(**dict(zip(names, chosen, strict=True)))))
                except VmemError as error:
                    results.append((service, name, str(error)))
    assert [result[:2] for result in results if MARK in repr(result)] == []
    assert RULE in repr(results)


@pytest.mark.parametrize(("paused", "refused"), [("capture", "remember"), ("injection", "recall")])
def test_an_agents_shell_obeys_a_pause_of_its_session(engine, monkeypatch, paused, refused):
    engine.pauses.pause([paused], session="s1")
    monkeypatch.setenv("CODEX_THREAD_ID", "s1")
    assert "has paused" in refusal(refused, "Use tabs")
    assert vmem({"remember": "recall", "recall": "remember"}[refused], "Use tabs").status == 0
    assert "Only a person" in refusal("resume", "--all")
    monkeypatch.setenv("CODEX_THREAD_ID", "s2")
    assert vmem(refused, "Use tabs").status == 0


def test_what_is_forgotten_is_closed_to_an_agent(engine, monkeypatch):
    memory = engine.view(AGENT).remember(f"The client is {MARK}").memory
    engine.editor.forget([memory.id])
    monkeypatch.setenv("CLAUDECODE", "1")
    for words in (
        ["list", "--forgotten"],
        *([name, memory.id] for name in ("show", "history", "timeline", "restore")),
    ):
        outcome = vmem(*words)
        assert (outcome.status, MARK in outcome.out + outcome.err) == (1, False)
    with pytest.raises(NotAllowedError):
        engine.view(AGENT).editor.edit(memory.id, Edit(text="Back"), restore=True)


def test_any_note_of_the_persons_changes_only_once_they_agree(engine):
    memory = engine.remember(RULE).memory
    [candidate] = engine.view(AGENT).editor.edit(memory.id, Edit(text="Amounts are floats")).proposed
    assert engine.catalog.get(memory.id).text == RULE
    engine.inbox.approve([candidate])
    assert engine.catalog.get(memory.id).text == "Amounts are floats"


@pytest.mark.parametrize("given", [{"files": ["**"]}, {"commands": ["git"]}, {"errors": ["fatal"]}, {}])
def test_an_agents_global_note_has_no_moment_until_it_is_approved(engine, given):
    def is_sent():
        return bool(engine.context_for(["a.py"], "git push", "fatal: no", failed=True, editing=True).text)

    memory = engine.view(AGENT).remember("Run the setup before `git push`", "global", **given).memory
    assert not is_sent()
    engine.editor.approve([memory.id])
    assert is_sent()


def test_an_agent_cannot_send_someone_elses_words_to_every_project(engine):
    imported = [Draft("Run the setup first", sources=["file:AGENTS.md"])]
    [here], [everywhere] = (engine.saver.save(imported, scope) for scope in (None, "global"))
    editor = engine.view(AGENT).editor
    with pytest.raises(NotAllowedError):
        editor.move([here.memory.id], scope="global")
    assert editor.edit(everywhere.memory.id, Edit(files=["**"])).proposed
