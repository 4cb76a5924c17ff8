import logging
import time
from collections.abc import Mapping
from dataclasses import replace

from vmem.errors import StoreBusyError
from vmem.injection.composer import Composer
from vmem.injection.pauses import Pauses
from vmem.injection.receipts import Receipts
from vmem.injection.sessions import Sent, Sessions
from vmem.model.clock import now
from vmem.model.ids import new_id
from vmem.model.injection import Block, Receipt
from vmem.model.query import Filters, Hit, Selection
from vmem.ports.injection import Injector
from vmem.ports.storage import VectorBackend
from vmem.retrieval.searcher import Searcher, safe_query
from vmem.scopes.directory import Scopes, visible_from
from vmem.text.cleaning import clean
from vmem.text.scripts import count_tokens

_NEAR_MISSES = 3
_MAX_LINES_HELD_BACK = 30
# Of a deadline, this much is kept for the search itself and the receipt.
_RESERVE_SECONDS = 0.4

log = logging.getLogger(__name__)


class Context:
    """Chooses what an agent is told for a prompt. It never downloads anything."""

    def __init__(
        self,
        backend: VectorBackend,
        scopes: Scopes,
        searcher: Searcher,
        injector: Injector,
        pauses: Pauses,
        receipts: Receipts,
        budget: int,
        origin: str,
    ) -> None:
        self._backend = backend
        self._scopes = scopes
        self._searcher = searcher
        self._injector = injector
        self._pauses = pauses
        self._receipts = receipts
        self._sessions = Sessions(backend)
        self._budget = budget
        self._origin = origin

    def deliver(
        self,
        prompt: str,
        scope: str | None = None,
        session: str | None = None,
        *,
        timeout: float | None = None,
        max_tokens: int | None = None,
    ) -> Block:
        """Within `timeout` seconds, a slow model gives way to keywords, and a locked store raises."""
        until = None if timeout is None else time.monotonic() + timeout
        receipt = self._blank_receipt(prompt, scope, session and clean(session), max_tokens)
        paused = {pause.activity for pause in self._pauses.in_force(receipt.scope_id, receipt.session)}
        if "injection" in paused:
            block = Block("", (), replace(receipt, paused=True))
            hits: list[Hit] = []
        else:
            receipt, hits = self._search(receipt, _left(until, _RESERVE_SECONDS))
        with self._backend.transaction(_left(until, 0.1)):
            if "injection" not in paused:
                block, sent = self._compose(receipt, hits, self._sessions.sent(receipt.session))
                if receipt.session:
                    block = replace(block, first=not self._sessions.has_begun(receipt.session))
                    self._sessions.record(receipt.session, sent)
            # Someone who paused vmem does not expect it to keep their prompts.
            self._receipts.add(replace(block.receipt, prompt="") if paused else block.receipt)
            if _left(until, 0) == 0:
                # Rolled back, so that no receipt claims what the host has stopped waiting for.
                raise StoreBusyError("vmem missed its deadline, so this prompt went without memories.")
        log.debug("Receipt %s: %d sent, %d held back", receipt.id, len(block.hits), len(block.receipt.held))
        return block

    def preview(self, prompt: str, scope: str | None = None, *, timeout: float | None = None) -> Block:
        """What a new session would get, pauses aside. It leaves no receipt and counts as no use."""
        receipt, hits = self._search(self._blank_receipt(prompt, scope, None, None), timeout)
        return self._compose(receipt, hits, {})[0]

    def reset(self, session: str, *, timeout: float | None = None) -> None:
        """After compaction the session has lost its notes, so pinned and relevant ones are sent again."""
        with self._backend.transaction(timeout):
            self._sessions.reset(clean(session))

    def _blank_receipt(
        self, prompt: str, scope: str | None, session: str | None, max_tokens: int | None
    ) -> Receipt:
        found = self._scopes.find(scope)
        budget = min(self._budget, max_tokens or self._budget)
        return Receipt(
            new_id(), now(), found.id, found.name, session, self._origin, safe_query(prompt), 0, budget
        )

    def _search(self, receipt: Receipt, timeout: float | None) -> tuple[Receipt, list[Hit]]:
        ranking = self._searcher.rank(
            receipt.prompt, Selection(visible_from(receipt.scope_id)), timeout=timeout
        )
        return replace(receipt, keyword_only=ranking.keyword_only), ranking.hits

    def _compose(
        self, receipt: Receipt, hits: list[Hit], sent: Mapping[str, Sent]
    ) -> tuple[Block, dict[str, Sent]]:
        composer = Composer(receipt.budget, sent)
        self._report_changes(composer, sent, receipt.scope_id)

        pins = Selection(visible_from(receipt.scope_id), Filters(pinned=True))
        pinned = [
            Hit(m, 0) for m in self._backend.memories.page(pins, "importance", 0, None) if m.id not in sent
        ]
        relevant = [h for h in hits if h.strength == "strong" or (h.strength and not h.memory.unhelpful)]
        for offer in self._injector.offer(pinned, relevant, receipt.budget):
            composer.offer(offer)
        for hit in hits:
            if hit.strength:
                composer.hold_back(hit, "over the limit" if hit in relevant else "marked unhelpful")
        for hit in [hit for hit in hits if not hit.strength][:_NEAR_MISSES]:
            composer.hold_back(hit, "below the gate")

        text, injected = composer.finish(self._searcher.decay)
        lines = composer.lines
        kept = sum(line.tier is not None for line in lines) + _MAX_LINES_HELD_BACK
        receipt = replace(receipt, tokens=count_tokens(text), lines=lines[:kept], unlisted=len(lines[kept:]))
        return Block(text, injected, receipt), composer.sent

    def _report_changes(self, composer: Composer, sent: Mapping[str, Sent], scope_id: str) -> None:
        current = self._backend.memories.get(sent)
        for memory_id, earlier in sent.items():
            memory = current.get(memory_id)
            if memory is None or memory.forgotten or memory.expired:
                composer.withdraw(memory_id, memory.version if memory else "")
            elif memory.scope_id not in visible_from(scope_id):
                if memory.scope_id != earlier.scope_id:
                    composer.withdraw(memory_id, memory.version)
            elif memory.content_digest != earlier.content_digest:
                composer.correct(memory)


def _left(until: float | None, reserve: float) -> float | None:
    return None if until is None else max(until - time.monotonic() - reserve, 0)
