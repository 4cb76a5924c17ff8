"""Records the guards that this person has confirmed. One from elsewhere does nothing until then."""

from collections.abc import Iterable

from vmem.model.ids import digest
from vmem.model.memory import Memory
from vmem.ports.storage import VectorBackend, twin_ids

_AREA = "guards"


def confirm_guards(backend: VectorBackend, memories: Iterable[Memory]) -> None:
    """Let these guards act on their present commands. Call it inside a transaction."""
    for memory in (memory for memory in memories if memory.guard):
        # Earlier ones stay confirmed, so that undoing an edit does not leave the guard dead.
        confirmed = sorted({*_confirmed(backend, memory), *map(digest, memory.commands)})
        for memory_id in twin_ids(backend, memory):
            backend.local.put(_AREA, memory_id, confirmed, about=())


def confirmed_commands(backend: VectorBackend, memory: Memory) -> list[str]:
    """Return the commands that a memory may refuse here."""
    confirmed = _confirmed(backend, memory) if memory.guard else ()
    return [command for command in memory.commands if digest(command) in confirmed]


def _confirmed(backend: VectorBackend, memory: Memory) -> set[str]:
    return {each for id_ in twin_ids(backend, memory) for each in backend.local.get(_AREA, id_) or ()}
