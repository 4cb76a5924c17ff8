"""Finds what bears on a prompt: its search results, and what the person has queued to go with it."""

from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta

from msgspec import Struct

from vmem.injection.planner import Findings, is_gone
from vmem.injection.ranking import word_marks
from vmem.model.clock import Deadline, after
from vmem.model.injection import InjectedHit
from vmem.model.query import Evidence, Hit, Selection
from vmem.model.session import Recap
from vmem.model.trigger import Trigger
from vmem.ports.storage import VectorBackend
from vmem.retrieval.gate import NO_FIT, is_courtesy, is_small_talk
from vmem.retrieval.searcher import Searcher
from vmem.sessions.recaps import Recaps
from vmem.sessions.sent import Conversation
from vmem.text.terms import count_tokens

RESERVE_SECONDS = 0.4
"""Of a deadline, this much is kept for the search itself and the receipt."""

_COMPOSING_SECONDS = 0.1
_SHORT_PROMPT_TOKENS = 10
_MESSAGES_FOR_CONTEXT = 3
_FADING = 1.0


class PromptSearch(Struct, frozen=True):
    searcher: Callable[[], Searcher]
    recaps: Recaps
    scope_ids: tuple[str, ...]
    session: str | None
    """None for a subagent, whose prompts do not follow on from the person's."""
    had: Conversation

    def run(self, prompt: str, deadline: Deadline) -> Findings:
        """`deadline` limits the wait for the model. If it has passed, the model is not even started."""
        selection = Selection(self.scope_ids, corpus="both")
        ranking = self.searcher().rank(prompt, selection, timeout=deadline.left(RESERVE_SECONDS))
        hits = sorted(ranking.hits, key=lambda hit: not hit.strength)
        if recent := self._recent_words(prompt):
            wider = self.searcher().rank(
                f"{prompt}\n{recent}", selection, timeout=deadline.left(RESERVE_SECONDS)
            )
            # What was said a moment ago is weaker evidence than the prompt, so only strong matches count.
            passed = [
                *(hit for hit in hits if hit.strength),
                *(h for h in wider.hits if h.strength == "strong"),
            ]
            best = {hit.memory.id: hit for hit in reversed([*passed, *hits])}
            hits = [best[id_] for id_ in dict.fromkeys(hit.memory.id for hit in (*passed, *hits))]
        if is_small_talk(prompt):
            return Findings(hits, ranking.keyword_only)
        return Findings(
            hits, ranking.keyword_only, _carried_on(self.had.task, ranking.fits), word_marks(prompt)
        )

    def by_keywords(self, prompt: str, deadline: Deadline) -> Findings:
        """Search in a process that has just started. If even that is too slow, the rules still go in time."""
        try:
            in_time = Deadline.after(deadline.left(_COMPOSING_SECONDS))
            return in_time.run(lambda: self.run(prompt, Deadline.after(0)))
        except TimeoutError:
            return Findings(keyword_only=True)

    def _recent_words(self, prompt: str) -> str:
        """Return what "fix it" is about, or what the session was doing before it was compacted."""
        short = count_tokens(prompt) <= _SHORT_PROMPT_TOKENS and not is_small_talk(prompt)
        if not self.session or is_courtesy(prompt) or (self.had.prompted and not short):
            return ""
        return "\n".join(
            m.text for m in reversed(self.recaps.recent_messages(self.session)[-_MESSAGES_FOR_CONTEXT:])
        )


def _carried_on(earlier: Mapping[str, float], latest: Mapping[str, float]) -> dict[str, float]:
    """A task spans several prompts, so an earlier one's fits fade and are not dropped."""
    fits = {id_: fit - _FADING for id_, fit in earlier.items()}
    fits |= {id_: max(fit, fits.get(id_, NO_FIT)) for id_, fit in latest.items()}
    return {id_: round(fit, 2) for id_, fit in fits.items() if fit > NO_FIT}


_PRIMED = "primed"
_RESUMED = "resumed"
_KEPT_FOR = timedelta(days=1)


class NextPrompt:
    """Holds the collections and the snapshot that a person has asked to go with a scope's next prompt."""

    def __init__(self, backend: VectorBackend, recaps: Recaps) -> None:
        self._backend = backend
        self._recaps = recaps

    def prime(self, scope_id: str, name: str, hits: Sequence[Hit]) -> None:
        with self._backend.transaction():
            waiting = self._backend.local.get(_PRIMED, scope_id) or {}
            waiting |= {hit.memory.id: name for hit in hits}
            self._backend.local.put(_PRIMED, scope_id, waiting, after(_KEPT_FOR), about=[scope_id])

    def resume(self, scope_id: str, snapshot: Recap) -> None:
        with self._backend.transaction():
            self._backend.local.put(_RESUMED, scope_id, snapshot.id, after(_KEPT_FOR), about=())

    def take_primed(self, scope_id: str) -> list[InjectedHit]:
        if not (waiting := self._backend.local.get(_PRIMED, scope_id)):
            return []
        self._backend.local.remove(_PRIMED, scope_id)
        found = self._backend.memories.get(waiting)
        live = (found[id_] for id_ in waiting if id_ in found and not is_gone(found[id_]))
        return [primed(Hit(memory, 0), waiting[memory.id]) for memory in live]

    def take_resumed(self, scope_id: str) -> Sequence[Recap]:
        if not (snapshot_id := self._backend.local.get(_RESUMED, scope_id)):
            return []
        self._backend.local.remove(_RESUMED, scope_id)
        return self._recaps.snapshots_starting(snapshot_id)


def primed(hit: Hit, name: str) -> InjectedHit:
    why = Evidence(words=hit.why.words, cause=f"in the collection {name}")
    return InjectedHit(
        hit.memory, hit.score, why, hit.strength, hit.disputed_by, trigger=Trigger("collection", name)
    )
