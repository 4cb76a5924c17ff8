from vmem.model.immutable import immutable


@immutable
class Calibration:
    """What puts one model's cosines on the default model's scale."""

    unrelated: float
    paraphrase: float
    """The usual cosines of such pairs of texts."""
    offset: float = 0
    """What is added to the gate's score, so that it lets as few wrong notes through as the default model."""


DEFAULT_MODEL = "granite-embedding-107m-multilingual@d6cffd3/int8"
DEFAULT_CALIBRATION = Calibration(0.55, 0.86)


@immutable
class Trial:
    """How a gate does on the built-in sample, in percent."""

    calibration: Calibration | None
    """None is the gate by keywords."""
    delivered: float
    false: float


@immutable
class Calibrated:
    model: str
    before: Trial
    after: Trial


@immutable
class Reembedded:
    model: str
    embedded: int
    dropped: tuple[str, ...]
    """The models whose vectors were deleted."""


def rescaled(cosine: float, source: Calibration, target: Calibration) -> float:
    share = (cosine - source.unrelated) / (source.paraphrase - source.unrelated)
    return min(target.unrelated + share * (target.paraphrase - target.unrelated), 1.0)
