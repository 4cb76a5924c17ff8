"""Chooses what a session starts with. It does not depend on the prompt, so a prompt cache can keep it."""

from collections import Counter
from collections.abc import Collection, Mapping
from functools import partial

from msgspec import Struct

from vmem.injection.cache import cached
from vmem.injection.checkout import Checkout
from vmem.model.injection import Start
from vmem.model.memory import Memory
from vmem.model.query import Filters, Selection
from vmem.model.scope import GLOBAL, UNREVIEWED
from vmem.model.trigger import source_folder
from vmem.ports.storage import VectorBackend
from vmem.text.terms import count_tokens

_RULES_CONSIDERED = 5000
_OTHERS_CONSIDERED = 400
_TOPICS = 12


class Lineup(Struct, frozen=True):
    """The notes that may go in a first block, most wanted first."""

    pinned: list[Memory]
    rules: list[Memory]
    others: list[Memory]
    unreviewed: list[Memory]
    """Preferences that no trigger brings, newest first."""
    topics: Mapping[str, int]


def start_of(memory: Memory, author: str) -> Start:
    """Say whether, and as what, a memory goes in the first block."""
    if memory.pinned:
        return "pinned"
    if memory.unreviewed:
        return "if there is room" if memory.kind == "preference" and not memory.has_triggers else "no"
    waits = memory.has_triggers and memory.triggers_by != "model"
    # Text planted in one project must not reach every session of every other.
    planted = memory.scope_id == GLOBAL and memory.written_by == "agent" and author not in memory.approved_by
    if memory.demoted or waits or planted:
        return "no"
    return (
        "standing" if memory.kind == "preference" and not source_folder(memory.source) else "if there is room"
    )


def lineup(backend: VectorBackend, scope_ids: tuple[str, ...], author: str, checkout: Checkout) -> Lineup:
    key = ("lineup", scope_ids, author, checkout.root)
    return cached(backend, key, partial(_lineup, backend, scope_ids, author, checkout))


def topics_left(lineup: Lineup, sent: Collection[Memory]) -> list[tuple[str, int]]:
    left = Counter(lineup.topics) - Counter(_heading(memory.topic) for memory in sent)
    return sorted(left.items(), key=lambda item: (-item[1], item[0]))[:_TOPICS]


def _lineup(backend: VectorBackend, scope_ids: tuple[str, ...], author: str, checkout: Checkout) -> Lineup:
    unreviewed_ids = tuple(id_ for id_ in scope_ids if id_.startswith(UNREVIEWED))
    scope_ids = tuple(id_ for id_ in scope_ids if id_ not in unreviewed_ids)
    said = backend.memories.page(
        Selection(unreviewed_ids, Filters(kinds=("preference",))), "newest", 0, _OTHERS_CONSIDERED
    )

    def best(filters: Filters, limit: int | None, start: Start) -> list[Memory]:
        found = backend.memories.page(Selection(scope_ids, filters), "importance", 0, limit)
        return [memory for memory in found if start_of(memory, author) == start]

    topics: Counter[str] = Counter()
    for (_, topic), count in backend.memories.count_by_topic(Selection(scope_ids)).items():
        if topic:
            topics[_heading(topic)] += count
    rules = best(Filters(kinds=("preference",)), _RULES_CONSIDERED, "standing")
    return Lineup(
        best(Filters(pinned=True), None, "pinned"),
        # The person's own come first, so that no number of an agent's can push one out.
        sorted(rules, key=lambda rule: (author not in rule.approved_by, -rule.importance, rule.created_at)),
        sorted(
            best(Filters(), _OTHERS_CONSIDERED, "if there is room"),
            key=partial(_precedence, checkout=checkout),
        ),
        [memory for memory in said if start_of(memory, author) != "no"],
        topics,
    )


def _precedence(memory: Memory, checkout: Checkout) -> tuple[bool, bool, int, int]:
    """Put first the notes that no file brings, and the short ones, of which more fit.

    A command that a note names is no way to arrive: the note is often what says to run it.
    """
    by_file = any(trigger.kind == "file" and checkout.may_have(trigger) for trigger in memory.triggers)
    return (
        bool(source_folder(memory.source)),
        by_file,
        -memory.importance,
        count_tokens(memory.content[:4000]),
    )


def _heading(topic: str) -> str:
    return topic.partition("/")[0]
