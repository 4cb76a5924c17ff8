"""One list of results for memories and documents' passages."""

from collections.abc import Sequence

from vmem.model.query import Hit

_PLACES_PER_PASSAGE = 3


def best_of_both(hits: Sequence[Hit], limit: int) -> list[Hit]:
    """The best `limit`. Passages take a third of the places at most from memories that pass the gate."""
    passages = [hit for hit in hits if hit.memory.citation]
    if not passages:
        return list(hits[:limit])
    relevant = sum(1 for hit in hits if hit.strength and not hit.memory.citation)
    room = max(limit // _PLACES_PER_PASSAGE, limit - relevant)
    memories = [hit for hit in hits if not hit.memory.citation]
    return sorted([*memories, *passages[:room]], key=lambda hit: -round(hit.score, 6))[:limit]
