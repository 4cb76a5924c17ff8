"""No automatic writer, in any order, brings back what was purged, marked private or said in a pause."""

import tempfile
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from tests.support.cli import vmem_json
from tests.support.embedders import WordEmbedder
from tests.support.store import bytes_under, live_texts
from tests.support.transcripts import START, write_claude_transcript
from vmem import Caller, Engine
from vmem.model.clock import as_of, from_millis
from vmem.model.plan import Review
from vmem.model.transcript import Outline

SECRETS = {
    "Quillmark": "Never deploy on Fridays without asking Quillmark first.",
    "青墨": "以后发布之前必须先通知青墨公司的负责人。",
}
HIDDEN = ("Brightwater", "Tamarind")
HIDING = [
    ("user", "Always bill the client, <private>Brightwater Mills</private>, in euros."),
    ("assistant", "Brightwater is billed in euros from now on."),
    ("user", "Never mention the Tamarind acquisition."),
    ("assistant", "Tamarind stays between us."),
]


class World:
    """Two machines that share a sync folder, and a text that has reached everything that can hold one."""

    def __init__(self, root, text):
        self.root, self.text, self.turns, self.edits = root, text, [], 0
        (root / "project" / "docs").mkdir(parents=True)
        self.here, self.there = (
            Engine.open(
                root / name,
                folder=root / "project",
                overrides=["scope=shop", f"sync.machine={name}"],
                embedder=WordEmbedder(),
            )
            for name in ("here", "there")
        )
        self.here.remember("Releases are cut on Tuesdays")
        self.here.exchange.export(root / "scope.json")
        self.there.exchange.apply(self.there.exchange.plan(root / "scope.json"), Review())
        self.there.remember(text)
        self.turn(), self.prompt(), self.command(), self.snapshot()
        self.memory = self.here.remember(text, kind="preference").memory
        self.prompt(), self.rules(), self.maintain()
        with as_of(from_millis(START + 1500)):
            self.here.pauses.pause(["capture"], session="s3", duration=timedelta(seconds=2))
        self.hiding_session("s3")
        self.here.exchange.export(root / "old.json")
        self.cli("here", "sync", root / "carrier")

    def cli(self, machine, *words):
        with pytest.MonkeyPatch.context() as patched:
            patched.setenv("VMEM_HOME", str(self.root / machine))
            patched.chdir(self.root / "project")
            return vmem_json(*words, "--override", "scope=shop", "--override", f"sync.machine={machine}")

    def turn(self):
        self.turns += [("user", f"Remember this: {self.text}"), ("assistant", f"Noted. {self.text}")]
        self.here.learner.capture(self.transcript("s1"))

    def other_session(self):
        self.here.learner.enqueue(self.transcript("s2"), "s2", str(self.root / "project"))
        self.here.maintenance.run()

    def transcript(self, session):
        return write_claude_transcript(
            self.root / f"{session}.jsonl", self.turns, session, self.root / "project"
        )

    def hiding_session(self, session="fork"):
        self.edits += 1
        turns = [*HIDING, *[("user", "Always write Brightwater's invoices first.")] * self.edits]
        path = write_claude_transcript(self.root / f"{session}.jsonl", turns, session, self.root / "project")
        self.here.learner.summarize(path)

    def lose_sessions(self):
        for path in (self.root / "here").rglob("sessions.db"):
            path.unlink()

    def prompt(self):
        self.here.view(Caller("agent", "test")).context(f"As I said: {self.text}", session="s1")

    def command(self):
        self.here.remember("Commit messages are short", commands=["git commit"])
        self.edits += 1
        self.here.context_for(command=f'git commit -m "{self.text}"', session=f"c{self.edits}")

    def snapshot(self):
        self.here.recaps.save_snapshot(given=Outline(outcome="Going on"))

    def rules(self):
        self.edits += 1
        path = self.root / "project" / "AGENTS.md"
        path.write_text(f"# Rules {self.edits}\n\n- {self.text}\n- Lint before round {self.edits}\n", "utf-8")
        self.cli("here", "import", path, "--yes")

    def documents(self):
        self.edits += 1
        path = self.root / "project" / "docs" / "people.md"
        path.write_text(f"# People\n\nRound {self.edits} has begun. {self.text}\n", "utf-8")
        self.cli("here", "kb", "add", "docs")

    def old_export(self):
        self.cli("here", "import", self.root / "old.json", "--yes")

    def sync(self):
        for machine in ("there", "here", "there", "here"):
            self.cli(machine, "sync", self.root / "carrier", "--yes")

    def maintain(self):
        self.here.maintenance.run()

    def rebuild(self):
        self.here.maintenance.rebuild()

    def restore(self):
        self.cli("here", "backup", "restore", "--yes")

    def holding(self, word, *places):
        forms = (word.lower().encode(), word.encode("unicode_escape").lower())
        return [place for place in places if any(f in bytes_under(self.root / place).lower() for f in forms)]


