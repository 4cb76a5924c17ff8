"""The indexes keep a scope's memories under its number, and its documents' passages under the negative.

So a search, a list or a term's statistics take in one kind and never see the other.
"""

from vmem.backends.sql.database import Database
from vmem.backends.sql.scopes import scope_numbers
from vmem.model.query import Corpus, Selection

IS_OF: dict[Corpus, str] = {
    "memories": "m.document_id IS NULL",
    "passages": "m.document_id IS NOT NULL",
    "both": "1 = 1",
}
_SIGNS: dict[Corpus, tuple[int, ...]] = {"memories": (1,), "passages": (-1,), "both": (1, -1)}


def partitions(database: Database, selection: Selection) -> list[int]:
    """The values of `memories.scope` and `postings.scope` that the selection covers."""
    numbers = scope_numbers(database, selection.scope_ids)
    return [sign * number for sign in _SIGNS[selection.corpus] for number in numbers]
