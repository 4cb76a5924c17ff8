"""Generated git histories of a rule file and VMEM.md, followed by two machines that sync."""

import os
import random
import re
from contextlib import ExitStack

import pytest

from tests.support.git import commit, git, repository
from tests.support.sync import send, take
from vmem import Engine, Selection
from vmem.text.markdown import rendered

NAMES = ["AGENTS.md", "CLAUDE.md", "api/AGENTS.md", "server/AGENTS.md", ".claude/rules/style.md"]
STEPS = ["add", "add", "reword", "remove", "format", "rename", "reset", "branch", "share"]
STEPS += ["link"] * (os.name != "nt")


class Team:
    """A repository that two of one person's machines have cloned, and a teammate who changes it."""

    def __init__(self, folder, opened, monkeypatch, seed):
        self.random, self.count = random.Random(seed), 0
        self.origin = repository(folder / "origin")
        commit(self.origin, {"AGENTS.md": "".join(self.rule() for _ in range(3))})
        self.first, self.clones, self.machines = git(self.origin, "rev-parse", "HEAD"), [], []
        for name in ("origin", "desk", "laptop"):
            if name != "origin":
                git(folder, "clone", "-q", "origin", name)
                git(folder / name, "remote", "set-url", "origin", "https://example.invalid/shop.git")
            monkeypatch.chdir(folder / name)
            self.clones.append(folder / name)
            self.machines.append(opened.enter_context(Engine.open(folder / f"{name}-store")))
        self.teammate, _ = self.machines.pop(0), self.clones.pop(0)
        for machine, clone in list(zip(self.machines, self.clones, strict=True))[: 1 + seed % 2]:
            take(machine, clone)
        self.sync(), self.look()

    def rule(self):
        self.count += 1
        return (
            f"* Keep *rule{self.count}* about topic{self.count} and thing{self.count} with item{self.count}\n"
        )

    @property
    def file(self):
        paths = [self.origin / name for name in NAMES]
        return next(path for path in paths if path.exists() and not path.is_symlink())

    def change(self, step):
        file, lines = self.file, self.file.read_text("utf-8").splitlines(keepends=True)
        place = self.random.randrange(len(lines))
        match step:
            case "add":
                lines.insert(place, self.rule())
            case "reword":
                lines[place] = f"{lines[place].rstrip()} v{self.random.randrange(10**6)}\n"
            case "remove" if len(lines) > 2:
                del lines[place]
            case "format":
                lines = [re.sub(r"\*(\w+)\*", r"_\1_", f"-{line[1:]}") for line in lines]
                if (shared := self.origin / "VMEM.md").exists():
                    shared.write_text(
                        re.sub(r"(?m)^(##.*|<!.*)\n+", r"\1\n\n", shared.read_text("utf-8")), "utf-8"
                    )
            case "rename" | "link":
                for name in NAMES:
                    (self.origin / name).unlink(missing_ok=True)
                old, file = file, self.origin / self.random.choice(NAMES)
                if step == "link" and old != file:
                    old.symlink_to(os.path.relpath(file, old.parent))
            case "reset" if git(self.origin, "rev-parse", "HEAD") != self.first:
                git(self.origin, "reset", "-q", "--hard", "HEAD~")
                return
            case "branch":
                (
                    git(self.origin, "switch", "-qC", "side"),
                    self.change("add"),
                    git(self.origin, "switch", "-q", "main"),
                )
                return
            case "share":
                saved = self.teammate.remember(self.rule()[2:].replace("*", ""), files=["api/**"])
                self.teammate.sharing.share([saved.memory.id])
        self.count += 1
        commit(self.origin, {file.relative_to(self.origin): "".join(lines), "count.txt": str(self.count)})

    def look(self, places=(0, 1)):
        for place in places:
            git(self.clones[place], "fetch", "-q", self.origin, "main")
            git(self.clones[place], "reset", "-q", "--hard", "FETCH_HEAD")
            assert self.machines[place].followed_files.propose() == []

    def sync(self):
        desk, laptop = self.machines
        send(desk, laptop), send(laptop, desk)

    def settle(self):
        """Have both see everything, approve all on one, and compare the notes with the main branch."""
        for _ in range(2):
            self.look(), self.sync()
        reviewer = self.random.choice(self.machines)
        waiting = reviewer.inbox.list()
        subjects = [re.search(r"rule\d+", candidate.text)[0] for candidate in waiting]
        assert len(subjects) == len(set(subjects))
        if waiting:
            reviewer.inbox.approve([candidate.id for candidate in waiting])
        self.sync(), self.look(), self.sync()
        name, shared = self.file.relative_to(self.origin).as_posix(), self.origin / "VMEM.md"
        expected = [(name, line[2:]) for line in self.file.read_text("utf-8").splitlines()]
        expected += [
            ("VMEM.md", text)
            for text in re.findall("Keep .*", shared.read_text("utf-8") if shared.exists() else "")
        ]
        for machine in self.machines:
            notes = sorted(
                (memory.source, rendered(memory.text)) for memory in machine.catalog.list(Selection())
            )
            assert notes == sorted((source, rendered(text)) for source, text in expected)
            assert (machine.inbox.list(), machine.conflicts.count(kinds=("edit",))) == ([], 0)


@pytest.mark.parametrize("seed", range(4))
def test_no_note_is_lost_or_proposed_twice(tmp_path, monkeypatch, seed):
    with ExitStack() as opened:
        team = Team(tmp_path, opened, monkeypatch, seed)
        for _ in range(2):
            for step in team.random.sample(STEPS, 5):
                team.change(step)
                team.look(team.random.sample((0, 1), team.random.randrange(3)))
                if team.random.random() < 0.4:
                    team.sync()
            team.settle()


def test_a_change_that_one_machine_rejected_does_not_wait_again_on_the_other(tmp_path, monkeypatch):
    with ExitStack() as opened:
        team = Team(tmp_path, opened, monkeypatch, 1)
        desk, laptop = team.machines
        team.change("add"), team.look([0])
        desk.inbox.reject([desk.inbox.list()[0].id])
        team.look([1]), team.sync()
        for step in ("format", "rename"):
            team.change(step), team.look(), team.sync()
        assert desk.inbox.list() == laptop.inbox.list() == []
