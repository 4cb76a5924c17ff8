"""Scopes: a project's memories, or `global`."""

from collections.abc import Mapping

from msgspec import Struct

from vmem.model.ids import short_id
from vmem.model.revision import Record, members

SCOPE = "scope"
GLOBAL = "global"
"""Both the name and the id of the scope that applies everywhere."""
IDENTITY_KEY = "key"
UNREVIEWED = "unreviewed:"


class Scope(Struct, frozen=True):
    id: str
    name: str
    keys: tuple[str, ...] = ()
    """What identifies it on any machine: `remote:…`, `root:…`, `name:…` and `member:…`."""
    merged_into: str | None = None


GLOBAL_SCOPE = Scope(GLOBAL, GLOBAL)


class ScopeSummary(Struct, frozen=True):
    scope: Scope
    memories: int
    forgotten: int
    topics: Mapping[str, int]
    """Live memories at each topic path, not counting the paths below it."""


def unreviewed_in(scope_id: str) -> str:
    """Return the id under which a project's unreviewed notes are indexed.

    A selection or a query for conflicts sees them only if it names this id. On a shared server they are
    private, as `global` is.
    """
    return UNREVIEWED + scope_id


def scope_from(record: Record) -> Scope:
    fields = record.fields
    name = fields.get("name") or short_id(record.id)
    return Scope(record.id, name, members(fields, IDENTITY_KEY), fields.get("merged_into"))


def follow_merges(scope_id: str, scopes: Mapping[str, Scope]) -> str:
    """Return the scope that holds this one's memories. Opposite merges meet at the lowest id."""
    path = [scope_id]
    while (scope := scopes.get(path[-1])) and scope.merged_into:
        if scope.merged_into in path:
            return min(path[path.index(scope.merged_into) :])
        path.append(scope.merged_into)
    return path[-1]


class Extent(Struct, frozen=True):
    """What purging a scope would erase."""

    scope: Scope
    merged_ids: frozenset[str]
    """Its own id, and those of the scopes merged into it."""
    memories: int
    """Live, expired and forgotten."""

    def exceeds(self, other: "Extent") -> bool:
        return self.memories > other.memories or not self.merged_ids <= other.merged_ids
