from collections import Counter
from datetime import timedelta

from vmem.model.clock import now
from vmem.model.health import Stats
from vmem.model.query import Filters, Selection
from vmem.ports.storage import VectorBackend
from vmem.retrieval.embeddings import Embeddings

_DAYS = 30


def gather_stats(backend: VectorBackend, embeddings: Embeddings, scope_ids: tuple[str, ...] | None) -> Stats:
    days = [now().date() - timedelta(days=ago) for ago in reversed(range(_DAYS))]
    memories, live = backend.memories, Selection(scope_ids)
    with backend.snapshot():
        scopes = backend.scopes.all()
        by_scope: Counter[str] = Counter()
        for (scope_id, _), count in memories.count_by_topic(live).items():
            by_scope[scopes[scope_id].name] += count
        added = memories.count_by("day", live)
        totals = backend.receipts.totals_by_day(scope_ids)
        prompts, injections, tokens = ({day: totals.get(day, (0, 0, 0))[n] for day in days} for n in range(3))
        return Stats(
            memories=by_scope.total(),
            pinned=memories.count(Selection(scope_ids, Filters(pinned=True))),
            forgotten=memories.count(Selection(scope_ids, state="forgotten")),
            expired=memories.count(Selection(scope_ids, state="expired")),
            never_used=memories.count(Selection(scope_ids, Filters(never_used=True))),
            without_vectors=embeddings.count_missing(),
            by_scope=dict(by_scope.most_common()),
            by_kind=memories.count_by("kind", live),
            by_origin=memories.count_by("origin", live),
            store_bytes=backend.size_in_bytes(),
            added_by_day={day: added.get(day, 0) for day in days},
            prompts_by_day=prompts,
            injections_by_day=injections,
            tokens_by_day=tokens,
        )
