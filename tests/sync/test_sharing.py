"""A team's notes, shared through its repository."""

import re
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from subprocess import CalledProcessError

import pytest

from tests.support.cli import refusal, vmem, vmem_json
from tests.support.git import commit, git, repository
from tests.support.store import live_texts
from tests.support.sync import take
from vmem import Draft, Edit, Engine, Selection
from vmem.curation.guards import confirmed_commands
from vmem.errors import InvalidInputError, StaleEditError
from vmem.servers.calls import Request
from vmem.servers.service import Service

SHOWN = (
    "text",
    "title",
    "kind",
    "topic",
    "tags",
    "importance",
    "files",
    "commands",
    "errors",
    "cues",
    "guard",
)


@dataclass
class Clone:
    folder: Path
    engine: Engine

    @property
    def file(self):
        return self.folder / "VMEM.md"

    def note(self, word):
        [found] = (memory for memory in self.engine.catalog.list(Selection()) if word in memory.text)
        return found

    def notes(self):
        return sorted([getattr(m, name) for name in SHOWN] for m in self.engine.catalog.list(Selection()))

    def share(self, *drafts):
        return self.engine.sharing.share([saved.memory.id for saved in self.engine.remember_many(drafts)])

    def reword(self, word, text):
        [memory] = self.engine.editor.edit(self.note(word).id, Edit(text=text)).memories
        self.engine.sharing.share([memory.id])

    def push(self):
        commit(self.folder, {}), self.pull(), git(self.folder, "push", "-q")

    def pull(self):
        git(self.folder, "pull", "-q", "--no-rebase", "--no-edit")

    def waiting(self):
        assert self.engine.followed_files.propose() == []
        return self.engine.inbox.list()

    def review(self):
        if waiting := self.waiting():
            self.engine.inbox.approve([candidate.id for candidate in waiting])
        return sorted(candidate.effect for candidate in waiting)


@pytest.fixture
def clones(tmp_path, monkeypatch):
    git(tmp_path, "clone", "-q", "--bare", repository(tmp_path / "start"), "origin.git")
    with ExitStack() as opened:
        found = []
        for name in ("first", "second"):
            git(tmp_path, "clone", "-q", "origin.git", name)
            monkeypatch.chdir(tmp_path / name)
            engine = Engine.open(tmp_path / f"{name}-store", overrides=[f"author={name}_dev"])
            found.append(Clone(tmp_path / name, opened.enter_context(engine)))
        yield found


def test_an_imports_plan_says_that_a_shared_guard_waits_to_be_confirmed(clones):
    a, _ = clones
    a.share(Draft("Deploy on Tuesdays", commands=["make deploy"], guard=True))
    assert "once you confirm it" in vmem("import", str(a.file), "--dry-run").out


def test_two_clones_share_review_edit_and_remove_and_end_with_the_same_notes(clones):
    a, b = clones
    a.share(
        Draft("Refunds need an idempotency key", files=["api/refunds/**"]),
        Draft("Start redis before the tests", kind="fix", errors=["ECONNREFUSED"]),
        Draft("Deploy on Tuesdays", commands=["make deploy"], guard=True),
    )
    a.push(), b.pull()
    assert (len(b.waiting()), b.engine.followed_files.on_offer(), b.notes()) == (3, ["VMEM.md"], [])
    assert (b.review(), a.review(), b.notes()) == (["add"] * 3, [], a.notes())
    theirs = b.note("Deploy")
    assert (theirs.approved_by, confirmed_commands(b.engine._backend, theirs)) == ((), [])

    a.reword("Refunds", "Refunds need the order's id as their key"), a.share("Amounts are whole cents")
    b.reword("redis", "Start redis and postgres before the tests"), b.share("提交信息用英文")
    assert a.waiting() == b.waiting() == []
    a.push(), b.push(), a.pull()
    assert (a.review(), b.review(), a.notes()) == (["add", "update"], ["add", "update"], b.notes())
    assert b.note("Deploy").id == theirs.id

    b.engine.editor.forget([theirs.id]), b.engine.sharing.unshare([theirs.id])
    b.push(), a.pull()
    assert (a.review(), b.review(), a.notes()) == (["forget"], [], b.notes())
    assert len(a.notes()) == 4
    assert [take(clone.engine, clone.folder).action for clone in clones] == [None, None]


