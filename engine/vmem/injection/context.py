import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from vmem.conflicts.rivals import Rivals
from vmem.errors import StoreBusyError
from vmem.injection.composer import Composer
from vmem.injection.pauses import Pauses
from vmem.injection.receipts import Receipts
from vmem.injection.sessions import Sent, Sessions
from vmem.learning.recaps import Recaps
from vmem.model.clock import now
from vmem.model.ids import new_id
from vmem.model.injection import Block, Receipt
from vmem.model.query import Filters, Hit, Selection
from vmem.model.session import Recap
from vmem.ports.injection import Injector
from vmem.ports.storage import VectorBackend
from vmem.retrieval.everyday import is_courtesy, is_small_talk
from vmem.retrieval.searcher import Searcher, safe_query
from vmem.scopes.directory import Scopes, visible_from
from vmem.text.cleaning import clean
from vmem.text.scripts import count_tokens

_NEAR_MISSES = 3
_MAX_LINES_HELD_BACK = 30
_SHORT_PROMPT_TOKENS = 10
_MESSAGES_FOR_CONTEXT = 3
# Of a deadline, this much is kept for the search itself and the receipt.
_RESERVE_SECONDS = 0.4

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class _Turn:
    receipt: Receipt
    hits: Sequence[Hit] = ()
    recaps: Sequence[Recap] = ()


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
        recaps: Recaps,
        budget: int,
        origin: str,
    ) -> None:
        self._backend = backend
        self._scopes = scopes
        self._searcher = searcher
        self._injector = injector
        self._pauses = pauses
        self._receipts = receipts
        self._recaps = recaps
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
        turn = None if "injection" in paused else self._search(receipt, until)
        with self._backend.transaction(_left(until, 0.1)):
            block = self._send(turn) if turn else Block("", (), replace(receipt, paused=True))
            # Someone who paused vmem does not expect it to keep their prompts.
            self._receipts.add(replace(block.receipt, prompt="") if paused else block.receipt)
            if _left(until, 0) == 0:
                # Rolled back, so that no receipt claims what the host has stopped waiting for.
                raise StoreBusyError("vmem missed its deadline, so this prompt went without memories.")
        log.debug("Receipt %s: %d sent, %d held back", receipt.id, len(block.hits), len(block.receipt.held))
        return block

    def preview(self, prompt: str, scope: str | None = None, *, timeout: float | None = None) -> Block:
        """The notes that a new session would get, pauses aside. It leaves no receipt and counts as no use."""
        until = None if timeout is None else time.monotonic() + timeout + _RESERVE_SECONDS
        return self._compose(self._search(self._blank_receipt(prompt, scope, None, None), until), {})[0]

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

    def _search(self, receipt: Receipt, until: float | None) -> _Turn:
        selection, prompt, session = (
            Selection(visible_from(receipt.scope_id)),
            receipt.prompt,
            receipt.session,
        )
        ranking = self._searcher.rank(prompt, selection, timeout=_left(until, _RESERVE_SECONDS))
        hits = ranking.hits
        if session and (recent := self._recent_words(prompt, session)):
            wider = self._searcher.rank(
                f"{prompt}\n{recent}", selection, timeout=_left(until, _RESERVE_SECONDS)
            )
            # What was said a moment ago is weaker evidence than the prompt, so only strong matches count.
            passed = [
                *(hit for hit in hits if hit.strength),
                *(h for h in wider.hits if h.strength == "strong"),
            ]
            best = {hit.memory.id: hit for hit in reversed([*passed, *hits])}
            hits = [best[id_] for id_ in dict.fromkeys(hit.memory.id for hit in (*passed, *hits))]
        orient = session and not is_courtesy(prompt) and not self._sessions.is_oriented(session)
        recaps = self._recaps.pointers(receipt.scope_id, session) if session and orient else ()
        return _Turn(replace(receipt, keyword_only=ranking.keyword_only), hits, recaps)

    def _recent_words(self, prompt: str, session: str) -> str:
        """What "fix it" is about, or what the session was doing before it was compacted."""
        short = count_tokens(prompt) <= _SHORT_PROMPT_TOKENS and not is_small_talk(prompt)
        if is_courtesy(prompt) or not (short or not self._sessions.has_begun(session)):
            return ""
        return "\n".join(
            m.text for m in reversed(self._recaps.recent_messages(session)[-_MESSAGES_FOR_CONTEXT:])
        )

    def _send(self, turn: _Turn) -> Block:
        session = turn.receipt.session
        block, sent = self._compose(turn, self._sessions.sent(session))
        if not session:
            return block
        first = not self._sessions.has_begun(session)
        self._sessions.record(session, sent)
        if not is_courtesy(turn.receipt.prompt):
            self._sessions.mark_oriented(session)
        return replace(block, first=first)

    def _compose(self, turn: _Turn, sent: Mapping[str, Sent]) -> tuple[Block, dict[str, Sent]]:
        receipt, hits, visible = turn.receipt, turn.hits, visible_from(turn.receipt.scope_id)
        pins = self._backend.memories.page(Selection(visible, Filters(pinned=True)), "importance", 0, None)
        pinned = [Hit(memory, 0) for memory in pins if memory.id not in sent]
        relevant = [h for h in hits if h.strength == "strong" or (h.strength and not h.memory.demoted)]
        rivals = Rivals(self._backend, {*sent, *(hit.memory.id for hit in (*pinned, *relevant))}, visible)

        composer = Composer(receipt.budget, sent, rivals)
        self._report_changes(composer, sent, visible)
        for offer in self._injector.offer(pinned, relevant, receipt.budget):
            composer.offer(offer)
        for recap in turn.recaps:
            composer.point_to(recap)
        for hit in hits:
            if hit.strength:
                composer.hold_back(hit, "over the limit" if hit in relevant else "demoted")
        for hit in [hit for hit in hits if not hit.strength][:_NEAR_MISSES]:
            composer.hold_back(hit, "below the gate")

        text, injected = composer.finish(self._searcher.decay)
        lines = composer.lines
        kept = sum(line.tier is not None for line in lines) + _MAX_LINES_HELD_BACK
        receipt = replace(receipt, tokens=count_tokens(text), lines=lines[:kept], unlisted=len(lines[kept:]))
        return Block(text, injected, receipt), composer.sent

    def _report_changes(self, composer: Composer, sent: Mapping[str, Sent], visible: tuple[str, ...]) -> None:
        current = self._backend.memories.get(sent)
        for memory_id, earlier in sent.items():
            memory = current.get(memory_id)
            if memory is None or memory.forgotten or memory.expired:
                composer.withdraw(memory_id, memory.version if memory else "")
            elif memory.scope_id not in visible:
                if memory.scope_id != earlier.scope_id:
                    composer.withdraw(memory_id, memory.version)
            elif memory.content_digest != earlier.content_digest:
                composer.correct(memory)
            else:
                composer.add_rivals(memory)


def _left(until: float | None, reserve: float) -> float | None:
    return None if until is None else max(until - time.monotonic() - reserve, 0)
