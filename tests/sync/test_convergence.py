"""Random histories on several machines. The oracle reads the revisions by the rules, on its own."""

import random
import shutil
from contextlib import ExitStack, suppress
from itertools import count

import pytest

from tests.support.clock import shifted
from tests.support.store import bytes_under
from tests.support.sync import exported, send, state, take
from vmem import Edit, Engine, Selection
from vmem.errors import UndoError
from vmem.sync.formats.jsonfile import JsonSerializer

STEPS = 70
SKEWS = (0, 0, -3, 0.5, 2000)


class World:
    def __init__(self, seed, folder, opened):
        self.rng = random.Random(seed)
        self.folder, self.opened = folder, opened
        self.nodes = [self._open(f"node{n}") for n in range(self.rng.randint(2, 4))]
        self.skews = [self.rng.choice(SKEWS) for _ in range(5)]
        self.numbers = count()
        self.files, self.purged = [], {}

    def step(self):
        place = self.rng.randrange(len(self.nodes))
        node, rng = self.nodes[place], self.rng
        live = node.catalog.ids(Selection(), "text")
        gone = node.catalog.ids(Selection(state="forgotten"), "text")
        conflicts = sorted(node.conflicts.list(kinds=("edit",)), key=lambda c: c.sides[1].text)
        deeds = [
            (2, True, lambda: node.remember(rng.choice([self._text(), "twin"]))),
            (8, live, lambda: node.editor.edit(rng.choice(live[:3]), Edit(text=self._text()))),
            (1, live, lambda: node.editor.edit(rng.choice(live), Edit(tags=[rng.choice("xyz")]))),
            (1.5, live, lambda: node.editor.forget([rng.choice(live)])),
            (1, gone, lambda: node.editor.restore([rng.choice(gone)])),
            (0.4, live, lambda: self._purge(node, rng.choice(live))),
            (2, True, node.actions.undo),
            (
                2,
                conflicts,
                lambda: node.conflicts.resolve([conflicts[0].id], rng.choice(["left", "right", "both"])),
            ),
            (4, True, lambda: self.files.append(exported(node, f"{len(self.files)}.json"))),
            (6, self.files, lambda: take(node, rng.choice(self.files[-4:]))),
        ]
        possible = [(weight, deed) for weight, allowed, deed in deeds if allowed]
        with shifted(days=self.skews[place]), suppress(UndoError):
            rng.choices([deed for _, deed in possible], [weight for weight, _ in possible])[0]()

    def copy_a_database(self):
        source = self.nodes[0].config.paths.data
        self.nodes[0].close()
        shutil.copytree(source, self.folder / "copy")
        self.nodes[0] = self._open(source.name)
        self.nodes.append(self._open("copy"))

    def meet(self):
        """Old files come again too."""
        for path in self.rng.sample(self.files, len(self.files)):
            take(self.rng.choice(self.nodes), path)
        order = self.rng.sample(self.nodes, len(self.nodes))
        for _ in range(2):
            for source, target in zip(order, [*order[1:], order[0]], strict=True):
                send(source, target)

    def _purge(self, node, memory_id):
        self.purged[memory_id] = node.catalog.history(memory_id)
        node.eraser.purge([memory_id])

    def _text(self):
        return f"note{next(self.numbers):04}x"

    def _open(self, name):
        return self.opened.enter_context(Engine.open(self.folder / name, overrides=["scope=shop"]))


def last_words(revisions):
    """The texts that no later revision has replaced."""
    by_id = {revision.id: revision for revision in revisions}
    replaced = set()
    for setter in (revision for revision in revisions if "text" in revision.fields):
        above = list(setter.parents)
        for parent in above:
            above += [id_ for id_ in by_id[parent].parents if id_ not in above]
        replaced.update(above)
    return [r for r in revisions if "text" in r.fields and r.id not in replaced]


@pytest.mark.parametrize("seed", range(12))
def test_machines_converge_and_no_edit_vanishes_and_nothing_purged_returns(seed, tmp_path):
    with ExitStack() as opened:
        world = World(seed, tmp_path, opened)
        for step in range(STEPS):
            if step == STEPS // 3:
                world.copy_a_database()
            world.step()
        world.meet()
        first, *others = world.nodes
        memories, conflicts = state(first)
        for other in others:
            assert state(other) == (memories, conflicts)
            assert send(first, other).action is None

        revisions = JsonSerializer().read(exported(first)).revisions
        records = first.catalog.existing({revision.record_id for revision in revisions})
        reviewable = {side.text for conflict in conflicts.values() for side in conflict.sides}
        for revision in last_words(revisions):
            assert revision.fields["text"] in {records[revision.record_id].text, *reviewable}
        assert not world.purged.keys() & records.keys()
        standing = {revision.fields.get("text") for revision in revisions}
        for text in {step.memory.text for history in world.purged.values() for step in history} - standing:
            assert not any(text.encode() in bytes_under(node.config.paths.data) for node in world.nodes)
