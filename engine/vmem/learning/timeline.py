"""Lists what was saved and said around a memory."""

from datetime import datetime, timedelta

from msgspec import Struct

from vmem.curation.catalog import Catalog
from vmem.learning.candidates import candidates_in
from vmem.model.candidate import CANDIDATE
from vmem.model.memory import Memory
from vmem.model.query import Filters, Selection
from vmem.model.record import ABOUT
from vmem.ports.storage import VectorBackend
from vmem.sessions.recaps import Recaps


class Moment(Struct, frozen=True):
    id: str
    kind: str
    """`memory`, `summary`, `snapshot`, or `said` for a quotation that the memory came from."""
    at: datetime
    text: str
    focus: bool = False


class Timeline(Struct, frozen=True):
    backend: VectorBackend
    catalog: Catalog
    recaps: Recaps

    def around(self, memory_id: str, each_side: int = 5) -> list[Moment]:
        """Return what came before and after a memory in its scope, oldest first."""
        memory = self.catalog.get(memory_id)
        scope_ids, then = (memory.scope_id,), memory.created_at
        # Both include its own millisecond, which a bulk save shares.
        earlier = Selection(scope_ids, Filters(until=then + timedelta(milliseconds=1)))
        ids = [
            *reversed(self.catalog.ids(earlier, "newest")),
            *self.catalog.ids(Selection(scope_ids, Filters(since=then)), "oldest"),
        ]
        ids = list(dict.fromkeys(ids))
        place = ids.index(memory.id) if memory.id in ids else self.catalog.count(earlier)
        near = ids[max(place - each_side, 0) : place + each_side + 1]
        found = self.catalog.existing(near) | {memory.id: memory}
        moments = [
            Moment(id_, "memory", found[id_].created_at, found[id_].content, id_ == memory.id)
            for id_ in dict.fromkeys([*near, memory.id])
        ]
        recaps = (*self.recaps.summaries(scope_ids), *self.recaps.snapshots(scope_ids))
        moments += [Moment(recap.id, recap.kind, recap.at, recap.headline) for recap in recaps]
        moments.sort(key=lambda moment: moment.at)
        focus = next(n for n, moment in enumerate(moments) if moment.focus)
        shown = moments[max(focus - each_side, 0) : focus + each_side + 1]
        return sorted([*self._quotations(memory), *shown], key=lambda moment: moment.at)

    def _quotations(self, memory: Memory) -> list[Moment]:
        ids = self.backend.entries.linked([link := f"{ABOUT}:{memory.id}"]).get(link, [])
        entries = [entry for entry in self.backend.entries.get(ids).values() if entry.type == CANDIDATE]
        return [
            Moment(candidate.id, "said", quote.at or candidate.created_at, f"{quote.role}: {quote.text}")
            for candidate in candidates_in(self.backend, entries)
            for quote in candidate.evidence
            if quote.session and candidate.status == "approved"
        ]
