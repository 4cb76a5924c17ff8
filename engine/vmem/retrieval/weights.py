"""The weights of the logistic scores that decide what is sent. `python -m benchmarks.fit` refits them."""

from collections.abc import Mapping

Weights = Mapping[str, float]

PROMPT: Weights = {
    "cosine": 16.6,
    "lead": 9.4,
    "keywords": 4.8,
    "prompt": -0.96,
    "note": -0.44,
    "bias": -9.83,
}
"""How well a note fits a prompt. It passes the gate from zero."""
PROMPT_BY_KEYWORDS: Weights = {"coverage": 3.58, "bias": -1.9}
"""The same without a calibrated model."""
ACTION: Weights = {"given": 0.19, "narrowness": 2.35, "task": 0.46, "bias": 1.1}
"""How much a triggered note is needed at an edit or a command. A guessed trigger passes from zero."""


def weighted(weights: Weights, features: Mapping[str, float]) -> float:
    return sum(weight * features.get(name, 1) for name, weight in weights.items())
