"""Reads memories, and the summaries, snapshots and sections that a block can point to."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from vmem.errors import AmbiguousIdError, NotFoundError
from vmem.journal.journal import Journal
from vmem.model.history import states
from vmem.model.ids import MIN_PREFIX_LENGTH
from vmem.model.memory import Memory, Version, memory_from
from vmem.model.query import Order, Selection
from vmem.model.revision import Revision
from vmem.model.scope import GLOBAL, follow_merges
from vmem.model.session import Reference
from vmem.ports.storage import VectorBackend
from vmem.scopes.directory import Scopes
from vmem.text.cleaning import clean, dedupe_key
from vmem.text.display import one_line
from vmem.validation import checked_selection, one_by_prefix

if TYPE_CHECKING:
    from vmem.model.injection import Usage

_MATCHES_SHOWN = 10


class Catalog:
    """Reads memories. Wherever an id is taken, an unambiguous prefix will do."""

    def __init__(self, backend: VectorBackend, journal: Journal, scopes: Scopes) -> None:
        self._backend = backend
        self._journal = journal
        self._scopes = scopes

    def get(self, memory_id: str) -> Memory:
        return self.get_many([memory_id])[0]

    def get_many(self, memory_ids: Iterable[str]) -> builtins.list[Memory]:
        """Return them in order, without repeats. To an agent, other projects' ids are unknown."""
        visible = self._scopes.policy.readable()
        ids = [memory_ids] if isinstance(memory_ids, str) else builtins.list(memory_ids)
        with self._backend.snapshot():
            whole = self.existing([id_ for id_ in ids if id_.isascii() and id_.isalnum()])
            usable = {
                id_: m
                for id_, m in whole.items()
                if not m.citation and (visible is None or m.scope_id in visible)
            }
            named = [usable.get(id_) or self._by_prefix(id_, visible) for id_ in ids]
            approved = self.existing([memory.became for memory in named if memory.became])
            # The id under which a note was sent while unreviewed goes on naming it.
            named = [
                new if (new := approved.get(m.became)) and (visible is None or new.scope_id in visible) else m
                for m in named
            ]
            groups = self.duplicates_of(named)
            shown_ids = dict.fromkeys(groups[memory.id][0] for memory in named)
            known = {memory.id: memory for memory in named}
            known |= self.existing(shown_ids.keys() - known.keys())
        return [known[id_] for id_ in shown_ids]

    def existing(self, memory_ids: Collection[str]) -> dict[str, Memory]:
        """Return memories by full id, leaving out those that have been purged."""
        return self._backend.memories.get(memory_ids)

    def list(
        self, selection: Selection, order: Order = "newest", offset: int = 0, limit: int | None = None
    ) -> builtins.list[Memory]:
        return self._backend.memories.page(checked_selection(selection), order, offset, limit)

    def ids(self, selection: Selection, order: Order = "newest") -> builtins.list[str]:
        return self._backend.memories.ids(checked_selection(selection), order)

    def count(self, selection: Selection) -> int:
        return self._backend.memories.count(checked_selection(selection))

    def origins(self, selection: Selection) -> dict[str, int]:
        return self._backend.memories.count_by("origin", checked_selection(selection))

    def sources(self, selection: Selection) -> dict[str, int]:
        """Count the memories that came from each file, most first."""
        return self._backend.memories.count_by("source", checked_selection(selection))

    def usage(self, memory_id: str) -> Usage:
        from vmem.model.injection import Usage

        by_day = self._backend.uses.by_day(self.get(memory_id).id)
        return Usage(sum(by_day.values()), by_day)

    def duplicate_ids(self, memory: Memory) -> builtins.list[str]:
        """Return the records that show as this memory, its own included, lowest first."""
        return self.duplicates_of([memory])[memory.id]

    def duplicates_of(
        self, memories: Collection[Memory], *, forgotten_or_not: bool = False
    ) -> dict[str, builtins.list[str]]:
        """Return each memory's `duplicate_ids`, in a few queries however many there are."""
        groups: dict[str, builtins.list[str]] = {}
        for scope_id in {memory.scope_id for memory in memories}:
            keys = {m.id: dedupe_key(m.text) for m in memories if m.scope_id == scope_id}
            found = self._backend.memories.ids_with_text(scope_id, keys.values())
            groups |= {id_: found[key] if id_ in found.get(key, ()) else [id_] for id_, key in keys.items()}
        several = self.existing({id_ for ids in groups.values() if len(ids) > 1 for id_ in ids})
        for memory in () if forgotten_or_not else memories:
            if len(ids := groups[memory.id]) > 1:
                groups[memory.id] = [id_ for id_ in ids if several[id_].forgotten == memory.forgotten]
        return groups

    def history(self, memory_id: str) -> builtins.list[Version]:
        """Return every version, oldest first."""
        memory = self.get(memory_id)
        with self._backend.snapshot():
            records = self._journal.records(self.duplicate_ids(memory)).values()
            actions = self._backend.actions.get({r.action for record in records for r in record.revisions})
            scopes = self._backend.scopes.all()
        versions = []
        for record in records:
            for revision, then in zip(record.revisions, states(record), strict=True):
                # Someone who was given only the later wording has no text in the first revisions.
                if then.fields.get("text"):
                    scope = scopes.get(follow_merges(then.fields.get("scope") or GLOBAL, scopes))
                    state = memory_from(then, *((scope.id, scope.name) if scope else ("", "(purged)")))
                    verb = actions[revision.action].verb if revision.action in actions else _verb(revision)
                    versions.append(Version(revision, verb, state))
        return versions if len(records) == 1 else sorted(versions, key=lambda version: version.revision.clock)

    def _by_prefix(self, memory_id: str, visible: tuple[str, ...] | None) -> Memory:
        prefix = clean(memory_id).lower()
        ids = self._backend.memories.ids_starting(prefix, _MATCHES_SHOWN) if prefix else []
        matches = [m for m in self.existing(ids).values() if visible is None or m.scope_id in visible]
        if len(matches) > 1:
            listed = "".join(f"\n  {match.id}  {one_line(match.text, 60)}" for match in matches)
            raise AmbiguousIdError(
                "The id {id} could mean several memories. Give more of it:{listed}", id=prefix, listed=listed
            )
        if not matches:
            raise NotFoundError(
                "No memory has the id {id}. `vmem list` shows ids.", id=repr(one_line(memory_id, 40))
            )
        if len(prefix) < MIN_PREFIX_LENGTH:
            raise NotFoundError(
                "Give at least {count} characters of the id, not {id}.",
                count=MIN_PREFIX_LENGTH,
                id=repr(prefix),
            )
        return matches[0]


def _verb(revision: Revision) -> str:
    """Name what a revision did on another machine, whose actions are not logged here."""
    if not revision.parents:
        return "saved"
    return "forgot" if revision.fields.get("forgotten") else "changed"


Finder = Callable[[str], Sequence[Reference]]
"""The references of one kind whose ids start with a prefix."""


class References(Struct, frozen=True):
    """Summaries, snapshots and documents' sections, by id."""

    finders: Sequence[Finder]

    def find(self, prefix: str) -> list[Reference]:
        return [reference for finder in self.finders for reference in finder(prefix)]

    def get(self, reference_id: str) -> Reference:
        return one_by_prefix(reference_id, self.find, "memory", "vmem list")
