"""Generated histories on several machines. The oracle reads the revisions by the rules, on its own."""

import shutil
import tempfile
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.clock import shifted
from tests.support.store import bytes_under
from tests.support.sync import exported, send, state, take
from vmem import Edit, Engine, Selection
from vmem.errors import UndoError
from vmem.sync.formats.exports import JsonSerializer

# A step is repeated to make it more likely. Those that come first are what a failure shrinks to.
STEPS = [
    *["edit"] * 7,
    *["take"] * 6,
    *["export"] * 4,
    *["remember", "undo", "resolve"] * 2,
    *["tag", "forget", "restore", "duplicate"],
]
SKEWS = st.lists(st.sampled_from([0, -3, 0.5, 2000]), min_size=4, max_size=4)
SEEDED = settings(
    max_examples=12, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)


def histories(*more):
    """Return lists of steps, each with its machine and a number that picks what it acts on."""
    step = st.tuples(st.sampled_from([*STEPS, *more]), st.integers(0, 3), st.integers(0, 11))
    return st.one_of(st.lists(step, max_size=8), *[st.lists(step, min_size=40, max_size=70)] * 5)


class World:
    def __init__(self, folder, opened):
        self.folder, self.opened = folder, opened
        self.numbers = count()
        self.files, self.purged, self.guards = [], {}, Counter()
        self.nodes = [self._open(f"node{n}") for n in range(3)]
        self.nodes[0].remember(self._text())
        for other in self.nodes[1:]:
            send(self.nodes[0], other)

    def step(self, name, node, pick):
        def one(items):
            return [items[pick % len(items)]] if items else []

        live = one(node.catalog.ids(Selection(), "text")[:3])
        match name:
            case "remember" | "duplicate":
                node.remember(self._text() if name == "remember" else "the same")
            case "guard":
                saved = node.remember(
                    ["Ask me", "Run tests", "Tag it"][pick % 3],
                    "global",
                    commands=[f"deploy{pick % 3}"],
                    guard=True,
                )
                node.searcher.count_use([saved.memory.id])
                self.guards[node, pick % 3] += 1
            case "edit" | "tag" if live:
                node.editor.edit(*live, Edit(text=self._text()) if name == "edit" else Edit(tags=one("xyz")))
            case "forget" if live:
                node.editor.forget(live)
            case "move" if live:
                node.editor.move(live, scope=one(["shop", "drafts"])[0])
            case "restore" if gone := one(node.catalog.ids(Selection(state="forgotten"), "text")):
                node.editor.restore(gone)
            case "purge" if live:
                self.purged[live[0]] = node.catalog.history(*live)
                node.eraser.purge(live)
            case "undo":
                with suppress(UndoError):
                    node.actions.undo()
            case "resolve" if conflicts := node.conflicts.list(kinds=("edit",)):
                first = min(conflicts, key=lambda conflict: conflict.sides[1].text)
                node.conflicts.resolve([first.id], *one(["left", "right", "both"]))
            case "export" | "export part" if name == "export" or "shop" in scope_names(node):
                scopes = [] if name == "export" else ["shop"]
                self.files.append(exported(node, f"{len(self.files)}.json", *scopes))
            case "take" if self.files:
                take(node, *one(self.files[-4:]))
            case "copy" if len(self.nodes) == 3:
                self._copy_a_database()

    def meet(self):
        """Bring the old files again, and then pass each machine's state round twice."""
        for place, path in enumerate(reversed(self.files)):
            take(self.nodes[place % len(self.nodes)], path)
        for _ in range(2):
            for source, target in zip(self.nodes, [*self.nodes[1:], self.nodes[0]], strict=True):
                send(source, target)

    def _copy_a_database(self):
        source = self.nodes[0].config.paths.data
        self.nodes[0].close()
        shutil.copytree(source, self.folder / "copy")
        self.nodes[0] = self._open(source.name)
        self.nodes.append(self._open("copy"))

    def _text(self):
        return f"note{next(self.numbers):04}x"

    def _open(self, name):
        return self.opened.enter_context(Engine.open(self.folder / name, overrides=["scope=shop"]))


def scope_names(node):
    return [summary.scope.name for summary in node.scopes.summaries()]


@contextmanager
def lived(history, skews):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as opened:
        world = World(Path(folder), opened)
        for name, place, pick in history:
            with shifted(days=skews[place := place % len(world.nodes)]):
                world.step(name, world.nodes[place], pick)
        world.meet()
        yield world


def last_words(revisions):
    """Return the revisions whose text no later revision has replaced."""
    by_id = {revision.id: revision for revision in revisions}
    replaced = set()
    for setter in (revision for revision in revisions if "text" in revision.fields):
        above = list(setter.parents)
        for parent in above:
            above += [id_ for id_ in by_id[parent].parents if id_ not in above]
        replaced.update(above)
    return [r for r in revisions if "text" in r.fields and r.id not in replaced]


@SEEDED
@given(histories("purge", "copy"), SKEWS)
def test_machines_converge_and_no_edit_vanishes_and_nothing_purged_returns(history, skews):
    with lived(history, skews) as world:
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


@SEEDED
@given(histories(*["export part"] * 6, *["move"] * 3), SKEWS)
def test_machines_converge_when_some_files_held_one_scope_without_its_history(history, skews):
    with lived(history, skews) as world:
        first, *others = (state(node) for node in world.nodes)
        assert all(other == first for other in others)


@SEEDED
@given(
    st.lists(st.tuples(st.sampled_from(["guard", "export", "take"]), st.integers(0, 3), st.integers(0, 11))),
    SKEWS,
)
def test_what_a_machine_knows_of_a_note_outlasts_the_arrival_of_its_duplicates(history, skews):
    with lived(history, skews) as world:
        for (node, number), uses in world.guards.items():
            [hit] = node.injection.guard(f"deploy{number}", session="s").hits
            assert node.catalog.usage(hit.memory.id).total == uses + 1
