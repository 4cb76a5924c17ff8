"""Brings what counts as sent into line with a conversation that was undone, rewound or forked."""

from collections.abc import Sequence

from msgspec.structs import replace

from vmem.injection import render
from vmem.model.ids import short_id
from vmem.ports.storage import VectorBackend
from vmem.sessions.sent import Conversation, Sent, sent_digest


def followed(backend: VectorBackend, had: Conversation, blocks: Sequence[str]) -> Conversation:
    """Return the conversation that holds just these blocks."""
    present = {
        prefix: in_full for prefix, in_full in dict(render.notes_in(blocks)).items() if in_full is not None
    }
    known = {short_id(id_): id_ for id_ in had.sent}
    for prefix in present.keys() - known.keys():
        if found := backend.memories.ids_starting(prefix, 1, "both"):
            known[prefix] = found[0]
    ids = {known[prefix]: in_full for prefix, in_full in present.items() if prefix in known}
    memories, text = backend.memories.get(ids), "\n".join(blocks)
    sent = {}
    for memory_id, in_full in ids.items():
        earlier, memory = had.sent.get(memory_id), memories.get(memory_id)
        if memory is None:
            sent[memory_id] = had.sent[memory_id]
            continue
        # A note whose present words are not there was sent before an edit, and is corrected next.
        current = not in_full or render.as_data(memory.content) in text
        digest = sent_digest(memory) if current else ""
        if earlier and not in_full:
            digest = earlier.content_digest
        sent[memory_id] = Sent(
            digest,
            in_full or bool(memory.citation),
            bool(earlier and earlier.strong),
            memory.scope_id if earlier is None else earlier.scope_id,
        )
    is_fork = not had.started  # Its blocks came with the prompts of its source.
    return replace(had, sent=sent, started=bool(blocks), prompted=bool(blocks) and (had.prompted or is_fork))