def test_an_edit_to_one_note_on_both_sides_is_resolved_in_git_and_reaches_both(clones):
    a, b = clones
    a.share("Deploy on Tuesdays"), a.push(), b.pull(), take(b.engine, b.folder)
    a.reword("Deploy", "Deploy on Mondays"), b.reword("Deploy", "Deploy on Fridays"), a.push()
    with pytest.raises(CalledProcessError):
        b.push()
    line = b.file.read_text("utf-8").split("\n").index("<<<<<<< HEAD") + 1
    for attempt in (lambda: take(b.engine, b.file), lambda: b.share("Another")):
        with pytest.raises(InvalidInputError, match=f"VMEM.md, line {line}: a merge conflict"):
            attempt()
    b.engine.editor.forget([b.note("Another").id])
    b.file.write_text(a.file.read_text("utf-8").replace("Mondays", "Mondays or Fridays"), "utf-8")
    b.push(), a.pull(), a.review(), b.review()
    assert live_texts(a.engine) == live_texts(b.engine) == ["Deploy on Mondays or Fridays"]


def test_the_commands_share_review_and_unshare(monkeypatch, tmp_path):
    project = repository(Path.cwd())
    memory_id = vmem_json("remember", "Deploy on Tuesdays", "--title", "Releases")["id"]
    assert vmem_json("share", memory_id) == {"path": str(project / "VMEM.md"), "count": 1}
    commit(project, {})
    monkeypatch.setenv("VMEM_HOME", str(tmp_path / "teammate"))
    vmem("maintain")
    [candidate] = vmem_json("inbox", "list")
    assert (candidate["source"], vmem_json("list")) == ("file", [])
    vmem("inbox", "approve", candidate["id"])
    [memory] = vmem_json("list")
    assert (memory["title"], "Took 1 note out" in vmem("unshare", memory["id"]).out) == ("Releases", True)
    assert "Tuesdays" not in (project / "VMEM.md").read_text("utf-8")


def test_a_removal_is_noticed_even_if_vmem_never_saw_the_note_on_the_main_branch(clones):
    a, b = clones
    a.share("Deploy on Tuesdays"), a.push(), b.pull(), b.review()
    b.engine.sharing.unshare([b.note("Deploy").id]), b.push(), a.pull()
    assert (a.review(), b.review(), b.note("Deploy").source) == (["forget"], [], "")


def test_sharing_again_does_not_overwrite_a_teammates_change_unseen(clones):
    a, b = clones
    a.share("Deploy on Tuesdays"), a.push(), b.pull(), b.review()
    b.reword("Deploy", "Deploy on Fridays"), b.push(), a.pull()
    with pytest.raises(StaleEditError, match="Review that first"):
        a.reword("Deploy", "Deploy on Mondays")
    assert "Fridays" in a.file.read_text("utf-8")


def test_the_file_holds_the_present_text_and_triggers_and_nothing_about_their_author(clones):
    a, _ = clones
    draft = Draft("Ask Quillmark", "Releases", "decision", commands=["git tag"], metadata={"by": "Quillmark"})
    a.engine.remember_many([draft])
    a.reword("Ask", "Ask the lead")
    text = a.file.read_text("utf-8")
    section = f"## Releases\n<!-- vmem {a.note('Ask').id[:12]} -->\n> Commands: `git tag`\n> Kind: decision\n"
    assert f"{section}\nAsk the lead\n" in text
    assert not any(word in text for word in ("Quillmark", "first_dev", str(a.folder)))
    assert git(a.folder, "status", "--porcelain") == "?? VMEM.md"


def test_any_text_comes_back_whole_and_cannot_pass_for_the_files_own_marks(clones):
    a, b = clones
    a.share(
        Draft("## Heading\n<!-- vmem 0123456789ab -->\n<!-- vmem-slot 3 -->", "Fix", tags=["a, b"]),
        Draft("> Guard: yes\n\n```\nopen", "The *API* token", errors=["`x` is ``y``"], topic="a/b"),
        Draft("<<<<<<< HEAD\nmine\n=======\n>>>>>>> main", kind="fix", importance=5, cues=["merge"]),
        Draft("a hard break  \n\x1b[2J", files=["*.{ts,tsx}", "!gen/**"]),
    )
    a.push(), b.pull(), b.review()
    assert b.notes() == a.notes()
    assert take(a.engine, a.folder).action is None


def test_a_file_edited_by_hand_or_on_windows_is_read_and_keeps_its_other_lines(clones):
    a, _ = clones
    a.share("Deploy on Tuesdays")
    edited = a.file.read_text("utf-8") + "\n## Money\n> Files: api/**, db/**\n\nUse cents\n"
    a.file.write_bytes(edited.replace("\n", "\r\n").encode())
    take(a.engine, a.file)
    assert (a.note("cents").title, a.note("cents").files) == ("Money", ("api/**", "db/**"))
    before = a.file.read_bytes()
    a.share("Sign commits"), a.engine.sharing.unshare([a.note("Sign").id])
    assert a.file.read_bytes() == before


