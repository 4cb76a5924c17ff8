"""Fitting one turn's notes into the budget, given what the session already has."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from vmem.injection import render
from vmem.injection.focus import focused
from vmem.model.injection import HeldBack, InjectedHit, ReceiptLine, Tier
from vmem.model.memory import Memory
from vmem.model.query import Hit
from vmem.model.session import Recap
from vmem.ports.injection import Offer
from vmem.retrieval.contradictions import Contradictions
from vmem.retrieval.decay import Decay
from vmem.sessions.sent import Sent
from vmem.text.scripts import count_tokens
from vmem.text.terms import query_terms

_TIER_ORDER: tuple[Tier, ...] = ("corrected", "pinned", "relevant", "pointer")
_PASSAGE_TOKENS: dict[Tier, int] = {"pointer": 30, "relevant": 220}
_DISPUTED_PASSAGE_TOKENS = 50


class Composer:
    def __init__(self, budget: int, sent: Mapping[str, Sent], contradictions: Contradictions) -> None:
        self.sent = dict(sent)
        """What the session will have once this block is delivered."""
        self._contradictions = contradictions
        self._room = budget - render.FRAME_TOKENS
        self._groups: list[tuple[InjectedHit, list[InjectedHit]]] = []
        self._opening: list[str] = []
        self._closing: list[str] = []
        self._lines: dict[str, ReceiptLine] = {}

    @property
    def lines(self) -> tuple[ReceiptLine, ...]:
        return tuple(sorted(self._lines.values(), key=lambda line: line.tier is None))

    def withdraw(self, memory_id: str, version: str) -> None:
        text = render.withdrawal(memory_id)
        if tokens := self._spend([text]):
            self._opening.append(text)
            self._lines[memory_id] = ReceiptLine(
                memory_id, version, "sent earlier", None, tokens[0], "withdrawn"
            )
            del self.sent[memory_id]

    def correct(self, memory: Memory) -> None:
        """Send the new text of a note that the session has. If that is too long, withdraw the old one."""
        if not self._is_placed(memory.id) and not self._place(Hit(memory, 0), "corrected"):
            self.withdraw(memory.id, memory.version)

    def add_contradictions(self, memory: Memory) -> None:
        """The session has this note, so it must hear of any that has come to disagree with it."""
        for other in self._contradictions.group(Hit(memory, 0)):
            if other.memory.id not in self.sent:
                self.offer(Offer(other, ("relevant", "pointer")))

    def offer(self, offer: Offer) -> None:
        hit = offer.hit
        if self._is_placed(hit.memory.id):
            return
        tiers = offer.tiers
        if earlier := self.sent.get(hit.memory.id):
            # A pointer is followed by the full text only when the evidence has grown.
            grown = not earlier.in_full and not earlier.strong and hit.strength == "strong"
            tiers = tuple(tier for tier in tiers if grown and tier != "pointer")
        if not any(self._place(hit, tier) for tier in tiers):
            self.hold_back(hit, "already sent" if earlier else "over the budget")

    def offer_passages(self, offers: Sequence[Offer], share: int) -> None:
        """Out of what the memories have left, and `share` tokens at most."""
        reserved = max(self._room - share, 0)
        self._room -= reserved
        for offer in offers:
            if reserved and offer.hit.memory.id not in self.sent:
                if not any(self._place(offer.hit, tier) for tier in offer.tiers):
                    self.hold_back(offer.hit, "over the documents' share")
            else:
                self.offer(offer)
        self._room += reserved

    def point_to(self, recap: Recap, *, in_full: bool = False) -> None:
        whole = render.recap_in_full(recap)
        text = whole if in_full and count_tokens(whole) < self._room else render.recap_pointer(recap)
        if recap.id not in self._lines and (tokens := self._spend([text])):
            self._closing.append(text)
            why = "you resumed it" if in_full else f"the latest {recap.kind}"
            self._lines[recap.id] = ReceiptLine(
                recap.id,
                "",
                why,
                None,
                tokens[0],
                "relevant" if text is whole else "pointer",
                kind=recap.kind,
            )

    def hold_back(self, hit: Hit, reason: HeldBack) -> None:
        memory = hit.memory
        line = ReceiptLine(memory.id, memory.version, _why(hit), hit.strength, 0, held_back=reason)
        self._lines.setdefault(memory.id, line)

    def finish(self, decay: Decay) -> tuple[str, tuple[InjectedHit, ...]]:
        members = {lead.memory.id: group for lead, group in self._groups}
        leads = sorted(
            decay.order(lead for lead, _ in self._groups),
            key=lambda hit: (bool(hit.memory.citation), _TIER_ORDER.index(hit.tier)),
        )
        hits = tuple(member for lead in leads for member in members[lead.memory.id])
        return render.block([*self._opening, *map(render.note, hits), *self._closing]), hits

    def _is_placed(self, memory_id: str) -> bool:
        return memory_id in self._lines and self._lines[memory_id].tier is not None

    def _place(self, hit: Hit, tier: Tier) -> bool:
        """Together with those of its rivals that the session lacks, or not at all."""
        memory = hit.memory
        wanted = [
            m
            for m in self._contradictions.group(hit)
            if m.memory.id == memory.id or m.memory.id not in self.sent
        ]
        if (
            tier != "pointer"
            and sum(len(m.memory.content) for m in wanted if not m.memory.citation) > 4 * self._room
        ):
            return False
        rival_tier: Tier = "pointer" if tier == "pointer" else "relevant"
        group = [_in_tier(member, tier if member.memory.id == memory.id else rival_tier) for member in wanted]
        group = [_cut(member, group, self._room) if member.memory.citation else member for member in group]
        if not (costs := self._spend([render.note(member) for member in group])):
            return False
        self._groups.append((next(member for member in group if member.memory.id == memory.id), group))
        for member, tokens in zip(group, costs, strict=True):
            own = member.memory
            why = "changed since it was sent" if member.tier == "corrected" else _why(member)
            self._lines[own.id] = ReceiptLine(own.id, own.version, why, member.strength, tokens, member.tier)
            self.sent[own.id] = Sent(
                own.content_digest, member.tier != "pointer", member.strength == "strong", own.scope_id
            )
        return True

    def _spend(self, lines: Sequence[str]) -> list[int]:
        """Each line's tokens, taken from the budget, or nothing if they do not all fit."""
        costs = [count_tokens(f"{line}\n") for line in lines]
        if sum(costs) > self._room:
            return []
        self._room -= sum(costs)
        return costs


def _in_tier(hit: Hit, tier: Tier) -> InjectedHit:
    if tier == "pointer" and render.excerpt(hit.memory) == hit.memory.content:
        tier = "pinned" if hit.memory.pinned and not hit.strength else "relevant"
    return InjectedHit(hit.memory, hit.score, hit.why, hit.strength, hit.disputed_by, tier)


def _cut(passage: InjectedHit, group: Sequence[InjectedHit], room: int) -> InjectedHit:
    """Down to the part that matched or, in a dispute, the part that is about the same as its rivals."""
    contradictions = [member.memory.text for member in group if member.memory.id in passage.disputed_by]
    terms = query_terms(" ".join(contradictions or passage.why.words))
    usual = min(_PASSAGE_TOKENS.get(passage.tier, room), max(room * 2 // 3, _PASSAGE_TOKENS["pointer"]))
    text = focused(passage.memory.text, terms, _DISPUTED_PASSAGE_TOKENS if contradictions else usual)
    if text != passage.memory.text:
        return replace(passage, excerpt=text)
    return replace(passage, tier="relevant") if passage.tier == "pointer" else passage


def _why(hit: Hit) -> str:
    return str(hit.why) or ("pinned" if hit.memory.pinned else "it disagrees with another note")
