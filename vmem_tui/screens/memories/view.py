"""Which memories the list shows, and in what order."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from vmem.engine import Engine
from vmem.errors import AmbiguousIdError, NotFoundError
from vmem.model.conflict import Conflict
from vmem.model.ids import MIN_PREFIX_LENGTH
from vmem.model.memory import KINDS, Memory
from vmem.model.query import Filters, Hit, Order, Selection
from vmem.model.scope import unreviewed_in
from vmem.presentation.reasons import figures, why_matched
from vmem.presentation.words import origin_name
from vmem_tui.dialogs.menu import Choice
from vmem_tui.language import phrase, tr
from vmem_tui.language.engine_words import sentences, translated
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
_NO_FILTERS = Filters()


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
    filters: Filters = _NO_FILTERS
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


def filter_choices(
    filters: Filters,
    last_visit: datetime | None,
    origins: Mapping[str, int],
    sources: Mapping[str, int],
    tags: tuple[str, ...],
    use: Callable[[Filters], None],
) -> Iterator[Choice]:
    """List the filters as choices. Choosing one that is on turns it off."""

    def toggle(label: str, field: str, value: Any, note: str = "") -> Choice:
        is_on = getattr(filters, field) == value
        changed = replace(filters, **{field: getattr(_NO_FILTERS, field) if is_on else value})
        return Choice(label, lambda: use(changed), note, is_on)

    if filters != _NO_FILTERS:
        yield Choice(tr("Clear all filters"), lambda: use(_NO_FILTERS))
    if last_visit:
        yield toggle(tr("New since your last visit"), "since", last_visit)
    yield toggle(tr("Never used"), "never_used", True)
    yield toggle(tr("Pinned"), "pinned", True)
    yield toggle(tr("Written by an agent"), "created_by", "agent")
    yield toggle(tr("Written by a person"), "created_by", "person")
    for origin, count in origins.items():
        if origin:
            yield toggle(tr("From {origin}", origin=origin_name(origin)), "origin", origin, f"{count:,}")
    for source, count in sources.items():
        if source:
            yield toggle(tr("Source: {source}", source=source), "source", source, f"{count:,}")
    for kind in KINDS:
        yield toggle(tr("Kind: {kind}", kind=translated(kind)), "kinds", (kind,))
    for tag in dict.fromkeys((*filters.tags, *tags)):
        yield toggle(tr("Tag: {tag}", tag=tag), "tags", (tag,))


def _entry(hit: Hit) -> ListedMemory:
    numbers = ", ".join(map(translated, figures(hit.why)))
    return ListedMemory(hit.memory, sentences(why_matched(hit.why, hit.strength)), hit.why.words, numbers)


def _with_conflicts(engine: Engine, entries: list[ListedMemory]) -> list[ListedMemory]:
    found = engine.conflicts.involving([entry.id for entry in entries])
    return [
        replace(entry, conflicts=tuple(each for each in found[entry.id] if each.kind != "same"))
        if entry.id in found
        else entry
        for entry in entries
    ]
