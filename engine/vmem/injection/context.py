import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from vmem.errors import StoreBusyError
from vmem.injection.composer import Composer
from vmem.injection.triggers import MAX_PATHS, inside, triggered
from vmem.model.clock import after, now
from vmem.model.ids import new_id
from vmem.model.injection import Block, Receipt
from vmem.model.memory import Memory
from vmem.model.query import Evidence, Filters, Hit, Selection
from vmem.model.session import Recap
from vmem.ports.injection import Injector, Offer
from vmem.ports.storage import VectorBackend
from vmem.retrieval.contradictions import Contradictions
from vmem.retrieval.everyday import is_courtesy, is_small_talk
from vmem.retrieval.searcher import Searcher, safe_query
from vmem.scopes.directory import Scopes, visible_from
from vmem.sessions.pauses import Pauses
from vmem.sessions.recaps import Recaps
from vmem.sessions.receipts import Receipts
from vmem.sessions.sent import Sent, Sessions
from vmem.text.cleaning import clean
from vmem.text.scripts import count_tokens

_NEAR_MISSES = 3
_MAX_LINES_HELD_BACK = 30
_PASSAGES_IN_FULL = 1
_PASSAGES = 3
_PRIMED = "primed"
_RESUMED = "resumed"
_PRIMED_FOR = timedelta(days=1)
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
    primed: Sequence[Hit] = ()
    resumed: Sequence[Recap] = ()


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
        documents_share: float = 0.35,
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
        self._documents_share = documents_share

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

    def for_files(
        self,
        paths: Sequence[str],
        scope: str | None = None,
        session: str | None = None,
        *,
        timeout: float | None = None,
        max_tokens: int | None = None,
    ) -> Block:
        """The notes about these files that the session lacks. It needs no model.

        Agents read files all the time, so a call that sends nothing writes nothing, not even a receipt.
        """
        until = None if timeout is None else time.monotonic() + timeout
        cited = list(dict.fromkeys(inside(self._scopes.project_root(), paths[:MAX_PATHS])))
        receipt = self._blank_receipt(
            f"Files: {', '.join(cited)}", scope, session and clean(session), max_tokens
        )
        hits = triggered(self._backend, cited, visible_from(receipt.scope_id))
        sent = self._sessions.sent(receipt.session)
        new = [hit for hit in hits if not ((had := sent.get(hit.memory.id)) and (had.in_full or had.strong))]
        return self._give(receipt, new, self._injector.offer((), new, receipt.budget), until)

    def prime(self, name: str, hits: Sequence[Hit], scope: str | None, session: str | None) -> Block:
        """Give a session as much of a collection as fits, at once."""
        receipt = self._blank_receipt(f"Collection: {name}", scope, session and clean(session), None)
        primed = [_primed(hit, name) for hit in hits]
        return self._give(receipt, primed, [Offer(hit, ("relevant", "pointer")) for hit in primed], None)

    def prime_next(self, name: str, hits: Sequence[Hit], scope: str | None) -> None:
        """Give it with the scope's next prompt, in whichever session that is."""
        scope_id = self._scopes.find(scope).id
        with self._backend.transaction():
            waiting = self._backend.local.get(_PRIMED, scope_id) or {}
            waiting |= {hit.memory.id: name for hit in hits}
            self._backend.local.put(_PRIMED, scope_id, waiting, after(_PRIMED_FOR))

    def resume_next(self, snapshot: Recap, scope: str | None) -> None:
        """Give the whole snapshot with the scope's next prompt."""
        scope_id = self._scopes.find(scope).id
        with self._backend.transaction():
            self._backend.local.put(_RESUMED, scope_id, snapshot.id, after(_PRIMED_FOR))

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

    def _give(
        self, receipt: Receipt, hits: Sequence[Hit], offers: Sequence[Offer], until: float | None
    ) -> Block:
        """Send notes between prompts."""
        paused = {pause.activity for pause in self._pauses.in_force(receipt.scope_id, receipt.session)}
        if "injection" in paused or not hits:
            return Block("", (), replace(receipt, paused="injection" in paused))
        with self._backend.transaction(_left(until, 0.1)):
            contradictions = Contradictions(
                self._backend, [o.hit.memory.id for o in offers], visible_from(receipt.scope_id)
            )
            composer = Composer(receipt.budget, self._sessions.sent(receipt.session), contradictions)
            for offer in offers:
                composer.offer(offer)
            for hit in hits:
                composer.hold_back(hit, "over the limit")
            block = self._block(receipt, composer)
            if block.text:
                if receipt.session:
                    self._sessions.record(receipt.session, composer.sent)
                self._receipts.add(replace(block.receipt, prompt="") if paused else block.receipt)
            if _left(until, 0) == 0:
                raise StoreBusyError("vmem missed its deadline, so these files went without memories.")
        return block

    def _search(self, receipt: Receipt, until: float | None) -> _Turn:
        selection, prompt, session = (
            Selection(visible_from(receipt.scope_id), corpus="both"),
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
        if session:
            scope_id = turn.receipt.scope_id
            turn = replace(turn, primed=self._take_primed(scope_id), resumed=self._take_resumed(scope_id))
        block, sent = self._compose(turn, self._sessions.sent(session))
        if not session:
            return block
        first = not self._sessions.has_begun(session)
        self._sessions.record(session, sent)
        self._sessions.mark_begun(session)
        if not is_courtesy(turn.receipt.prompt):
            self._sessions.mark_oriented(session)
        return replace(block, first=first)

    def _take_resumed(self, scope_id: str) -> Sequence[Recap]:
        if not (snapshot_id := self._backend.local.get(_RESUMED, scope_id)):
            return []
        self._backend.local.remove(_RESUMED, scope_id)
        return self._recaps.snapshots_starting(snapshot_id)

    def _take_primed(self, scope_id: str) -> list[Hit]:
        if not (waiting := self._backend.local.get(_PRIMED, scope_id)):
            return []
        self._backend.local.remove(_PRIMED, scope_id)
        found = self._backend.memories.get(waiting)
        standing = (found[id_] for id_ in waiting if id_ in found and not _is_gone(found[id_]))
        return [_primed(Hit(memory, 0), waiting[memory.id]) for memory in standing]

    def _compose(self, turn: _Turn, sent: Mapping[str, Sent]) -> tuple[Block, dict[str, Sent]]:
        receipt, hits, visible = turn.receipt, turn.hits, visible_from(turn.receipt.scope_id)
        pins = self._backend.memories.page(Selection(visible, Filters(pinned=True)), "importance", 0, None)
        pinned = [Hit(memory, 0) for memory in pins if memory.id not in sent]
        relevant = [h for h in hits if h.strength == "strong" or (h.strength and not h.memory.demoted)]
        offered = (*pinned, *relevant, *turn.primed)
        contradictions = Contradictions(self._backend, {*sent, *(hit.memory.id for hit in offered)}, visible)

        composer = Composer(receipt.budget, sent, contradictions)
        self._report_changes(composer, sent, visible)
        for recap in turn.resumed:
            composer.point_to(recap, in_full=True)
        notes = [hit for hit in relevant if not hit.memory.citation]
        for offer in self._injector.offer(pinned, notes, receipt.budget):
            composer.offer(offer)
        for hit in turn.primed:
            composer.offer(Offer(hit, ("relevant", "pointer")))
        for recap in turn.recaps:
            composer.point_to(recap)
        passages = [hit for hit in relevant if hit.memory.citation][:_PASSAGES]
        composer.offer_passages(
            [
                Offer(hit, ("relevant", "pointer") if place < _PASSAGES_IN_FULL else ("pointer",))
                for place, hit in enumerate(passages)
            ],
            int(receipt.budget * self._documents_share),
        )
        for hit in hits:
            if hit.strength:
                composer.hold_back(hit, "over the limit" if hit in relevant else "demoted")
        for hit in [hit for hit in hits if not hit.strength][:_NEAR_MISSES]:
            composer.hold_back(hit, "below the gate")
        return self._block(receipt, composer), composer.sent

    def _block(self, receipt: Receipt, composer: Composer) -> Block:
        text, injected = composer.finish(self._searcher.decay)
        lines = composer.lines
        kept = sum(line.tier is not None for line in lines) + _MAX_LINES_HELD_BACK
        receipt = replace(receipt, tokens=count_tokens(text), lines=lines[:kept], unlisted=len(lines[kept:]))
        return Block(text, injected, receipt)

    def _report_changes(self, composer: Composer, sent: Mapping[str, Sent], visible: tuple[str, ...]) -> None:
        current = self._backend.memories.get(sent)
        for memory_id, earlier in sent.items():
            memory = current.get(memory_id)
            if memory is None or _is_gone(memory):
                composer.withdraw(memory_id, memory.version if memory else "")
            elif memory.scope_id not in visible:
                if memory.scope_id != earlier.scope_id:
                    composer.withdraw(memory_id, memory.version)
            elif memory.content_digest != earlier.content_digest:
                composer.correct(memory)
            else:
                composer.add_contradictions(memory)


def _is_gone(memory: Memory) -> bool:
    return memory.forgotten or memory.expired or bool(memory.citation and memory.citation.staged)


def _primed(hit: Hit, name: str) -> Hit:
    return replace(hit, why=Evidence(words=hit.why.words, cause=f"in the collection {name}"))


def _left(until: float | None, reserve: float) -> float | None:
    return None if until is None else max(until - time.monotonic() - reserve, 0)
