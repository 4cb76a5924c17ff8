"""Decides whether a match is good enough to give to an agent unasked.

A search always returns something, and ranks cannot tell good from least bad, so this scores raw evidence.
"""

import math
from collections.abc import Sequence

from vmem.config.settings import Gate
from vmem.model.calibration import DEFAULT_CALIBRATION, Calibration, rescaled
from vmem.model.query import Evidence, Strength
from vmem.retrieval import weights
from vmem.retrieval.small_talk import is_small_talk
from vmem.text.terms import count_tokens, query_terms

STRONG = 2.0
NO_FIT = -5.0
"""The score of a note that the search did not find."""

_LEVELS: dict[Gate, float] = {"strict": -0.8, "normal": 0, "loose": 0.8}
_SHORTLIST = 50
_BACKGROUND = 10

Features = dict[str, float]


class RelevanceGate:
    def __init__(self, level: Gate) -> None:
        self.shift = _LEVELS[level]

    def scores(
        self, features: Sequence[Features], prompt: str, calibration: Calibration | None
    ) -> list[float]:
        if is_small_talk(prompt):
            return [NO_FIT] * len(features)
        offset = calibration.offset if calibration else 0
        return [
            self.shift + weights.weighted(weights.PROMPT, own) + offset
            if "cosine" in own
            else self.shift + weights.weighted(weights.PROMPT_BY_KEYWORDS, own)
            for own in features
        ]


def strength(score: float) -> Strength | None:
    return "strong" if score >= STRONG else "possible" if score >= 0 else None


def gate_features(
    matches: Sequence[tuple[str, Evidence]], prompt: str, calibration: Calibration | None, population: int
) -> list[Features]:
    """Describe each match, given as its text and its evidence, in terms that suit a store of any size.

    One model's cosines say nothing about another's, so without a calibration they are left out.
    """
    cosines = [
        rescaled(evidence.cosine, calibration, DEFAULT_CALIBRATION)
        if calibration and evidence.cosine is not None
        else None
        for _, evidence in matches
    ]
    background = _background([cosine for cosine in cosines if cosine is not None])
    prompt_size = math.log1p(len(query_terms(prompt)))
    described = []
    for (text, evidence), cosine in zip(matches, cosines, strict=True):
        rare = rare_words(evidence.bm25, population)
        features = {
            "keywords": rare / (rare + 2),
            # One word in common must be much of the prompt; several count for more together.
            "coverage": evidence.coverage * min(sum(len(word) > 1 for word in evidence.words), 4),
            # A long prompt and a long note each have more chances to match by accident.
            "prompt": prompt_size,
            "note": math.log(min(max(count_tokens(text[:1000]), 20), 250)),
        }
        described.append(
            features if cosine is None else features | {"cosine": cosine, "lead": cosine - background}
        )
    return described


def rare_words(bm25: float, population: int) -> float:
    """Express a BM25 score as a number of matching words that no other note has."""
    return bm25 / math.log(1 + (max(population, 1) - 0.5) / 1.5)


def _background(cosines: Sequence[float]) -> float:
    """Return how close this prompt is to notes that do not bear on it. A small store has too few to tell."""
    best = sorted(cosines, reverse=True)[:_SHORTLIST]
    rest = best[max(len(best) // 2, 1) :]
    rest += [DEFAULT_CALIBRATION.unrelated] * (_BACKGROUND - len(rest))
    return sum(rest) / len(rest)
