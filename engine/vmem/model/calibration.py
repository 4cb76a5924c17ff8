"""How an embedding model's similarities are scaled for the gate."""

from msgspec import Struct


class Calibration(Struct, frozen=True):
    """What puts one model's cosines on the default model's scale."""

    unrelated: float
    paraphrase: float
    """The usual cosines of such pairs of texts."""
    offset: float = 0
    """What is added to the gate's score, so that it lets as few wrong notes through as the default model."""


DEFAULT_MODEL = "granite-embedding-107m-multilingual@d6cffd3/int8"
DEFAULT_CALIBRATION = Calibration(0.55, 0.86)


class Trial(Struct, frozen=True):
    """How a gate does on the built-in sample, in percent."""

    calibration: Calibration | None
    """None is the gate by keywords."""
    delivered: float
    false: float


class Calibrated(Struct, frozen=True):
    model: str
    before: Trial
    after: Trial


class Reembedded(Struct, frozen=True):
    model: str
    embedded: int
    dropped: tuple[str, ...]
    """The models whose vectors were deleted."""


def rescaled(cosine: float, source: Calibration, target: Calibration) -> float:
    share = (cosine - source.unrelated) / (source.paraphrase - source.unrelated)
    return min(target.unrelated + share * (target.paraphrase - target.unrelated), 1.0)
