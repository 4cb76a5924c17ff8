"""A document's sentence against a memory or another document. vmem never changes the file itself."""

from vmem.conflicts.pairs import side_of
from vmem.curation.editor import Editor
from vmem.journal.journal import Change
from vmem.journal.passages import sentence_key
from vmem.model.conflict import DECISION, Choice, Side, StoredConflict
from vmem.model.document import OVERRULES
from vmem.model.ids import new_id
from vmem.model.memory import MEMORY, Memory
from vmem.model.record import ABOUT
from vmem.model.revision import set_fields
from vmem.ports.storage import VectorBackend
from vmem.text.sentences import on_one_line, sentence_spans


class DocumentResolver:
    def __init__(self, backend: VectorBackend, editor: Editor) -> None:
        self._backend = backend
        self._editor = editor

    def sides(self, conflict: StoredConflict) -> tuple[Side, Side]:
        left, right = (_side(holder, key) for holder, key in self._parties(conflict))
        return left, right

    def resolve(self, conflict: StoredConflict, keep: Choice | None, text: str | None) -> list[Change]:
        """A memory that loses is forgotten. A sentence that loses is left out of what agents are given."""
        parties = self._parties(conflict)
        losers = {"both": [], "left": parties[1:], "right": parties[:1], None: parties}[keep]
        changes = []
        for memory in (holder for holder, _ in losers if not holder.citation):
            changes += self._editor.changes(memory, {"forgotten": True} if text is None else {"text": text})
        if text is not None and all(holder.citation for holder, _ in parties):
            fields = {"text": text, "scope": parties[0][0].scope_id, "origin": "kb"}
            changes.append(Change(new_id(), MEMORY, fields))
        about = set_fields(ABOUT, (h.citation.document_id if h.citation else h.id for h, _ in parties))
        overrules = [[holder.citation.document_id, key] for holder, key in losers if holder.citation]
        resolution = {"status": "decided", "forgotten": False, OVERRULES: overrules, **about}
        return [*changes, Change(conflict.id, DECISION, resolution, (conflict.id,))]

    def _parties(self, conflict: StoredConflict) -> list[tuple[Memory, str]]:
        found = self._backend.memories.get([party.memory_id for party in conflict.parties])
        return [
            (found[p.memory_id], key)
            for p, key in zip(conflict.parties, conflict.details["keys"], strict=True)
        ]


def _side(holder: Memory, key: str) -> Side:
    if not holder.citation:
        return side_of(holder)
    sentences = (holder.text[start:end] for start, end in sentence_spans(holder.text))
    text = next((on_one_line(each) for each in sentences if sentence_key(each) == key), holder.text)
    note = "not published yet" if holder.citation.staged else ""
    return Side(text, holder.updated_at, str(holder.citation), holder.scope, note=note)
