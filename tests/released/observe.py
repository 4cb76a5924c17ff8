"""What a store shows through its public interfaces. The release's answers are kept in expected.json."""

import json
from datetime import UTC, datetime

from vmem import Selection

MADE_AT = datetime(2026, 9, 22, 9, tzinfo=UTC)
ROOT = "/tmp/vmem-released"
HOST = "laptop"
MEMORY = (
    "id text title scope kind topic tags metadata importance pinned expires_at origin files cues"
    " forgotten unhelpful stale created_at created_by updated_at version"
)


def fields(item, names):
    return {name: getattr(item, name) for name in names.split()}


def plain(value):
    return json.loads(json.dumps(value, default=str))


def memories(engine, state):
    return sorted(engine.catalog.list(Selection(state=state)), key=lambda memory: memory.text)


def texts(engine):
    """Return what a Markdown export carries."""
    return plain(
        [fields(m, "text scope kind topic tags importance pinned") for m in memories(engine, "live")]
    )


def records(engine):
    """Return what every export with history carries."""
    everything = [m for state in ("live", "expired", "forgotten") for m in memories(engine, state)]
    documents = [document for document in engine.library.list() if document.state == "published"]
    return plain(
        {
            "memories": [fields(memory, MEMORY) for memory in everything],
            "histories": {m.id: [v.memory.text for v in engine.catalog.history(m.id)] for m in everything},
            "scopes": {name: engine.scopes.get(name).id for name in ("shop", "old-shop", "global")},
            "candidates": [
                fields(c, "id text scope source effect targets") | {"quotes": [e.text for e in c.evidence]}
                for c in sorted(engine.inbox.list(), key=lambda candidate: candidate.id)
            ],
            "edit conflicts": [
                sorted(side.text for side in c.sides) for c in engine.conflicts.list(kinds=("edit",))
            ],
            "documents": {d.source: [p.text for p in engine.library.passages(d)] for d in documents},
            "collections": [fields(c, "id name query tags") for c in engine.collections.list("shop")],
            "snapshots": [fields(s, "id name at headline") for s in engine.recaps.snapshots()],
        }
    )


def local_state(engine):
    """Return what stays in its store."""
    summaries = sorted(engine.recaps.summaries(), key=lambda summary: summary.id)
    staged = [document for document in engine.library.list() if document.state != "published"]
    return plain(
        {
            "conflicts": sorted(sorted(side.text for side in c.sides) for c in engine.conflicts.list()),
            "staged": {d.source: [p.text for p in engine.library.passages(d)] for d in staged},
            "summaries": [fields(s, "id session at headline") for s in summaries],
            "receipts": [
                fields(r, "id at scope session prompt tokens") | {"sent": [s.memory_id for s in r.sent]}
                for r in engine.receipts.list()
            ],
            "uses": {m.id: engine.catalog.usage(m.id).total for m in memories(engine, "live")},
            "pauses": sorted(f"{p.activity} {p.level} {p.target} {p.until}" for p in engine.pauses.all()),
            "actions": [
                fields(a, "id at actor author verb count undoable") for a in engine.actions.recent(99)
            ],
            "last visit": engine.visits.last(),
        }
    )
