"""Fits notes into one block's budget, given what the agent already has."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

from msgspec.structs import replace

from vmem.injection import render
from vmem.model.injection import TOPICS, HeldBack, InjectedHit, ReceiptLine, Tier
from vmem.model.memory import Memory
from vmem.model.query import Hit
from vmem.model.session import EARLIER_SESSION, Pointer, Recap
from vmem.ports.injection import Offer
from vmem.retrieval.contradictions import Contradictions
from vmem.retrieval.rerankers import Decay
from vmem.sessions.sent import Sent, sent_digest
from vmem.text.sentences import sentence_spans
from vmem.text.terms import count_tokens, index_terms, query_terms


def _focused(text: str, terms: Collection[str], tokens: int) -> str:
    """Cut a passage to the sentence that has most of the terms, with as many around it as fit."""
    if count_tokens(text) <= tokens:
        return text
    spans = list(sentence_spans(text)) or [(0, len(text))]
    shared = [
        sum(len(term) for term in index_terms(text[start:end]) if term in terms) for start, end in spans
    ]
    first = last = shared.index(max(shared))

    def fits(first: int, last: int) -> bool:
        return (
            first >= 0
            and last < len(spans)
            and count_tokens(text[spans[first][0] : spans[last][1]]) <= tokens
        )

    while fits(first, last + 1) or fits(first - 1, last):
        last += fits(first, last + 1)
        first -= fits(first - 1, last)
    start, end = spans[first][0], spans[last][1]
    while count_tokens(text[start:end]) > tokens:
        end = start + (end - start) * 9 // 10
    return f"{'…' if first else ''}{text[start:end]}{'…' if text[end:].strip() else ''}"


_TIER_ORDER: tuple[Tier, ...] = ("corrected", "pinned", "standing", "relevant", "pointer")
_PASSAGE_TOKENS: dict[Tier, int] = {"pointer": 30, "relevant": 220}
_CONTRADICTED_PASSAGE_TOKENS = 50


class Composer:
    def __init__(
        self, budget: int, sent: Mapping[str, Sent], contradictions: Contradictions, author: str
    ) -> None:
        self.sent = dict(sent)
        """What the agent will have once this block is delivered."""
        self.room = budget - render.FRAME_TOKENS
        self._budget = budget
        self._contradictions = contradictions
        self._author = author
        self._groups: list[tuple[InjectedHit, list[InjectedHit]]] = []
        self._opening: list[str] = []
        self._closing: list[str] = []
        self._lines: dict[str, ReceiptLine] = {}

    @property
    def spent(self) -> int:
        """The tokens that the block takes at most."""
        return self._budget - self.room if self._groups or self._closing else 0

    @property
    def pointed(self) -> list[str]:
        """The ids of the sessions and snapshots that the block points to."""
        return [id_ for id_ in self._closing if id_ != TOPICS]

    def withdraw(self, memory_id: str, version: str) -> None:
        line = ReceiptLine(
            memory_id, version, "sent earlier", None, 0, "withdrawn", text=render.withdrawal(memory_id)
        )
        if self._spend([line]):
            self._opening.append(memory_id)
            del self.sent[memory_id]

    def correct(self, memory: Memory) -> None:
        """Send the new text of a note that the agent has. If that is too long, withdraw the old one."""
        if not self._is_placed(memory.id) and not self.place(Hit(memory, 0), "corrected"):
            self.withdraw(memory.id, memory.version)

    def add_contradictions(self, memory: Memory) -> None:
        """Send the notes that have come to disagree with one that the agent has."""
        for other in self._contradictions.group(Hit(memory, 0)):
            if other.memory.id not in self.sent:
                self.offer(Offer(other, ("relevant", "pointer")))

    def offer(self, offer: Offer, reason: HeldBack = "over the budget") -> None:
        """Place a note in the first of its forms that fits, or hold it back for this reason."""
        hit, tiers = offer.hit, offer.tiers
        if self._is_placed(hit.memory.id):
            return
        # On a weak match, one long note must not take much of the budget.
        is_long = not hit.memory.citation and count_tokens(hit.memory.content[:8000]) > self._budget // 3
        if hit.strength == "possible" and is_long:
            tiers = ("pointer",)
        # After a sync, a note can show under the id of a duplicate.
        words = sent_digest(hit.memory)
        same = (sent for sent in self.sent.values() if sent.content_digest == words and sent.in_full)
        if earlier := self.sent.get(hit.memory.id) or next(same, None):
            # A pointer is followed by the full text only when the evidence has grown.
            is_triggered = isinstance(hit, InjectedHit) and hit.trigger
            grown = not (earlier.in_full or earlier.strong) and (hit.strength == "strong" or is_triggered)
            tiers = tuple(tier for tier in tiers if grown and tier != "pointer")
        if not any(self.place(hit, tier) for tier in tiers):
            self.hold_back(hit, "already sent" if earlier else reason)

    def offer_passages(self, offers: Sequence[Offer], share: int) -> None:
        """Place passages in what the memories have left, and in `share` tokens at most."""
        with self.keeping(reserved := max(self.room - share, 0)):
            for offer in offers:
                self.offer(offer, "over the documents' share" if reserved else "over the budget")

    @contextmanager
    def keeping(self, tokens: int) -> Iterator[None]:
        """Keep this many tokens free for what comes afterwards."""
        self.room -= tokens
        yield
        self.room += tokens

    def point_to(self, recap: Recap, *, in_full: bool = False) -> None:
        whole = render.recap_in_full(recap)
        text = whole if in_full and count_tokens(whole) < self.room else render.recap_pointer(recap)
        why = "you resumed it" if in_full else f"the latest {recap.kind}"
        tier: Tier = "relevant" if text is whole else "pointer"
        self._close_with(ReceiptLine(recap.id, "", why, None, 0, tier, kind=recap.kind, text=text))

    def point_to_session(self, pointer: Pointer) -> None:
        why, text = "it shares the prompt's rarer words", render.session_pointer(pointer)
        line = ReceiptLine(pointer.id, "", why, None, 0, "pointer", kind=EARLIER_SESSION, text=text)
        self._close_with(replace(line, messages=pointer.messages))

    def list_topics(self, counts: Sequence[tuple[str, int]]) -> None:
        if counts:
            text = render.topics(counts)
            self._close_with(
                ReceiptLine(TOPICS, "", "what was left out", None, 0, "standing", kind=TOPICS, text=text)
            )

    def hold_back(self, hit: Hit, reason: HeldBack) -> None:
        self._lines.setdefault(hit.memory.id, replace(_line(hit), held_back=reason))

    def place(self, hit: Hit, tier: Tier) -> bool:
        """Place a note together with those that disagree with it and that the agent lacks, or not at all."""
        memory = hit.memory
        wanted = [
            m
            for m in self._contradictions.group(hit)
            if m.memory.id == memory.id or m.memory.id not in self.sent
        ]
        if (
            tier != "pointer"
            and sum(len(m.memory.content) for m in wanted if not m.memory.citation) > 4 * self.room
        ):
            return False
        others_tier: Tier = tier if tier in ("pointer", "standing") else "relevant"
        group = [
            _in_tier(member, tier if member.memory.id == memory.id else others_tier) for member in wanted
        ]
        group = [_cut(member, group, self.room) if member.memory.citation else member for member in group]
        if not self._spend([self._sent_line(member) for member in group]):
            return False
        self._groups.append((next(member for member in group if member.memory.id == memory.id), group))
        for member in group:
            own, in_full = member.memory, member.tier != "pointer"
            self.sent[own.id] = Sent(sent_digest(own), in_full, member.strength == "strong", own.scope_id)
        return True

    def finish(self, decay: Decay) -> tuple[tuple[InjectedHit, ...], tuple[ReceiptLine, ...]]:
        """Return the notes that go in, and the receipt's lines: those in the block's order, then the rest."""
        members = {lead.memory.id: group for lead, group in self._groups}
        leads = sorted(
            decay.order(lead for lead, _ in self._groups),
            key=lambda hit: (bool(hit.memory.citation), _TIER_ORDER.index(hit.tier)),
        )
        hits = tuple(member for lead in leads for member in members[lead.memory.id])
        order = dict.fromkeys(
            [*self._opening, *(hit.memory.id for hit in hits), *self._closing, *self._lines]
        )
        return hits, tuple(self._lines[id_] for id_ in order)

    def _is_placed(self, memory_id: str) -> bool:
        return memory_id in self._lines and self._lines[memory_id].tier is not None

    def _sent_line(self, hit: InjectedHit) -> ReceiptLine:
        rule = self._author in hit.memory.approved_by
        return replace(_line(hit), tier=hit.tier, text=render.note(hit, rule=rule), rule=rule)

    def _close_with(self, line: ReceiptLine) -> None:
        if line.memory_id not in self._lines and self._spend([line]):
            self._closing.append(line.memory_id)

    def _spend(self, lines: Sequence[ReceiptLine]) -> bool:
        """Take these lines' tokens from the budget and record them, unless they do not all fit."""
        costs = [count_tokens(f"{line.text}\n") for line in lines]
        if sum(costs) > self.room:
            return False
        self.room -= sum(costs)
        self._lines |= {line.memory_id: replace(line, tokens=n) for line, n in zip(lines, costs, strict=True)}
        return True


