"""Decides what goes into a block at each moment of a session. It writes nothing."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from vmem.config.settings import Settings
from vmem.injection.cache import cached
from vmem.injection.checkout import CheckoutFiles
from vmem.injection.composer import Composer
from vmem.injection.first_block import Lineup, lineup, topics_left
from vmem.injection.matcher import Match
from vmem.injection.ranking import Ranker, Verdicts, cost
from vmem.model.injection import Block, InjectedHit, Receipt
from vmem.model.memory import Memory
from vmem.model.query import Filters, Hit, Selection
from vmem.model.session import Pointer, Recap
from vmem.ports.injection import Injector, Offer
from vmem.ports.storage import VectorBackend
from vmem.retrieval.contradictions import Contradictions
from vmem.retrieval.gate import RelevanceGate
from vmem.retrieval.rerankers import Decay
from vmem.sessions.sent import Conversation, Sent, sent_digest
from vmem.text.cleaning import dedupe_key
from vmem.text.terms import count_tokens

_NEAR_MISSES = 3
_WORDS_KEPT = 80
_PASSAGES_IN_FULL = 1
_PASSAGES = 3
_TOPICS_TOKENS = 60
_UNREVIEWED_TOKENS = 200
_SHORTEST_LINE_TOKENS = 8
_MAX_LINES_HELD_BACK = 30
_NO_DECAY = Decay("none", 1)


class Findings(Struct, frozen=True):
    """What bears on one turn."""

    hits: Sequence[Hit] = ()
    """What the search for the prompt found."""
    keyword_only: bool = False
    task: Mapping[str, float] | None = None
    """How well notes fit the latest prompts, if this one changes that."""
    words: Sequence[int] = ()
    matches: Sequence[Match] = ()
    """The notes whose triggers were met."""
    guards: Sequence[InjectedHit] = ()
    line: str = ""
    """A digest of the command line that met the guards."""
    recaps: Sequence[Recap] = ()
    """Where earlier work left off."""
    orients: bool = False
    """This prompt is more than a courtesy, so later ones are told that only if they ask."""
    pointer: Pointer | None = None
    primed: Sequence[InjectedHit] = ()
    resumed: Sequence[Recap] = ()


class PlannedBlock(Struct, frozen=True):
    block: Block
    after: Conversation
    """What the agent has been told once the block is sent."""


class Planner(Struct, frozen=True):
    backend: VectorBackend
    injector: Injector
    settings: Settings
    scope_ids: tuple[str, ...]
    author: str
    checkout: CheckoutFiles
    host_has: Callable[[Memory], bool]
    """Whether the host has loaded this note from its rule file."""
    max_tokens: int | None

    @property
    def budget(self) -> int:
        """The tokens for one moment."""
        return min(self.settings.injection.budget_tokens, self._limit)

    def lineup(self) -> Lineup:
        return lineup(self.backend, self.scope_ids, self.author)

    def plan(self, receipt: Receipt, had: Conversation, found: Findings) -> PlannedBlock:
        """Return the block for the receipt's moment, for an agent that has been told `had`."""
        if receipt.paused:
            return PlannedBlock(Block("", (), receipt), had)
        if receipt.moment == "start":
            first = self._first_block(had, receipt, reserved=0)
            block = self._block(replace(receipt, budget=self._start_budget), first, None)
            return PlannedBlock(
                replace(block, first=not had.started), replace(had, sent=first.sent, started=True)
            )
        if receipt.moment == "prompt":
            return self._at_prompt(receipt, had, found)
        refusing, had = had.at_guards({hit.memory.id for hit in found.guards}, found.line, receipt.at)
        due = {hit.memory.id: hit for hit in found.guards if hit.memory.id in refusing}
        verdicts = [*((hit, None) for hit in (*due.values(), *found.primed)), *self._rank(found, had)]
        if not verdicts:
            return PlannedBlock(Block("", (), receipt), had)
        # A guard's note is the reason for the refusal, so it is sent even if the agent has it.
        reasons = {sent_digest(hit.memory) for hit in due.values()}
        lacking = {
            id_: s for id_, s in had.sent.items() if id_ not in due and s.content_digest not in reasons
        }
        composer = self._composer(self.budget, lacking, (hit.memory.id for hit, why in verdicts if not why))
        _place(composer, verdicts)
        after = replace(had, sent={**had.sent, **composer.sent})
        return PlannedBlock(self._block(receipt, None, composer), after)

    @property
    def _limit(self) -> int:
        return self.max_tokens or self._start_setting + self.settings.injection.budget_tokens

    @property
    def _start_setting(self) -> int:
        given = self.settings.injection
        return 2 * given.budget_tokens if given.start_tokens is None else given.start_tokens

    @property
    def _start_budget(self) -> int:
        sends = getattr(self.injector, "sends_first_block", True)
        return min(self._start_setting, self._limit) if sends else 0

    def _at_prompt(self, receipt: Receipt, had: Conversation, found: Findings) -> PlannedBlock:
        first = self._first_block(had, receipt, reserved=min(self.budget, self._limit // 3))
        after = replace(
            had,
            sent=first.sent,
            started=True,
            prompted=True,
            refusals={},
            oriented=had.oriented or found.orients,
            task=had.task if found.task is None else found.task,
            words=tuple(dict.fromkeys((*found.words, *had.words)))[:_WORDS_KEPT],
        )
        budget = min(self.budget, self._limit - first.spent)
        rest = self._matches(budget, after, found)
        receipt = replace(receipt, keyword_only=found.keyword_only, budget=budget + first.spent)
        block = replace(self._block(receipt, first, rest), first=bool(receipt.session) and not had.prompted)
        return PlannedBlock(block, replace(after, sent=rest.sent, pointed=(*had.pointed, *rest.pointed)))

    def _first_block(self, had: Conversation, receipt: Receipt, reserved: int) -> Composer:
        """`reserved` tokens of the host's cap are kept for the prompt. A subagent gets only the rules."""
        budget, sent, rules_only = min(self._start_budget, self._limit - reserved), had.sent, receipt.agent
        if had.started or budget <= 0:
            return self._composer(0, sent, ())
        waiting = self.lineup()
        pinned, rules = self._new(waiting.pinned, sent), self._new(waiting.rules, sent)
        others = [] if rules_only else self._new(waiting.others, sent)
        said = [] if rules_only else self._new(waiting.unreviewed, sent)
        composer = self._composer(budget, sent, (memory.id for memory in (*pinned, *rules, *said, *others)))
        for memory in pinned:
            composer.offer(Offer(Hit(memory, 0), ("pinned", "pointer")))
        for memory in rules:
            if memory.id not in composer.sent and not composer.place(Hit(memory, 0), "standing"):
                composer.hold_back(Hit(memory, 0), "over the budget")
        _fill(composer, said, keeping=max(composer.room - _UNREVIEWED_TOKENS, 0))
        _fill(composer, others, keeping=_TOPICS_TOKENS if waiting.topics else 0)
        if not rules_only:
            given = [m for m in (*waiting.pinned, *waiting.rules, *waiting.others) if m.id in composer.sent]
            composer.list_topics(topics_left(waiting, given))
        return composer

    def _matches(self, budget: int, told: Conversation, found: Findings) -> Composer:
        """Compose a prompt's own part: corrections first, then what it names or matches."""
        sent, triggered = told.sent, self._rank(found, told)
        selection = Selection(self.scope_ids, Filters(pinned=True))
        pins = cached(
            self.backend, selection, partial(self.backend.memories.page, selection, "importance", 0, None)
        )
        pinned = [Hit(memory, 0) for memory in self._new(pins, sent)]
        hits = [hit for hit in found.hits if not self.host_has(hit.memory)]
        relevant = [h for h in hits if h.strength == "strong" or (h.strength and not h.memory.demoted)]
        offered = (*pinned, *relevant, *found.primed, *(hit for hit, _ in triggered))
        composer = self._composer(budget, sent, [*sent, *(hit.memory.id for hit in offered)])
        had = cached(self.backend, frozenset(sent), partial(self.backend.memories.get, sent))
        gone = {id_: had.get(id_) for id_, earlier in sent.items() if self._has_left(had.get(id_), earlier)}
        kept = [had[id_] for id_ in sent if id_ not in gone]
        for memory in kept:
            if memory.scope_id in self.scope_ids and sent_digest(memory) != sent[memory.id].content_digest:
                composer.correct(memory)
        self._send_approved(composer, [note for note in gone.values() if note and note.became])
        _withdraw(composer, gone, keeping=budget // 2)
        for recap in found.resumed:
            composer.point_to(recap, in_full=True)
        notes = [hit for hit in relevant if not hit.memory.citation]
        with composer.keeping(budget // 2 if notes else 0):
            _place(composer, triggered)
        for offer in self.injector.offer(pinned, notes, budget):
            composer.offer(offer)
        for member in found.primed:
            composer.offer(Offer(member, ("relevant", "pointer")))
        # These come after the matches, because they can wait for the next prompt and a match cannot.
        _withdraw(composer, gone, keeping=0)
        for memory in kept:
            if memory.id in composer.sent:
                composer.add_contradictions(memory)
        if found.pointer and found.pointer.id not in told.pointed:
            composer.point_to_session(found.pointer)
        for recap in found.recaps:
            if recap.id not in told.pointed:
                composer.point_to(recap)
        known = [*had.values(), *(hit.memory for hit in offered if hit.memory.id in composer.sent)]
        self._place_passages(composer, [hit for hit in relevant if hit.memory.citation], known, budget)
        for hit in hits:
            if hit.strength:
                composer.hold_back(hit, "over the limit" if hit in relevant else "demoted")
        for hit in [hit for hit in hits if not hit.strength and hit.memory.id not in sent][:_NEAR_MISSES]:
            composer.hold_back(hit, "below the gate")
        return composer

    def _send_approved(self, composer: Composer, notes: Sequence[Memory]) -> None:
        """Send unreviewed notes that were approved as the rules that they became."""
        approved = self.backend.memories.get([note.became for note in notes])
        for note in notes:
            if (memory := approved.get(note.became)) and not is_gone(memory):
                if memory.id not in composer.sent and memory.scope_id in self.scope_ids:
                    composer.place(Hit(memory, 0), "corrected")
                if memory.id in composer.sent and memory.text == note.text:
                    del composer.sent[note.id]  # Its words still hold, so it is not withdrawn.

    def _rank(self, found: Findings, had: Conversation) -> Verdicts:
        wanted = [m for m in found.matches if not (m.memory.demoted or self.host_has(m.memory))]
        return Ranker(self.checkout, had, RelevanceGate(self.settings.injection.gate).shift).choose(wanted)

    def _block(self, receipt: Receipt, first: Composer | None, rest: Composer | None) -> Block:
        retrieval = self.settings.retrieval
        opening, opening_lines = first.finish(_NO_DECAY) if first else ((), ())
        hits, lines = rest.finish(Decay(retrieval.decay, retrieval.half_life_days)) if rest else ((), ())
        every = [*(replace(line, first=True) for line in opening_lines), *lines]
        sent = {line.memory_id: line for line in every if line.tier}
        held = list(
            {line.memory_id: line for line in (*lines, *opening_lines) if line.memory_id not in sent}.values()
        )
        listed = (*sent.values(), *held[:_MAX_LINES_HELD_BACK])
        receipt = replace(receipt, lines=listed, unlisted=len(held[_MAX_LINES_HELD_BACK:]))
        return Block(text := receipt.text, (*opening, *hits), replace(receipt, tokens=count_tokens(text)))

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
        composer.offer_passages(offers, int(budget * self.settings.knowledge.budget_share))

    def _has_left(self, memory: Memory | None, earlier: Sent) -> bool:
        if memory and memory.unreviewed and not self.settings.learning.use_unreviewed:
            return True
        return memory is None or is_gone(memory) or memory.scope_id not in (*self.scope_ids, earlier.scope_id)


def is_gone(memory: Memory) -> bool:
    return memory.forgotten or memory.expired or bool(memory.citation and memory.citation.staged)


def _withdraw(composer: Composer, gone: Mapping[str, Memory | None], keeping: int) -> None:
    """Tell the agent to drop these notes, for as long as more than `keeping` tokens are left."""
    for memory_id, memory in gone.items():
        if memory_id in composer.sent and composer.room > keeping:
            composer.withdraw(memory_id, memory.version if memory else "")


def _fill(composer: Composer, memories: Iterable[Memory], keeping: int) -> None:
    """Put in the first block those of these that fit, with `keeping` tokens left over."""
    with composer.keeping(keeping):
        for memory in memories:
            if composer.room >= _SHORTEST_LINE_TOKENS and memory.id not in composer.sent:
                composer.place(Hit(memory, 0), "standing")


def _place(composer: Composer, verdicts: Verdicts) -> None:
    """Place triggered notes. A file's note that finds no room waits for the next action, if it is short."""
    room = composer.room
    for hit, reason in verdicts:
        if reason:
            composer.hold_back(hit, reason)
        else:
            can_wait = hit.trigger and hit.trigger.subject and 2 * cost(hit.memory) < room
            composer.offer(Offer(hit, ("relevant",) if can_wait else ("relevant", "pointer")))
