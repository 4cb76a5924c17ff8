"""Decides what goes into a block at each moment of a session. It writes nothing."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial

from msgspec import Struct

from vmem.injection.cache import cached
from vmem.injection.checkout import Checkout
from vmem.injection.composer import Composer
from vmem.injection.first_block import Lineup, lineup, topics_left
from vmem.model.injection import HeldBack, InjectedHit
from vmem.model.memory import Memory
from vmem.model.query import Filters, Hit, Selection
from vmem.model.session import Recap
from vmem.ports.injection import Injector, Offer
from vmem.ports.storage import VectorBackend
from vmem.retrieval.contradictions import Contradictions
from vmem.sessions.sent import Sent, sent_digest
from vmem.text.cleaning import dedupe_key

Verdicts = Sequence[tuple[InjectedHit, HeldBack | None]]

_NEAR_MISSES = 3
_PASSAGES_IN_FULL = 1
_PASSAGES = 3
_TOPICS_TOKENS = 60
_SHORTEST_LINE_TOKENS = 8


class Found(Struct, frozen=True):
    """What bears on one prompt."""

    hits: Sequence[Hit] = ()
    triggered: Verdicts = ()
    recaps: Sequence[Recap] = ()
    primed: Sequence[Hit] = ()
    resumed: Sequence[Recap] = ()


class Planner(Struct, frozen=True):
    backend: VectorBackend
    injector: Injector
    scope_ids: tuple[str, ...]
    author: str
    checkout: Checkout
    documents_share: float
    host_has: Callable[[Memory], bool]
    """Whether the host loads this note's file by itself."""

    def lineup(self) -> Lineup:
        return lineup(self.backend, self.scope_ids, self.author, self.checkout)

    def first_block(self, budget: int, sent: Mapping[str, Sent], *, rules_only: bool) -> Composer:
        if budget <= 0:
            return self._composer(0, sent, ())
        waiting = self.lineup()
        pinned, rules = self._new(waiting.pinned, sent), self._new(waiting.rules, sent)
        others = [] if rules_only else self._new(waiting.others, sent)
        composer = self._composer(budget, sent, (memory.id for memory in (*pinned, *rules, *others)))
        for memory in pinned:
            composer.offer(Offer(Hit(memory, 0), ("pinned", "pointer")))
        for memory in rules:
            if memory.id not in composer.sent and not composer.place(Hit(memory, 0), "standing"):
                composer.hold_back(Hit(memory, 0), "over the budget")
        reserved = _TOPICS_TOKENS if waiting.topics else 0
        composer.room -= reserved
        for memory in others:
            if composer.room >= _SHORTEST_LINE_TOKENS and memory.id not in composer.sent:
                composer.place(Hit(memory, 0), "standing")
        composer.room += reserved
        if not rules_only:
            given = [m for m in (*waiting.pinned, *waiting.rules, *waiting.others) if m.id in composer.sent]
            composer.list_topics(topics_left(waiting, given))
        return composer

    def prompt(self, budget: int, sent: Mapping[str, Sent], found: Found) -> Composer:
        selection = Selection(self.scope_ids, Filters(pinned=True))
        pins = cached(
            self.backend, selection, partial(self.backend.memories.page, selection, "importance", 0, None)
        )
        pinned = [Hit(memory, 0) for memory in self._new(pins, sent)]
        hits = [hit for hit in found.hits if not self.host_has(hit.memory)]
        relevant = [h for h in hits if h.strength == "strong" or (h.strength and not h.memory.demoted)]
        offered = (*pinned, *relevant, *found.primed, *(hit for hit, _ in found.triggered))
        composer = self._composer(budget, sent, [*sent, *(hit.memory.id for hit in offered)])
        had = cached(self.backend, frozenset(sent), partial(self.backend.memories.get, sent))
        gone = {id_: had.get(id_) for id_, earlier in sent.items() if self._has_left(had.get(id_), earlier)}
        kept = [had[id_] for id_ in sent if id_ not in gone]
        for memory in kept:
            if memory.scope_id in self.scope_ids and sent_digest(memory) != sent[memory.id].content_digest:
                composer.correct(memory)
        _withdraw(composer, gone, keeping=budget // 2)
        for recap in found.resumed:
            composer.point_to(recap, in_full=True)
        _place(composer, found.triggered)
        notes = [hit for hit in relevant if not hit.memory.citation]
        for offer in self.injector.offer(pinned, notes, budget):
            composer.offer(offer)
        for hit in found.primed:
            composer.offer(Offer(hit, ("relevant", "pointer")))
        # These come after the matches, because they can wait for the next prompt and a match cannot.
        _withdraw(composer, gone, keeping=0)
        for memory in kept:
            if memory.id in composer.sent:
                composer.add_contradictions(memory)
        for recap in found.recaps:
            composer.point_to(recap)
        told = [*had.values(), *(hit.memory for hit in offered if hit.memory.id in composer.sent)]
        self._place_passages(composer, [hit for hit in relevant if hit.memory.citation], told, budget)
        for hit in hits:
            if hit.strength:
                composer.hold_back(hit, "over the limit" if hit in relevant else "demoted")
        for hit in [hit for hit in hits if not hit.strength and hit.memory.id not in sent][:_NEAR_MISSES]:
            composer.hold_back(hit, "below the gate")
        return composer

    def action(self, budget: int, sent: Mapping[str, Sent], verdicts: Verdicts) -> Composer:
        composer = self._composer(budget, sent, (hit.memory.id for hit, reason in verdicts if not reason))
        _place(composer, verdicts)
        return composer

    def _composer(self, budget: int, sent: Mapping[str, Sent], memory_ids: Iterable[str]) -> Composer:
        return Composer(
            budget, sent, Contradictions(self.backend, set(memory_ids), self.scope_ids), self.author
        )

    def _new(self, memories: Iterable[Memory], sent: Collection[str]) -> list[Memory]:
        return [m for m in memories if not (m.id in sent or m.expired or self.host_has(m))]

    def _place_passages(
        self, composer: Composer, hits: Sequence[Hit], told: Sequence[Memory], budget: int
    ) -> None:
        """Offer the best passages. Documents repeat each other, so a text goes in under one id only."""
        holders = {dedupe_key(memory.text): memory.id for memory in told} if hits else {}
        distinct = []
        for hit in hits:
            if holders.setdefault(dedupe_key(hit.memory.text), hit.memory.id) == hit.memory.id:
                distinct.append(hit)
            else:
                composer.hold_back(hit, "already sent")
        offers = [
            Offer(hit, ("relevant", "pointer") if rank < _PASSAGES_IN_FULL else ("pointer",))
            for rank, hit in enumerate(distinct[:_PASSAGES])
        ]
        composer.offer_passages(offers, int(budget * self.documents_share))

    def _has_left(self, memory: Memory | None, earlier: Sent) -> bool:
        return memory is None or is_gone(memory) or memory.scope_id not in (*self.scope_ids, earlier.scope_id)


def is_gone(memory: Memory) -> bool:
    return memory.forgotten or memory.expired or bool(memory.citation and memory.citation.staged)


def _withdraw(composer: Composer, gone: Mapping[str, Memory | None], keeping: int) -> None:
    """Tell the agent to drop these notes, for as long as more than `keeping` tokens are left."""
    for memory_id, memory in gone.items():
        if memory_id in composer.sent and composer.room > keeping:
            composer.withdraw(memory_id, memory.version if memory else "")


def _place(composer: Composer, verdicts: Verdicts) -> None:
    for hit, reason in sorted(verdicts, key=lambda verdict: verdict[1] is not None):
        if reason:
            composer.hold_back(hit, reason)
        else:
            composer.offer(Offer(hit, ("relevant", "pointer")))
