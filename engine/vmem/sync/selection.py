"""Which records belong to the scopes that a person chose to share."""

from collections.abc import Collection, Iterable, Mapping

from vmem.model.memory import MEMORY
from vmem.model.record import ABOUT
from vmem.model.revision import Record, members
from vmem.model.scope import GLOBAL, SCOPE, Scope, follow_merges
from vmem.scopes.names import NAME


def named_scopes(names: Collection[str], scopes: Mapping[str, Scope]) -> set[str]:
    """The ids of the scopes that have or had these names, with all that are merged into them."""
    keys = {NAME + name for name in names}
    named = (s for s in scopes.values() if s.name in names or s.id in names or keys.intersection(s.keys))
    holders = {follow_merges(scope.id, scopes) for scope in named}
    return {scope_id for scope_id in scopes if follow_merges(scope_id, scopes) in holders}


def within(scope_ids: Collection[str], records: Iterable[Record]) -> set[str]:
    """Tombstones go everywhere: they hold no text, and nothing says which scope they were in."""
    chosen: set[str] = set()
    unplaced: dict[str, tuple[str, ...]] = {}
    for record in records:
        home = record.id if record.type == SCOPE else record.fields.get("scope")
        if record.purged or (home or (record.type == MEMORY and GLOBAL)) in scope_ids:
            chosen.add(record.id)
        elif not home and (about := members(record.fields, ABOUT)):
            unplaced[record.id] = about
    return chosen | {record_id for record_id, about in unplaced.items() if chosen.issuperset(about)}
