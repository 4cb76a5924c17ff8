"""Fitting one turn's notes into the budget, given what the session already has."""

from collections.abc import Mapping

from vmem.injection import wording
from vmem.injection.sessions import Sent
from vmem.model.injection import HeldBack, InjectedHit, ReceiptLine, Tier
from vmem.model.memory import Memory
from vmem.model.query import Hit
from vmem.ports.injection import Offer
from vmem.retrieval.decay import Decay
from vmem.text.scripts import count_tokens

_TIER_ORDER: tuple[Tier, ...] = ("corrected", "pinned", "relevant", "pointer")


class Composer:
    def __init__(self, budget: int, sent: Mapping[str, Sent]) -> None:
        self.sent = dict(sent)
        """What the session will have once this block is delivered."""
        self._room = budget - wording.FRAME_TOKENS
        self._hits: list[InjectedHit] = []
        self._withdrawals: list[str] = []
        self._lines: dict[str, ReceiptLine] = {}

    @property
    def lines(self) -> tuple[ReceiptLine, ...]:
        return tuple(sorted(self._lines.values(), key=lambda line: line.tier is None))

    def withdraw(self, memory_id: str, version: str) -> None:
        text = wording.withdrawal(memory_id)
        if tokens := self._spend(text):
            self._withdrawals.append(text)
            self._lines[memory_id] = ReceiptLine(
                memory_id, version, "sent earlier", None, tokens, "withdrawn"
            )
            del self.sent[memory_id]

    def correct(self, memory: Memory) -> None:
        """Send the new text of a note that the session has. If that is too long, withdraw the old one."""
        if not self._place(Hit(memory, 0), "corrected"):
            self.withdraw(memory.id, memory.version)

    def offer(self, offer: Offer) -> None:
        hit = offer.hit
        if (line := self._lines.get(hit.memory.id)) and line.tier:
            return
        tiers = offer.tiers
        if earlier := self.sent.get(hit.memory.id):
            # A pointer is followed by the full text only when the evidence has grown.
            grown = not earlier.in_full and not earlier.strong and hit.strength == "strong"
            tiers = tuple(tier for tier in tiers if grown and tier != "pointer")
        if not any(self._place(hit, tier) for tier in tiers):
            self.hold_back(hit, "already sent" if earlier else "over the budget")

    def hold_back(self, hit: Hit, reason: HeldBack) -> None:
        memory = hit.memory
        line = ReceiptLine(memory.id, memory.version, _why(hit), hit.strength, 0, held_back=reason)
        self._lines.setdefault(memory.id, line)

    def finish(self, decay: Decay) -> tuple[str, tuple[InjectedHit, ...]]:
        hits = tuple(sorted(decay.order(self._hits), key=lambda hit: _TIER_ORDER.index(hit.tier)))
        return wording.block([*self._withdrawals, *map(wording.note, hits)]), hits

    def _place(self, hit: Hit, tier: Tier) -> bool:
        memory = hit.memory
        if tier != "pointer" and len(memory.content) > 4 * self._room:
            return False
        if tier == "pointer" and wording.excerpt(memory) == memory.content:
            tier = "relevant" if hit.strength else "pinned"
        placed = InjectedHit(memory, hit.score, hit.why, hit.strength, tier)
        if not (tokens := self._spend(wording.note(placed))):
            return False
        self._hits.append(placed)
        why = "changed since it was sent" if tier == "corrected" else _why(hit)
        self._lines[memory.id] = ReceiptLine(memory.id, memory.version, why, hit.strength, tokens, tier)
        self.sent[memory.id] = Sent(
            memory.content_digest, tier != "pointer", hit.strength == "strong", memory.scope_id
        )
        return True

    def _spend(self, line: str) -> int:
        """The line's tokens, taken from the budget, or 0 if it does not fit."""
        tokens = count_tokens(f"{line}\n")
        if tokens > self._room:
            return 0
        self._room -= tokens
        return tokens


def _why(hit: Hit) -> str:
    return str(hit.why) or "pinned"
