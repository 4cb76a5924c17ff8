"""Things that a person has to decide between, such as revisions made without seeing each other."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct, field

from vmem.errors import Message
from vmem.model.ids import digest, short_id
from vmem.model.memory import DEFAULTS, LISTS, MEMORY
from vmem.model.revision import Record, Revision, precedence

DECISION = "decision"
EDIT = "edit"
"""The kind of conflict between two changes to one record."""
CONTRADICTIONS = ("disagree", "document")
"""The kinds of which an agent never gets one side without the other."""
Choice = Literal["left", "right", "both"]


class Party(Struct, frozen=True):
    """A memory in a conflict. With a digest, the conflict lasts only while it is live and says that."""

    memory_id: str
    content_digest: str | None = None


class StoredConflict(Struct, frozen=True):
    """A conflict as it is stored. It is derived, and holds none of a memory's text beyond its reason."""

    id: str
    """Derived from its sides, so that a decision resolves it on every machine."""
    kind: str
    reason: str
    parties: tuple[Party, ...]
    scope_id: str = ""
    """Where it is listed, if no memory is a party."""
    details: Mapping[str, Any] = field(default_factory=dict)
    advice: str | None = None


class ConflictQuery(Struct, frozen=True):
    scope_ids: tuple[str, ...] | None = None
    kinds: tuple[str, ...] = ()
    involving: tuple[str, ...] | None = None
    id_prefix: str = ""
    unadvised: bool = False


class Side(Struct, frozen=True):
    text: str
    at: datetime
    origin: str
    scope: str
    memory_id: str | None = None
    note: str = ""
    """What else a person should know of this side, such as that it was forgotten."""


class Conflict(Struct, frozen=True):
    id: str
    kind: str
    """`same` and `disagree` are pairs of close memories."""
    reason: str
    sides: tuple[Side, Side]
    """Left is the newer, or the one in force."""
    advice: str = ""

    @property
    def short_id(self) -> str:
        return short_id(self.id)


FORGOTTEN = "forgotten"
_CONTENT = ("text", "title", "kind", "topic", "scope", "metadata", "importance", "pinned", "expires")
_REVIEWED = {MEMORY: (*_CONTENT, *LISTS, "guard", FORGOTTEN), DECISION: ("kept",)}


class EditConflict(Struct, frozen=True):
    """A revision that lost. It waits for review until another revision resolves it."""

    winner: Revision
    loser: Revision
    fields: tuple[str, ...]
    ids: tuple[str, ...]
    """One for each revision that it lost to. They derive from the sides, so every machine agrees."""

    @property
    def id(self) -> str:
        return self.ids[0]

    def lost(self) -> dict[str, Any]:
        """Return the values that would be in force had the loser won."""
        return {name: value_of(self.loser.fields.get(name), name) for name in self.fields}


def value_of(stored: Any, name: str) -> Any:
    return DEFAULTS.get(name) if stored is None else stored


def edit_conflict_reason(conflict: EditConflict) -> str:
    if conflict.loser.record_type == DECISION:
        return "it was decided differently in two places"
    if FORGOTTEN in conflict.fields:
        return "it was forgotten in one place and kept in another"
    return Message("both changed its {fields}", fields=", ".join(conflict.fields))


def is_forked(record: Record) -> bool:
    return len(record.heads) > 1 or any(len(revision.parents) > 1 for revision in record.revisions)


def open_edit_conflicts(record: Record) -> list[EditConflict]:
    if record.purged or record.type not in _REVIEWED or not is_forked(record):
        return []
    graph, reviewed = _Graph(record.revisions), _REVIEWED[record.type]
    pairs: dict[tuple[int, int], list[str]] = defaultdict(list)
    if FORGOTTEN in reviewed:
        for forgetting, edit in graph.forgets_beside_edits(reviewed):
            pairs[forgetting, edit].append(FORGOTTEN)
    for name in reviewed:
        for winner, loser in graph.concurrent_setters(name):
            pairs[(loser, winner) if (loser, winner) in pairs else (winner, loser)].append(name)

    resolved = _resolved(record.revisions)
    by_loser: dict[int, list[tuple[Revision, str, list[str]]]] = defaultdict(list)
    for (winner, loser), names in pairs.items():
        conflict_id = digest("edit", *sorted(record.revisions[side].id for side in (winner, loser)))
        if conflict_id not in resolved:
            by_loser[loser].append((record.revisions[winner], conflict_id, names))
    edit_conflicts = []
    for loser, losses in sorted(by_loser.items()):
        losses.sort(key=lambda loss: precedence(loss[0]), reverse=True)
        fields = tuple(name for name in reviewed if any(name in names for _, _, names in losses))
        edit_conflicts.append(
            EditConflict(losses[0][0], record.revisions[loser], fields, tuple(x[1] for x in losses))
        )
    return edit_conflicts


def _resolved(revisions: Sequence[Revision]) -> set[str]:
    """Return the ids that are named by resolutions that have not been undone."""
    undone: set[str] = set()
    resolved: set[str] = set()
    for revision in reversed(revisions):
        if revision.action not in undone:
            resolved.update(revision.resolves)
            undone.update(filter(None, [revision.undoes]))
    return resolved


class _Graph:
    """A record's history. A set of revisions is an integer with one bit for each place in the list."""

    def __init__(self, parents_first: Sequence[Revision]) -> None:
        self._revisions = parents_first
        places = {revision.id: place for place, revision in enumerate(parents_first)}
        before, self._after = [0] * len(places), [0] * len(places)
        links = [(places[parent], places[child.id]) for child in parents_first for parent in child.parents]
        for parent, child in links:
            before[child] |= before[parent] | 1 << parent
        for parent, child in reversed(links):
            self._after[parent] |= self._after[child] | 1 << child
        everything = (1 << len(places)) - 1
        self._beside = [everything & ~(before[n] | self._after[n] | 1 << n) for n in range(len(places))]

    def concurrent_setters(self, name: str) -> Iterator[tuple[int, int]]:
        setters = self._setting((name,))
        for one, other in self._last_words(setters, setters):
            first, second = self._revisions[one], self._revisions[other]
            differ = value_of(first.fields[name], name) != value_of(second.fields[name], name)
            if differ and precedence(first) > precedence(second):
                yield one, other

    def forgets_beside_edits(self, reviewed: Sequence[str]) -> Iterator[tuple[int, int]]:
        switches = self._setting((FORGOTTEN,))
        edits = self._setting([name for name in reviewed if name != FORGOTTEN])
        for forgetting, edit in self._last_words(switches, edits):
            # Where the edit's own side goes on to forget or restore, the two switches are what conflict.
            own_say = (self._after[edit] | 1 << edit) & switches & self._beside[forgetting]
            if (
                self._revisions[forgetting].fields[FORGOTTEN]
                and self._revisions[edit].parents
                and not own_say
            ):
                yield forgetting, edit

    def _setting(self, names: Sequence[str]) -> int:
        setters = (
            n for n, r in enumerate(self._revisions) if not (r.is_guess or r.fields.keys().isdisjoint(names))
        )
        return sum(1 << n for n in setters)

    def _last_words(self, ones: int, others: int) -> Iterator[tuple[int, int]]:
        """Yield concurrent pairs in which neither side spoke again before it saw the other."""
        for one in _places(ones):
            for other in _places(others & self._beside[one]):
                if not (
                    self._after[one] & ones & self._beside[other]
                    or self._after[other] & others & self._beside[one]
                ):
                    yield one, other


def _places(bits: int) -> Iterator[int]:
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1