WRITERS = [
    *("turn", "other_session", "prompt", "command", "snapshot", "rules", "documents"),
    *("old_export", "sync", "maintain", "rebuild", "restore", "hiding_session", "lose_sessions"),
]


@settings(max_examples=4, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(word=st.sampled_from(sorted(SECRETS)), order=st.permutations(WRITERS))
@example(word="青墨", order=WRITERS[::-1])
def test_no_automatic_writer_brings_purged_text_back(word, order, tmp_path):
    world = World(Path(tempfile.mkdtemp(dir=tmp_path)), SECRETS[word])
    with world.here, world.there:
        assert world.holding(word, "here", "here/backups", "carrier") == ["here", "here/backups", "carrier"]
        same = [m.id for m in (hit.memory for hit in world.here.recall(world.text)) if word in m.text]
        world.here.eraser.purge(same)
        assert world.holding(word, "here", "carrier") == []
        for writer in order:
            getattr(world, writer)()
            assert world.holding(word, "here", "carrier") == [], writer
            assert [each for each in HIDDEN if world.holding(each, "here", "there", "carrier")] == [], writer
        assert world.holding(word, "there") == []
        assert "Releases are cut on Tuesdays" in live_texts(world.here)


def test_a_document_purged_while_staged_leaves_the_backups_and_stays_out_when_renamed(engine, home, tmp_path):
    (docs := tmp_path / "docs").mkdir()
    (docs / "deal.md").write_text("# Quillmark\n\nThe contract ends in March.\n")
    engine.library.add(docs)
    engine.maintenance.run()
    engine.library.purge(engine.library.list(), engine.eraser)
    (docs / "deal.md").rename(docs / "other.md")
    assert "was purged" in engine.library.add(str(docs)).skipped[0]
    assert b"Quillmark" not in bytes_under(home)


def test_a_purge_reaches_another_machines_copy_of_an_earlier_wording(engine, tmp_path):
    with Engine.open(tmp_path / "there", embedder=WordEmbedder()) as there:
        there.remember("Quillmark owes us 4000", "global")
        there.exchange.export(tmp_path / "there.json")
    memory = engine.remember("Quillmark owes us 4000", "global").memory
    engine.editor.replace(memory.id, "4000", "5000")
    engine.eraser.purge([memory.id])
    engine.exchange.apply(engine.exchange.plan(tmp_path / "there.json"))
    assert not live_texts(engine)


def test_a_purge_takes_the_command_that_triggered_the_note_from_its_receipt(engine, home):
    memory = engine.remember("Ask first", commands=["Quillmark push"]).memory
    assert engine.context_for(command="Quillmark push", session="s1").text
    engine.eraser.purge([memory.id])
    assert b"Quillmark" not in bytes_under(home)


def test_a_purge_reaches_an_error_that_repeated_the_text(engine, home):
    engine.problems.report("Chat", "The server refused 'Quillmark owes us 4000'.")
    engine.eraser.purge([engine.remember("Quillmark owes us 4000").memory.id])
    assert b"Quillmark" not in bytes_under(home)
    assert engine.problems.get("Chat").message == "The server refused '[purged]'."


def test_a_purge_takes_the_prompts_that_asked_about_a_note_of_the_first_block(engine, home):
    memory = engine.remember("The contract with Quillmark ends in March").memory
    for prompt in ("fix the contract test of the login page", "when does Quillmark's contract end?"):
        engine.context(prompt, session="s1")
    engine.eraser.purge([memory.id])
    assert b"Quillmark" not in bytes_under(home)
    assert b"login page" in bytes_under(home)
