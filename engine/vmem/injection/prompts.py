"""Searches for what bears on a prompt."""

from collections.abc import Callable, Mapping

from msgspec import Struct

from vmem.model.clock import Deadline
from vmem.model.query import Hit, Selection
from vmem.retrieval.gate import NO_FIT
from vmem.retrieval.searcher import Searcher
from vmem.retrieval.small_talk import is_courtesy, is_small_talk
from vmem.sessions.recaps import Recaps
from vmem.sessions.sent import Conversation
from vmem.text.terms import count_tokens

RESERVE_SECONDS = 0.4
"""Of a deadline, this much is kept for the search itself and the receipt."""

_COMPOSING_SECONDS = 0.1
_SHORT_PROMPT_TOKENS = 10
_MESSAGES_FOR_CONTEXT = 3
_FADING = 1.0


class Searched(Struct, frozen=True):
    hits: list[Hit]
    keyword_only: bool
    task: Mapping[str, float]


class PromptSearch:
    def __init__(self, searcher: Callable[[], Searcher], recaps: Recaps) -> None:
        self._searcher = searcher
        self._recaps = recaps

    def run(
        self,
        prompt: str,
        scope_ids: tuple[str, ...],
        session: str | None,
        had: Conversation,
        deadline: Deadline,
    ) -> Searched:
        """`deadline` limits the wait for the model. If it has passed, the model is not even started."""
        selection = Selection(scope_ids, corpus="both")
        ranking = self._searcher().rank(prompt, selection, timeout=deadline.left(RESERVE_SECONDS))
        hits = sorted(ranking.hits, key=lambda hit: not hit.strength)
        if session and (recent := self._recent_words(prompt, session, had)):
            wider = self._searcher().rank(
                f"{prompt}\n{recent}", selection, timeout=deadline.left(RESERVE_SECONDS)
            )
            # What was said a moment ago is weaker evidence than the prompt, so only strong matches count.
            passed = [
                *(hit for hit in hits if hit.strength),
                *(h for h in wider.hits if h.strength == "strong"),
            ]
            best = {hit.memory.id: hit for hit in reversed([*passed, *hits])}
            hits = [best[id_] for id_ in dict.fromkeys(hit.memory.id for hit in (*passed, *hits))]
        task = had.task if is_small_talk(prompt) else _carried_on(had.task, ranking.fits)
        return Searched(hits, ranking.keyword_only, task)

    def by_keywords(
        self,
        prompt: str,
        scope_ids: tuple[str, ...],
        session: str | None,
        had: Conversation,
        deadline: Deadline,
    ) -> Searched:
        """Search in a process that has just started. If even that is too slow, the rules still go in time."""
        try:
            in_time = Deadline.after(deadline.left(_COMPOSING_SECONDS))
            return in_time.run(lambda: self.run(prompt, scope_ids, session, had, Deadline.after(0)))
        except TimeoutError:
            return Searched([], True, had.task)

    def _recent_words(self, prompt: str, session: str, had: Conversation) -> str:
        """Return what "fix it" is about, or what the session was doing before it was compacted."""
        short = count_tokens(prompt) <= _SHORT_PROMPT_TOKENS and not is_small_talk(prompt)
        if is_courtesy(prompt) or (had.prompted and not short):
            return ""
        return "\n".join(
            m.text for m in reversed(self._recaps.recent_messages(session)[-_MESSAGES_FOR_CONTEXT:])
        )


def _carried_on(earlier: Mapping[str, float], latest: Mapping[str, float]) -> dict[str, float]:
    """A task spans several prompts, so an earlier one's fits fade and are not dropped."""
    fits = {id_: fit - _FADING for id_, fit in earlier.items()}
    fits |= {id_: max(fit, fits.get(id_, NO_FIT)) for id_, fit in latest.items()}
    return {id_: round(fit, 2) for id_, fit in fits.items() if fit > NO_FIT}
