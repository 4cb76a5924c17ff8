"""Finds a scope's candidates and forgotten memories by their words, without comparing a text with each."""

from collections import defaultdict

from vmem.model.candidate import CANDIDATE
from vmem.model.query import Selection
from vmem.model.record import EntryQuery
from vmem.ports.storage import VectorBackend
from vmem.scopes.directory import visible_from, with_merged
from vmem.text.terms import query_terms

# A term that more texts have tells little about which one is meant.
_MOST_HOLDERS = 100


class TextIndex:
    def __init__(self) -> None:
        self.texts: dict[str, str] = {}
        self._holders: dict[str, list[str]] = defaultdict(list)

    def add(self, record_id: str, text: str) -> None:
        self.texts[record_id] = text
        for term in query_terms(text[:2000]):
            self._holders[term].append(record_id)

    def nearest(self, text: str, limit: int) -> list[str]:
        """Return the ids of the texts that share most uncommon terms with this one."""
        scores: dict[str, float] = defaultdict(float)
        for term in query_terms(text):
            holders = self._holders.get(term, [])
            for record_id in holders[-_MOST_HOLDERS:]:
                scores[record_id] += len(holders) ** -0.5
        return sorted(scores, key=lambda id_: (-scores[id_], self.texts[id_]))[:limit]


def index_of(backend: VectorBackend, scope_id: str) -> TextIndex:
    """Index what was proposed from sessions, whatever the answer, and what was forgotten."""
    index, visible = TextIndex(), visible_from(scope_id)
    entries = backend.entries.select(EntryQuery(CANDIDATE, scope_ids=with_merged(backend, visible)))
    for entry in sorted(entries, key=lambda entry: entry.created_at):
        if entry.fields.get("source") not in ("invalidator", "file") and entry.status != "withdrawn":
            index.add(entry.id, entry.fields.get("text") or "")
    for memory in backend.memories.page(Selection(visible, state="forgotten"), "newest", 0, None):
        index.add(memory.id, memory.text)
    return index