def _in_tier(hit: Hit, tier: Tier) -> InjectedHit:
    if tier == "pointer" and render.excerpt(hit.memory) == hit.memory.content:
        tier = "pinned" if hit.memory.pinned and not hit.strength else "relevant"
    if isinstance(hit, InjectedHit):
        return replace(hit, tier=tier)
    return InjectedHit(hit.memory, hit.score, hit.why, hit.strength, hit.disputed_by, tier)


def _cut(passage: InjectedHit, group: Sequence[InjectedHit], room: int) -> InjectedHit:
    """Cut a passage down to the part that matched or, in a conflict, to the part that is contradicted."""
    others = [member.memory.text for member in group if member.memory.id in passage.disputed_by]
    terms = query_terms(" ".join(others or passage.why.words))
    usual = min(_PASSAGE_TOKENS.get(passage.tier, room), max(room * 2 // 3, _PASSAGE_TOKENS["pointer"]))
    text = _focused(passage.memory.text, terms, _CONTRADICTED_PASSAGE_TOKENS if others else usual)
    if text != passage.memory.text:
        return replace(passage, excerpt=text)
    return replace(passage, tier="relevant") if passage.tier == "pointer" else passage


def _line(hit: Hit) -> ReceiptLine:
    memory = hit.memory
    tier, trigger = (hit.tier, hit.trigger) if isinstance(hit, InjectedHit) else (None, None)
    if tier == "corrected":
        why = "changed since it was sent"
    elif not (why := str(hit.why)):
        at_start = tier == "standing" or not hit.disputed_by
        why = (
            "pinned"
            if memory.pinned
            else "in the first block"
            if at_start
            else "it disagrees with another note"
        )
    evidence = hit.why if str(hit.why) and not trigger else None
    return ReceiptLine(
        memory.id,
        memory.version,
        why,
        hit.strength,
        0,
        trigger=trigger,
        evidence=evidence,
        unreviewed=memory.unreviewed,
    )
