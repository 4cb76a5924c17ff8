"""Decides whether a match is good enough to give to an agent unasked.

A search always returns something, and ranks cannot tell good from least bad, so this scores raw evidence.
"""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cache

from vmem.config.settings import Gate
from vmem.model.calibration import DEFAULT_CALIBRATION, Calibration, rescaled
from vmem.model.query import Evidence, Strength
from vmem.text.terms import count_tokens, query_terms

STRONG = 2.0
NO_FIT = -5.0
"""The score of a note that the search did not find."""

_LEVELS: dict[Gate, float] = {"strict": -0.8, "normal": 0, "loose": 0.8}
_SHORTLIST = 50
_BACKGROUND = 10

_PLEASANTRIES = """
    thanks | thank you | thx | a lot | very much | so much | okay | ok | k | great | good | yes | yeah | yep
    sure | no | nope | cool | nice | nice work | good work | good job | well done | perfect | sounds good
    looks good | fine | fine by me | go | go on | go ahead | carry on | keep going | proceed | continue | next
    done | hello | hi | hi there | hey | good morning | bye | sorry | my mistake | never mind | hold on | wait
    stop | stop that | try again | try it again | got it | right | that works | it works | lgtm | hmm | really
    are you sure | do it | do that | please | now | then | and | so | oh
    谢谢 | 谢谢你 | 多谢 | 好 | 好的 | 很好 | 嗯 | 行 | 可以 | 对 | 是的 | 不对 | 不用 | 继续 | 接着做
    下一步 | 你好 | 再见 | 辛苦 | 明白 | 没问题 | 等一下 | 再试一次 | 就这样 | 算了 | 你确定吗 | 收到
    请 | 吧 | 了 | 啊
"""
_LONGEST_PLEASANTRY = 4
_WORD = re.compile(r"[a-z0-9]+|\w")
_GOING_ON = re.compile(
    r"\b(?:continue|resume|carry on|go on|keep going|left off|where (?:were we|we were)|yesterday"
    r"|(?:last|previous|earlier) (?:time|session|chat))\b|继续|接着|上次|昨天",
    re.IGNORECASE,
)

Features = dict[str, float]
Weights = Mapping[str, float]

# `python -m benchmarks.fit` refits these logistic scores.
PROMPT: Weights = {
    "cosine": 9.31,
    "lead": 12.59,
    "keywords": 5.68,
    "prompt": -0.74,
    "note": -0.85,
    "bias": -5.2,
}
"""How well a note fits a prompt. It passes the gate from zero."""
PROMPT_BY_KEYWORDS: Weights = {"coverage": 3.46, "bias": -1.73}
"""The same without a calibrated model."""
ACTION: Weights = {
    "met": 0.66,
    "chosen": 0.58,
    "narrowness": 1.29,
    "words": 3.97,
    "task": 2.91,
    "crowd": -0.22,
    "bias": -3.04,
}
"""The log odds that a note bears on a task, when the agent edits a file that it may be about."""
START: Weights = {"routine": 1.69, "names": -0.97, "bias": -0.35}
"""The log odds that a note bears on a task of which nothing is known yet."""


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
            self.shift + weighted(PROMPT, own) + offset
            if "cosine" in own
            else self.shift + weighted(PROMPT_BY_KEYWORDS, own)
            for own in features
        ]


def strength(score: float) -> Strength | None:
    return "strong" if score >= STRONG else "possible" if score >= 0 else None


def gate_features(
    matches: Sequence[tuple[str, Evidence]],
    prompt: str,
    calibration: Calibration | None,
    population: int,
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
        features = {
            "keywords": saturated(rare_words(evidence.bm25, population)),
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


def saturated(rare: float) -> float:
    """Scale a number of rare words in common from 0 to 1. Each further one adds less."""
    return rare / (rare + 2)


def chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))


def _background(cosines: Sequence[float]) -> float:
    """Return how close this prompt is to notes that do not bear on it. A small store has too few to tell."""
    best = sorted(cosines, reverse=True)[:_SHORTLIST]
    rest = best[max(len(best) // 2, 1) :]
    rest += [DEFAULT_CALIBRATION.unrelated] * (_BACKGROUND - len(rest))
    return sum(rest) / len(rest)


def weighted(weights: Weights, features: Mapping[str, float]) -> float:
    return sum(weight * features.get(name, 1) for name, weight in weights.items())


def is_small_talk(prompt: str) -> bool:
    """Tell whether a prompt is made of whole pleasantries, as "thanks, go on" is. It calls for no note."""
    if len(prompt) >= 200:
        return False
    words, ends = _words(prompt), {0}
    for end in range(1, len(words) + 1):
        starts = ends.intersection(range(end - _LONGEST_PLEASANTRY, end))
        if any(words[start:end] in _pleasantries() for start in starts):
            ends.add(end)
    return len(words) in ends


def is_courtesy(prompt: str) -> bool:
    """Tell whether it is small talk that does not even ask for earlier work to go on."""
    return is_small_talk(prompt) and not asks_to_go_on(prompt)


def asks_to_go_on(prompt: str) -> bool:
    return _GOING_ON.search(prompt, 0, 200) is not None


@cache
def _pleasantries() -> frozenset[tuple[str, ...]]:
    return frozenset(map(_words, _PLEASANTRIES.replace("\n", "|").split("|")))


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold()))
