"""Stores the conflicts that wording raises."""

from collections.abc import Sequence

from msgspec.structs import replace

from vmem.errors import message_parts
from vmem.model.conflict import StoredConflict
from vmem.ports.storage import VectorBackend

JUDGED = "judged-pairs"
"""The area of local state that lists the conflicts on which the chat model has given its verdict."""


def record_conflicts(backend: VectorBackend, conflicts: Sequence[StoredConflict]) -> None:
    """Add those that the chat model has not judged. Call it inside a transaction."""
    # A party may have been purged meanwhile, and the reason quotes its words.
    standing = backend.memories.get({party.memory_id for conflict in conflicts for party in conflict.parties})
    backend.conflicts.add(
        [
            replace(
                c,
                reason=str(c.reason),
                details={**c.details, "by": "wording", "parts": message_parts(c.reason)},
            )
            for c in conflicts
            if all(party.memory_id in standing for party in c.parties) and not backend.local.get(JUDGED, c.id)
        ]
    )
