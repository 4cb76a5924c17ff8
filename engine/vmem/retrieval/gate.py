from collections.abc import Sequence

from vmem.config.settings import Gate
from vmem.model.query import Evidence, Strength


class RelevanceGate:
    def __init__(self, level: Gate) -> None:
        self._level = level

    def judge(self, evidence: Sequence[Evidence], model: str, population: int) -> list[Strength | None]:
        return [
            None if (score := (e.cosine or 0)) < 0.65 else "strong" if score > 0.75 else "possible"
            for e in evidence
        ]
