"""Named queries over memories and documents."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Sequence

import msgspec

from vmem.errors import InvalidInputError, NotFoundError
from vmem.injection.context import Context
from vmem.journal.journal import Change, Journal
from vmem.model.document import COLLECTION, Collection, named_id
from vmem.model.injection import Block
from vmem.model.query import Filters, Hit, Selection
from vmem.model.record import EntryQuery
from vmem.model.revision import Action
from vmem.ports.storage import VectorBackend
from vmem.retrieval.searcher import Searcher
from vmem.scopes.directory import Scopes, with_merged
from vmem.validation import checked_kind, checked_tags, checked_text, checked_topic

_MOST_MEMBERS = 200
_LONGEST_NAME = 100


class Collections(msgspec.Struct, frozen=True):
    _backend: VectorBackend
    _journal: Journal
    _scopes: Scopes
    _searcher: Searcher
    _context: Callable[[], Context]

    def save(
        self,
        name: str,
        query: str = "",
        scope: str | None = None,
        *,
        topic: str = "",
        tags: Sequence[str] = (),
        kinds: Sequence[str] = (),
    ) -> Action:
        """Save a collection, in place of any of the same name."""
        if not 0 < len(name.strip()) <= _LONGEST_NAME:
            raise InvalidInputError(
                "A collection's name must have 1 to {most} characters.", most=_LONGEST_NAME
            )
        if not (query.strip() or topic or tags or kinds):
            raise InvalidInputError("A collection needs a query, a topic, a tag or a kind.")
        scope_id = self._scopes.find_or_create(scope).id
        fields = {
            "name": (name := " ".join(checked_text(name).split())),
            "query": query.strip() and checked_text(query),
            "topic": checked_topic(topic),
            "tags": builtins.list(checked_tags(tags)),
            "kinds": builtins.list(map(checked_kind, kinds)),
        }
        # Two roles on one server may have the same author.
        person = self._backend.team.person if self._backend.team else self._journal.author
        earlier = self._backend.entries.select(EntryQuery(COLLECTION, scope_ids=(scope_id,)))
        change = Change(
            next((entry.id for entry in earlier if entry.fields.get("name") == name), None)
            or named_id(COLLECTION, scope_id, name, person),
            COLLECTION,
            {**fields, "scope": scope_id, "forgotten": False},
        )
        self._journal.write(action := self._journal.new_action("saved", COLLECTION, 1), [change])
        return action

    def list(self, scope: str | None = None) -> builtins.list[Collection]:
        homes = with_merged(self._backend, self._scopes.visible(scope))
        found = (
            msgspec.convert({"id": e.id, **{k: v for k, v in e.fields.items() if v}}, Collection)
            for e in self._backend.entries.select(EntryQuery(COLLECTION, "live", homes))
        )
        return sorted(found, key=lambda collection: collection.name)

    def get(self, name: str, scope: str | None = None) -> Collection:
        for collection in self.list(scope):
            if collection.name == " ".join(name.split()):
                return collection
        template = 'There is no collection named "{name}". `vmem collection list` shows them.'
        raise NotFoundError(template, name=name)

    def delete(self, name: str, scope: str | None = None) -> Action:
        """Delete a collection. Its memories and documents stay."""
        change = Change(self.get(name, scope).id, COLLECTION, {"forgotten": True})
        self._journal.write(action := self._journal.new_action("deleted", COLLECTION, 1), [change])
        return action

    def members(self, name: str, scope: str | None = None) -> builtins.list[Hit]:
        """Return what passes its filters and, with a query, shares words with that or passes the gate."""
        collection = self.get(name, scope)
        selection = self._selection(collection, scope)
        if not collection.query:
            return [Hit(m, 0) for m in self._backend.memories.page(selection, "importance", 0, _MOST_MEMBERS)]
        hits = self._searcher.recall(collection.query, selection, _MOST_MEMBERS)
        return [hit for hit in hits if hit.strength or hit.why.coverage >= 0.5]

    def search(
        self, name: str, query: str, scope: str | None = None, *, limit: int = 10
    ) -> builtins.list[Hit]:
        collection = self.get(name, scope)
        ids = tuple(hit.memory.id for hit in self.members(name, scope)) if collection.query else None
        return self._searcher.recall(query, self._selection(collection, scope, ids), limit)

    def prime(self, name: str, scope: str | None = None, session: str | None = None) -> Block | None:
        """Give it to the session now or, with none named, with the scope's next prompt."""
        hits = self.members(name, scope)
        if session:
            return self._context().prime(name, hits, scope, session)
        self._context().prime_next(name, hits, scope)
        return None

    def _selection(self, of: Collection, scope: str | None, ids: tuple[str, ...] | None = None) -> Selection:
        filters = Filters(of.topic or None, of.tags, of.kinds, among=ids)
        return Selection(self._scopes.visible(scope), filters, corpus="both")
