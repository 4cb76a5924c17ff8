"""Which memories the list shows, and in what order."""

import re
from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from vmem.engine import Engine
from vmem.errors import AmbiguousIdError, NotFoundError
from vmem.model.conflict import Conflict
from vmem.model.ids import MIN_PREFIX_LENGTH
from vmem.model.memory import Memory
from vmem.model.query import Filters, Hit, Order, Selection
from vmem.model.scope import unreviewed_in
from vmem.presentation.reasons import figures, why_matched
from vmem.presentation.words import origin_name
from vmem_tui.language import phrase, sentences, tr, translated
from vmem_tui.screens.memories.places import TreeRow
from vmem_tui.widgets.virtual_list import Paged, RowSource, Whole

ORDERS: dict[Order, str] = {
    "newest": phrase("Newest first"),
    "oldest": phrase("Oldest first"),
    "updated": phrase("Last changed first"),
    "importance": phrase("Pinned and important first"),
    "used": phrase("Most used first"),
    "text": phrase("By text, A to Z"),
}
_ID_PREFIX = re.compile(f"[0-9a-fA-F]{{{MIN_PREFIX_LENGTH},32}}")
NO_FILTERS = Filters()


class ListedMemory(Struct, frozen=True):
    memory: Memory
    matched: str = ""
    """Why a search found it."""
    words: tuple[str, ...] = ()
    figures: str = ""
    conflicts: tuple[Conflict, ...] = ()

    @property
    def id(self) -> str:
        return self.memory.id


class View(Struct, frozen=True):
    place: TreeRow
    query: str = ""
    order: Order = "newest"
    filters: Filters = NO_FILTERS
    with_unreviewed: tuple[str, ...] = ()
    """The ids of all scopes, if unreviewed notes are in use. A selection must name those to see them."""

    @property
    def selection(self) -> Selection:
        place = self.place
        filters = replace(self.filters, topic=place.topic or None)
        if self.query and place.state != "live":
            filters = replace(filters, containing=self.query)
        scope_ids: tuple[str, ...] | None = (place.scope.id,) if place.scope else None
        if self.with_unreviewed and place.state == "live":
            named = scope_ids or self.with_unreviewed
            scope_ids = (*named, *map(unreviewed_in, named))
        return Selection(scope_ids, filters, place.state)

    @property
    def qualifiers(self) -> list[str]:
        filters = self.filters
        words = [
            filters.since and tr("new"),
            filters.pinned and tr("pinned"),
            filters.never_used and tr("never used"),
            filters.created_by
            and (tr("by an agent") if filters.created_by == "agent" else tr("by a person")),
            *map(translated, filters.kinds),
            *(f"#{tag}" for tag in filters.tags),
            filters.origin and tr("from {origin}", origin=origin_name(filters.origin)),
            filters.source,
            self.order != "newest" and not self.query and tr(ORDERS[self.order]).lower(),
        ]
        return [word for word in words if isinstance(word, str) and word]

    def source(self, engine: Engine, any_conflicts: Callable[[], bool]) -> RowSource[ListedMemory]:
        def marked(entries: list[ListedMemory]) -> list[ListedMemory]:
            return _with_conflicts(engine, entries) if any_conflicts() else entries

        if self.query and (self.place.state == "live" or _ID_PREFIX.fullmatch(self.query)):
            return Whole(lambda: marked(self._search(engine)))
        catalog, selection, words = engine.catalog, self.selection, (self.query,) if self.query else ()
        return Paged(
            lambda: catalog.count(selection),
            lambda offset, limit: marked(
                [ListedMemory(m, "", words) for m in catalog.list(selection, self.order, offset, limit)]
            ),
            lambda: catalog.ids(selection, self.order),
        )

    def _search(self, engine: Engine) -> list[ListedMemory]:
        if self.place.state == "live":
            found = [_entry(hit) for hit in engine.searcher.as_you_type(self.query, self.selection)]
        else:
            found = [
                ListedMemory(memory) for memory in engine.catalog.list(self.selection, self.order, 0, 500)
            ]
        if _ID_PREFIX.fullmatch(self.query):
            with suppress(NotFoundError, AmbiguousIdError):
                named = ListedMemory(engine.catalog.get(self.query), tr("That is its id."))
                return [named, *(entry for entry in found if entry.id != named.id)]
        return found


def _entry(hit: Hit) -> ListedMemory:
    numbers = ", ".join(map(translated, figures(hit.why)))
    return ListedMemory(hit.memory, sentences(why_matched(hit.why, hit.strength)), hit.why.words, numbers)


def _with_conflicts(engine: Engine, entries: list[ListedMemory]) -> list[ListedMemory]:
    found = engine.conflicts.involving([entry.id for entry in entries])
    return [replace(e, conflicts=tuple(c for c in found.get(e.id, ()) if c.kind != "same")) for e in entries]
