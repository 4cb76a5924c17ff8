"""What the commands print of a store. The answers of 0.2.0 are kept in its expected.json."""

from tests.support.cli import vmem_json

NOTE = "text title scope kind topic tags importance pinned files commands errors guard cues"
MEMORY = (
    f"{NOTE} id scope_id metadata expires_at expired forgotten unhelpful stale origin source triggers_by"
    " written_by approved_by created_at created_by updated_at version"
)
CANDIDATE = "id text evidence scope source effect targets status kind importance files commands errors"


def only(rows, names):
    return [{name: row[name] for name in names.split()} for row in rows]


def memories(*options):
    listed = vmem_json("list", "--all-scopes", "--limit", 999, *options)
    return sorted(listed, key=lambda memory: (memory["text"], memory["scope"]))


def notes():
    """Return what a Markdown export carries."""
    return only(memories(), NOTE)


def candidates():
    listed = vmem_json("inbox", "list") + vmem_json("inbox", "list", "--archived")
    return sorted(listed, key=lambda candidate: candidate["id"])


def records():
    """Return what every export with history carries."""
    everything = memories() + memories("--expired") + memories("--forgotten")
    edited = [m["id"] for m in everything if m["text"].startswith(("Money", "Standup", "Ask the lead"))]
    return {
        "memories": only(everything, MEMORY),
        "histories": [only(vmem_json("history", memory), "text version") for memory in edited],
        "candidates": only(candidates(), CANDIDATE),
        "collections": only(vmem_json("collection", "list"), "id name query tags"),
        "snapshots": only(vmem_json("snapshot", "list"), "id name at text"),
    }


def local_state():
    """Return what stays in its store."""
    return {
        "conflicts": only(vmem_json("conflicts", "list"), "id kind sides"),
        "documents": only(vmem_json("kb", "list"), "id source state passages"),
        "summaries": only(vmem_json("sessions", "list"), "id session at text"),
        "receipts": only(vmem_json("receipts"), "id at session prompt moment text"),
        "actions": only(vmem_json("history"), "id at actor verb count undoable"),
    }


def cut_to(expected, shown):
    """Return `shown` without the fields that a later version has added."""
    if isinstance(expected, dict) and isinstance(shown, dict):
        return {name: cut_to(expected[name], shown[name]) for name in expected if name in shown}
    if isinstance(expected, list) and isinstance(shown, list):
        return [*map(cut_to, expected, shown), *shown[len(expected) :]]
    return shown
