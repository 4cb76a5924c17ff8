from collections.abc import Callable, Sequence

from vmem.model.revision import Caller
from vmem.model.session import Reference
from vmem.scopes.directory import Scopes
from vmem.validation.lookup import one_by_prefix

Finder = Callable[[str], Sequence[Reference]]
"""The references of one kind whose ids start with a prefix."""


class References:
    """What a block can point to besides memories: summaries, snapshots and documents' sections."""

    def __init__(self, finders: Sequence[Finder], scopes: Scopes, caller: Caller) -> None:
        self._finders = finders
        self._scopes = scopes
        self._caller = caller

    def find(self, prefix: str) -> list[Reference]:
        found = [reference for finder in self._finders for reference in finder(prefix)]
        if found and self._caller.actor == "agent":
            visible = self._scopes.visible()
            return [reference for reference in found if reference.scope_id in visible]
        return found

    def get(self, reference_id: str) -> Reference:
        return one_by_prefix(reference_id, self.find, "memory", "vmem list")
