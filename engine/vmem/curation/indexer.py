import logging
from collections.abc import Iterable

from vmem.curation.detection.pairs import PairFinder
from vmem.errors import StoreError
from vmem.retrieval.embeddings import Embeddings

MOST_COMPARED_AT_ONCE = 200
"""Comparing costs as much as embedding, so a larger change leaves it to maintenance."""

log = logging.getLogger(__name__)


class Indexer:
    """Embeds and compares memories after a change is committed. Maintenance does whatever this could not."""

    def __init__(self, embeddings: Embeddings, pairs: PairFinder) -> None:
        self._embeddings = embeddings
        self._pairs = pairs

    def run(self, memory_ids: Iterable[str]) -> None:
        ids = list(dict.fromkeys(memory_ids))
        self._embeddings.fill(ids)
        try:
            self._pairs.examine(ids if len(ids) <= MOST_COMPARED_AT_ONCE else ())
        except StoreError as error:
            log.info("Looking for conflicts is put off: %s", error)