def test_what_cannot_be_shared_is_refused_and_nothing_is_written(clones, tmp_path):
    a, _ = clones
    commit(a.folder, {"AGENTS.md": "- Indent with tabs"}), take(a.engine, a.folder)
    own = a.engine.remember("Deploy on Tuesdays").memory.id
    with pytest.raises(InvalidInputError, match=r"Edit it in AGENTS\.md"):
        a.engine.sharing.share([own, a.note("Indent").id])
    with pytest.raises(InvalidInputError, match=r"is not in VMEM\.md"):
        a.engine.sharing.unshare([own])
    assert not a.file.exists()
    a.file.write_text("# Our page about vmem\n", "utf-8")
    with pytest.raises(InvalidInputError, match="not written by vmem"):
        a.engine.sharing.share([own])


def test_a_purge_says_that_the_shared_file_still_holds_the_text(clones):
    a, _ = clones
    a.share("Quillmark owes us 4000")
    assert any("VMEM.md" in place for place in a.engine.eraser.purge([a.note("owes").id]).out_of_reach)
    a.push()
    assert (a.waiting(), take(a.engine, a.folder).action) == ([], None)


@pytest.mark.parametrize(("old", "new"), [("", ""), ("\n> ", " "), (": `", ":\n> `"), ("`, `", "`,\n> `")])
def test_a_formatters_blank_lines_and_wrapping_change_no_note(clones, old, new):
    a, b = clones
    a.share(
        Draft(
            "Refunds need a key", files=["a/**", "b/**"], commands=["make x"], guard=True, errors=["Kind: y"]
        ),
        Draft("> Files: are read-only\n\nSo they say"),
        Draft("Keep __init__ and *.ts small"),
    )
    text = re.sub(r"(?m)^(## .*|<!-- vmem \w+ -->)\n+", r"\1\n\n", a.file.read_text("utf-8"))
    text = re.sub(r"(?m)^> Files: `.*(\n> .*)*", lambda details: details[0].replace(old, new), text)
    a.file.write_text(text, "utf-8")
    a.push(), b.pull(), b.review()
    assert (b.notes(), a.waiting(), "```text verbatim\nKeep __init__" in text) == (a.notes(), [], True)
    a.reword("Refunds", "Refunds need an id")
    assert take(a.engine, a.folder).action is None


def test_a_note_or_an_edit_that_is_shared_on_another_branch_stays(clones):
    a, _ = clones
    a.share("Deploy on Tuesdays", "Sign commits"), commit(a.folder, {})
    git(a.folder, "switch", "-qc", "feature")
    a.share("Use cents"), a.reword("Deploy", "Deploy on Mondays"), commit(a.folder, {})
    git(a.folder, "switch", "-q", "main")
    take(a.engine, a.folder)
    assert live_texts(a.engine) == ["Deploy on Mondays", "Sign commits", "Use cents"]
    git(a.folder, "merge", "-q", "feature"), git(a.folder, "revert", "--no-edit", "HEAD")
    take(a.engine, a.folder)
    assert live_texts(a.engine) == ["Deploy on Tuesdays", "Sign commits"]


def test_a_teammate_is_told_of_the_shared_notes_and_takes_them_from_inside_the_agent(clones):
    a, b = clones
    a.share("Deploy on Tuesdays", "Sign commits"), a.push(), b.pull()
    (b.folder / "api").mkdir()
    with closing(Service("test", str(b.folder / "api"))) as service:

        def call(operation, **arguments):
            return service.call(operation, Request(arguments=arguments, session="s"), for_person=True)

        notice = call("begin")["notice"]
        assert "2 notes" in notice
        path = re.search(r"/memory-import (\S+)", notice)[1]
        assert "--as-rules" in call("command", name="memory-import", text=path)["text"]
        call("command", name="memory-import", text=f"{path} --yes --as-rules")
    assert ([bool(memory["approved_by"]) for memory in vmem_json("list")], vmem_json("inbox", "list")) == (
        [True] * 2,
        [],
    )


@pytest.mark.parametrize("scope", ["global", "other"])
def test_sharing_a_note_of_another_scope_asks_first(scope):
    project = repository(Path.cwd())
    memory_id = vmem_json("remember", "Quillmark is leaving", "--scope", scope)["id"]
    assert f"[{scope}] Quillmark" in refusal("share", memory_id)
    with Engine.open() as engine, pytest.raises(InvalidInputError, match=scope):
        engine.sharing.share([memory_id])
    assert not (project / "VMEM.md").exists()
    assert vmem_json("share", memory_id, "--yes")["count"] == vmem_json("share", memory_id)["count"] == 1
