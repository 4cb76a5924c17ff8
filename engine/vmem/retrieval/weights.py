"""The weights of the logistic scores that decide what is sent. `python -m benchmarks.fit` refits them."""

from collections.abc import Mapping

Weights = Mapping[str, float]

PROMPT: Weights = {
    "cosine": 15.44,
    "lead": 10.67,
    "keywords": 4.97,
    "prompt": -0.99,
    "note": -0.42,
    "bias": -9.35,
}
"""How well a note fits a prompt. It passes the gate from zero."""
PROMPT_BY_KEYWORDS: Weights = {"coverage": 3.48, "bias": -1.74}
"""The same without a calibrated model."""
ACTION: Weights = {"given": 0.17, "narrowness": 2.36, "task": 0.44, "bias": 1.08}
"""How much a triggered note is needed at an edit or a command. A guessed trigger passes from zero."""


def weighted(weights: Weights, features: Mapping[str, float]) -> float:
    return sum(weight * features.get(name, 1) for name, weight in weights.items())
