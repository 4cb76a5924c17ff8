"""Counts memories and their use, and works out from the receipts what they cost."""

from collections import Counter
from datetime import timedelta

from vmem.chat.budget import BudgetedChat
from vmem.model.clock import now
from vmem.model.health import NoteCost, Stats, Worth
from vmem.model.query import Filters, Selection
from vmem.model.scope import Scope
from vmem.ports.storage import VectorBackend
from vmem.retrieval.embeddings import Embeddings
from vmem.sessions.ledger import Receipts
from vmem.text.display import one_line

_DAYS = 30
_WEEK = timedelta(days=7)
_COSTLIEST = 20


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


def gather_worth(backend: VectorBackend, receipts: Receipts, chat: BudgetedChat, scope: Scope) -> Worth:
    by_session, tokens, times, stopped = Counter[str](), Counter[str](), Counter[str](), Counter[str]()
    for receipt in receipts.since(now() - _WEEK, (scope.id,)):
        if not receipt.session or receipt.paused:  # Without a session, someone was only trying it out.
            continue
        by_session[receipt.session] += receipt.tokens
        if receipt.moment == "guard" and receipt.sent:
            stopped[one_line(receipt.action.command, 40) if receipt.action else "?"] += 1
        for line in receipt.sent:
            if line.kind == "memory":
                tokens[line.memory_id] += line.tokens
                times[line.memory_id] += 1
    for note in backend.memories.get(tokens).values():
        if note.became:  # An unreviewed note that was approved.
            tokens[note.became] += tokens.pop(note.id)
            times[note.became] += times.pop(note.id)
    memories = backend.memories.get(tokens)
    live = (
        memories[id_] for id_, _ in tokens.most_common() if id_ in memories and not memories[id_].forgotten
    )
    return Worth(
        scope.name,
        len(by_session),
        round(by_session.total() / (len(by_session) or 1)),
        max(by_session.values(), default=0),
        tuple(NoteCost(memory, tokens[memory.id], times[memory.id]) for memory in live)[:_COSTLIEST],
        dict(stopped.most_common()),
        *chat.spent(_WEEK.days),
    )
