"""Whether a match is good enough to give to an agent unasked.

A search always returns something, and ranks cannot tell good from least bad, so this judges raw evidence.
Nor is a cosine enough: "ok" is fairly close to everything. A note must fit the prompt better than
everyday prompts do.
"""

import math
from collections.abc import Sequence

from vmem.config.settings import Gate
from vmem.model.calibration import Calibration
from vmem.model.query import Evidence, Strength
from vmem.retrieval.everyday import is_small_talk

_STEPS: dict[Gate, float] = {"strict": 2, "normal": 0, "loose": -1.5}
_CALIBRATED_STORE = 50
_SMALL_STORE = 300
_EVERYDAY_WEIGHT = 0.85
_KEYWORD_STEPS = 3


class RelevanceGate:
    def __init__(self, level: Gate) -> None:
        self._steps = _STEPS[level]

    def judge(
        self,
        evidence: Sequence[Evidence],
        prompt: str,
        everyday: float | None,
        calibration: Calibration | None,
        population: int,
    ) -> list[Strength | None]:
        """`everyday` is the prompt's cosine to the nearest everyday prompts.

        One model's cosines say nothing about another's, so without a calibration keywords decide.
        """
        if is_small_talk(prompt):
            return [None] * len(evidence)
        # The best of many unrelated notes is better than the best of a few.
        steps = self._steps + math.log10(max(population / _SMALL_STORE, 1))
        if calibration is None or everyday is None:
            return [self._by_keywords(item, steps) for item in evidence]
        step = calibration.step
        margins = [margin(item, everyday, step) - steps * step for item in evidence]
        # In a new store there are few notes to match by chance, and keywords score little.
        possible = calibration.possible - 2 * step * math.log10(
            max(_CALIBRATED_STORE / max(population, 1), 1)
        )
        # Once one note shows that the prompt is about the project, the others need a little less.
        possible -= min(max(max(margins, default=0) - possible, 0), step / 2)
        return [
            self._by_keywords(item, steps)
            if item.cosine is None
            else _graded(own, possible, calibration.strong)
            for item, own in zip(evidence, margins, strict=True)
        ]

    @staticmethod
    def _by_keywords(evidence: Evidence, steps: float) -> Strength | None:
        # One word in common must be much of the prompt; several count for more together.
        words = sum(len(word) > 1 for word in evidence.words)
        return _graded(evidence.coverage * min(words, 4) - 0.05 * steps, 0.38, 1.5)


def margin(evidence: Evidence, everyday: float, step: float) -> float:
    keywords = _KEYWORD_STEPS * step * evidence.bm25 / (evidence.bm25 + 8)
    return (evidence.cosine or 0) + keywords - _EVERYDAY_WEIGHT * everyday


def _graded(score: float, possible: float, strong: float) -> Strength | None:
    return "strong" if score >= strong else "possible" if score >= possible else None
