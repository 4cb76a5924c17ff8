"""Chooses what a session starts with. It does not depend on the prompt, so a prompt cache can keep it."""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from operator import itemgetter

from msgspec import Struct

from vmem.injection.cache import cached
from vmem.injection.ranking import cost
from vmem.model.bundle import ON_REQUEST
from vmem.model.injection import Start
from vmem.model.memory import Memory
from vmem.model.query import Filters, Selection
from vmem.model.scope import UNREVIEWED
from vmem.model.trigger import governed_folder, mentioned_names, mentioned_paths, source_folder
from vmem.ports.storage import VectorBackend
from vmem.retrieval import gate
from vmem.retrieval.gate import Features
from vmem.text.terms import count_tokens

_RULES_CONSIDERED = 5000
_OTHERS_CONSIDERED = 400
_SMALL_STORE_TOKENS = 1000
_LEAST_CHANCE = 0.32
_TOPICS = 12
_ROUTINE = re.compile(
    r"\b(?:test|lint|format|commit|build|prs?\b|pull request|review|branch|style)"
    r"|测试|格式化|提交|构建|评审|分支|风格|规范"
)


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
    if _is_barred(memory):
        return "no"
    if memory.kind == "preference" and not (source_folder(memory.source) or memory.has_triggers):
        return "standing"
    return "no" if _has_moment(memory) else "if there is room"


def start_features(memory: Memory) -> Features:
    """Describe how general a note is: whether it speaks of any task's routine, or of particular code."""
    text = memory.content[:4000]
    return {
        "routine": math.log1p(len(set(_ROUTINE.findall(text.lower())))),
        "names": math.log1p(len(mentioned_names(text)) + len(mentioned_paths(text))),
    }


def lineup(backend: VectorBackend, scope_ids: tuple[str, ...], author: str) -> Lineup:
    return cached(backend, ("lineup", scope_ids, author), partial(_lineup, backend, scope_ids, author))


def topics_left(lineup: Lineup, sent: Collection[Memory]) -> list[tuple[str, int]]:
    left = Counter(lineup.topics) - Counter(_heading(memory.topic) for memory in sent)
    return sorted(left.items(), key=lambda item: (-item[1], item[0]))[:_TOPICS]


def _lineup(backend: VectorBackend, scope_ids: tuple[str, ...], author: str) -> Lineup:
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
        _others(backend.memories.page(Selection(scope_ids), "importance", 0, _OTHERS_CONSIDERED), author),
        [memory for memory in said if start_of(memory, author) != "no"],
        topics,
    )


def _others(memories: Sequence[Memory], author: str) -> list[Memory]:
    """Choose the notes with no better moment, by their chance for a token. A small store goes in whole."""
    is_small = sum(count_tokens(memory.content[:8000]) for memory in memories) <= _SMALL_STORE_TOKENS
    chosen = []
    for memory in memories:
        start = start_of(memory, author)
        if start == "if there is room" or (is_small and start == "no" and not _is_barred(memory)):
            by_model = memory.triggers_by == "model" and start != "no"
            chance = 1 if by_model else gate.chance(gate.weighted(gate.START, start_features(memory)))
            # A rule file brings notes by the hundred, and its particular ones come with files and prompts.
            if is_small or not memory.source or chance >= _LEAST_CHANCE:
                chosen.append(((-memory.importance, -chance / cost(memory), memory.content), memory))
    return [memory for _, memory in sorted(chosen, key=itemgetter(0))]


def _is_barred(memory: Memory) -> bool:
    """Tell whether a note stays out however small the store. A fix, for one, is needed at its error."""
    given = memory.has_triggers and memory.triggers_by != "model"
    return (
        memory.demoted or memory.awaits_approval or given or bool(memory.errors) or ON_REQUEST in memory.tags
    )


def _has_moment(memory: Memory) -> bool:
    """Tell whether the chat model, or the folder of its source, has given a note a moment of its own."""
    if memory.triggers_by == "model":
        return bool(memory.has_triggers or memory.cues or governed_folder(memory.source))
    return bool(source_folder(memory.source))


def _heading(topic: str) -> str:
    return topic.partition("/")[0]
