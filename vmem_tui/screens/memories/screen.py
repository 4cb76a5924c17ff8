"""Lists, searches and filters memories, and suggests the next step."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace
from textual.app import ComposeResult
from textual.containers import Container, Horizontal
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input

from vmem.model.memory import KINDS, Memory
from vmem.presentation.words import origin_name
from vmem_tui import keys
from vmem_tui.dialogs.form import Form
from vmem_tui.dialogs.menu import Choice, Menu
from vmem_tui.flows.edit import MemoryEdit
from vmem_tui.language import phrase, things, tr, translated
from vmem_tui.runtime.store_watcher import few_or_many
from vmem_tui.screens.list_screen import ListScreen
from vmem_tui.screens.memories import render
from vmem_tui.screens.memories.places import EVERY_SCOPE, FORGOTTEN, PlaceTree, TreeRow, home_of
from vmem_tui.screens.memories.view import NO_FILTERS, ORDERS, ListedMemory, View
from vmem_tui.widgets.bars import Hint
from vmem_tui.widgets.reader import BLANK, Block
from vmem_tui.widgets.text import heading, muted, plain
from vmem_tui.widgets.triggers import when_facts
from vmem_tui.widgets.virtual_list import VirtualList
from vmem_tui.workbench import Workbench


class MemoriesScreen(ListScreen[ListedMemory]):
    BINDINGS = keys.bindings(keys.MEMORIES, keys.ON_A_MEMORY, keys.REJECT)
    KEY_GROUPS = (keys.MEMORIES, keys.ON_A_MEMORY, keys.UNREVIEWED, keys.TREE)
    LEGEND = render.LEGEND
    SEARCH_PROMPT = phrase("Search by word, meaning or id")

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.view = View(EVERY_SCOPE)
        self.places = PlaceTree(workbench, follower=self.rows)
        self._home_id = ""

    def body(self) -> ComposeResult:
        yield Horizontal(self.places, Container(self.frame, self.detail, id="review"))

    def panes(self) -> Sequence[Widget]:
        return *super().panes(), self.places

    def row_hints(self) -> Sequence[Hint]:
        if self.focused is self.places:
            return keys.OPEN, keys.UNFOLD, keys.RENAME_SCOPE, keys.MERGE_SCOPE, keys.PURGE_SCOPE, keys.BACK
        if (memory := self.memory()) and memory.unreviewed and not self.rows.selected:
            return keys.ADOPT, keys.REJECT, keys.EDIT, keys.SEARCH, keys.UNDO, keys.NEW, keys.FILTER
        if self.view.place.state != "live":
            return keys.RESTORE, keys.PURGE, keys.UNDO, keys.BACK, keys.SELECT, keys.SEARCH
        if self.rows.selected:
            bulk = (keys.EDIT, keys.FORGET, keys.MOVE, keys.PIN)
            return *bulk, (keys.BACK, tr("deselect")), keys.SELECT_RANGE, keys.ADOPT, keys.SHARE, keys.COPY
        first: Hint = (keys.BACK, tr("clear")) if self._is_narrowed else keys.SEARCH
        numbers = [keys.NUMBERS] if self.view.query else []
        scopes = [keys.SCOPES] if self.has_class("narrow") else []
        rarer = (keys.TRIGGERS, keys.PIN, keys.MOVE, keys.COPY, keys.FILTER, keys.SORT, keys.HISTORY)
        return first, *numbers, keys.NEW, keys.EDIT, keys.FORGET, *scopes, keys.UNDO, *rarer

    def instead_of_rows(self) -> Sequence[Block]:
        place, stored, hint = self.view.place, self.places.live_total, self.workbench.hint
        widen = hint(keys.WIDEN, tr("looks in all scopes ({things})", things=things(stored, "memory")))
        elsewhere = [widen] if place.scope and stored > place.count else []
        if self._is_narrowed:
            return [*self.no_match(), *elsewhere]
        if place.state != "live":
            nothing = tr("Nothing has expired.") if place.state == "expired" else tr("Nothing is forgotten.")
            return [muted(nothing), BLANK, hint(keys.BACK, tr("goes back"))]
        title = tr("No memories in {place} yet", place=place.title) if place.scope else tr("No memories yet")
        waiting = state.waiting if (state := self.workbench.watcher.state) else 0
        review = tr("reviews what waits in the Inbox ({count})", count=few_or_many(waiting))
        backfill = hint(keys.BACKFILL, tr("reads this project's past sessions"))
        return [
            BLANK,
            heading(title),
            BLANK,
            hint(keys.GET_STARTED, tr("gets you started, in about a minute")).stylize_before("bold"),
            muted(tr("Connect agents, lend their model, import rule files, read past sessions.")),
            BLANK,
            hint(keys.NEW, tr("writes the first one")),
            hint(keys.INBOX_TAB, review) if waiting else backfill,
            *elsewhere,
            BLANK,
            muted(tr("To look around with sample memories:")),
            plain("vmem-tui --demo", "$accent"),
        ]

    def reload(self, own: bool, go_to: str | None) -> None:
        if self._home_id == self._home().id:
            self.rows.reload(urgent=own, go_to=go_to)
        else:
            self._home_id = self._home().id
            self._go_to(self._home())
        self.places.read_again(hold_keys=own and self.focused is self.places)

    def draw_row(self, row: ListedMemory, width: int) -> Content:
        scope = self.view.place.scope
        elsewhere = scope is None or scope.id != row.memory.scope_id
        return render.row(row, width, self.workbench.watcher.last_visit, with_scope=elsewhere)

    def list_title(self) -> str:
        return " · ".join([self.view.place.title, *self.view.qualifiers])

    def detail_title(self, row: ListedMemory) -> str:
        return " › ".join(filter(None, (row.memory.scope, row.memory.topic)))

    def at_a_glance(self, row: ListedMemory) -> Sequence[Block]:
        return render.detail(row)

    def looked_up(self, row: ListedMemory) -> Sequence[Block]:
        engine, memory = self.workbench.engine, row.memory
        when = list(when_facts(self.workbench, memory, engine.triggers.describe(memory)))
        history = () if memory.unreviewed else engine.catalog.history(row.id)
        return render.detail(row, when, engine.catalog.usage(row.id), history, numbers=self.workbench.numbers)

    def memory(self) -> Memory | None:
        entry = self.rows.current
        return entry.memory if entry and self.focused is not self.places else None

    def selected_ids(self) -> Sequence[str]:
        """Leave unreviewed notes out of a selection that has memories too, since few changes suit both."""
        ids = () if self.focused is self.places else super().selected_ids()
        return [id_ for id_ in ids if id_ not in self.places.unreviewed] or ids

    def rows_changed(self, event: VirtualList.Changed | None = None) -> None:
        if event and event.rows is self.places and (place := self.places.current):
            is_complete = place.scope or set(self._scopes_with_unreviewed()) == set(self.view.with_unreviewed)
            if place.id == self.view.place.id and is_complete:
                self.view = replace(self.view, place=place)
            else:
                self._show(place=place, keep_cursor=place.id == self.view.place.id)
        super().rows_changed(event)

    def double_clicked(self) -> None:
        (self.places.toggle_fold if self.focused is self.places else self.action_open)()

    def typed(self, event: Input.Changed) -> None:
        if (query := event.value.strip()) != self.sought:
            self.sought = query
            self._show(query=query, keep_cursor=not query)

    def action_open(self) -> None:
        self.set_focus(self.detail if self.focused is self.rows and self.rows.total else self.rows)

    def back_out(self) -> None:
        if self.view.filters != NO_FILTERS:
            self._show(filters=NO_FILTERS, keep_cursor=True)
        elif self.view.place.state != "live":
            self._go_to(self._home())

    def action_new(self) -> None:
        place = self.view.place if self.view.place.scope else self._home()
        if place.scope:
            MemoryEdit(self.workbench, place.scope.name, Form(topic=place.topic)).open()

    def action_select(self) -> None:
        if self.focused is self.places:
            self.places.toggle_fold()
        else:
            self.rows.toggle_selected()

    def action_scopes(self) -> None:
        self.set_focus(self.rows if self.focused is self.places else self.places)

    def action_widen(self) -> None:
        self._go_to(self._home() if self.view.place.id == EVERY_SCOPE.id else EVERY_SCOPE)

    def action_forgotten(self) -> None:
        self._go_to(self._home() if self.view.place.id == FORGOTTEN.id else FORGOTTEN)

    def action_sort(self) -> None:
        if self.view.query and self.view.place.state == "live":
            self.workbench.warn(tr("Search results come best first. Clear the search to sort."))
            return
        choices = [
            Choice(tr(label), partial(self._show, order=order), ticked=order == self.view.order)
            for order, label in ORDERS.items()
        ]
        Menu(self.workbench, tr("Sort"), choices).open()

    def action_filter(self) -> None:
        def by_tag(typed: str) -> list[Choice]:
            return [Choice(tr("Tag: {tag}", tag=typed), partial(self._filter, tags=(typed,)))]

        def offer(counts: tuple[dict[str, int], dict[str, int]]) -> None:
            choices, prompt = list(self._filters(*counts)), tr("Type a filter, or a tag")
            Menu(self.workbench, tr("Filter"), choices, prompt=prompt, from_typed=by_tag).open()

        catalog, place = self.workbench.engine.catalog, View(self.view.place).selection
        self.workbench.fetch(lambda: (catalog.origins(place), catalog.sources(place)), offer)

    def _filters(self, origins: dict[str, int], sources: dict[str, int]) -> Iterator[Choice]:
        """List the filters as choices. Choosing one that is on turns it off."""
        filters, entry = self.view.filters, self.rows.current

        def toggle(label: str, field: str, value: Any, note: str = "") -> Choice:
            is_on = getattr(filters, field) == value
            change = {field: getattr(NO_FILTERS, field) if is_on else value}
            return Choice(label, partial(self._filter, **change), note, is_on)

        if filters != NO_FILTERS:
            yield Choice(tr("Clear all filters"), partial(self._show, filters=NO_FILTERS))
        if last_visit := self.workbench.watcher.last_visit:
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
        for tag in dict.fromkeys((*filters.tags, *(entry.memory.tags if entry else ()))):
            yield toggle(tr("Tag: {tag}", tag=tag), "tags", (tag,))

    def _filter(self, **changes: Any) -> None:
        self._show(filters=replace(self.view.filters, **changes))

    @property
    def _is_narrowed(self) -> bool:
        return bool(self.view.query) or self.view.filters != NO_FILTERS

    def _home(self) -> TreeRow:
        state = self.workbench.watcher.state
        return home_of(state.scope) if state else EVERY_SCOPE

    def _go_to(self, place: TreeRow) -> None:
        self.places.go_to(place)
        self._show(place=place)

    def _show(self, *, keep_cursor: bool = False, **changes: Any) -> None:
        self.view = replace(self.view, with_unreviewed=self._scopes_with_unreviewed(), **changes)
        entry = self.rows.current
        self.rows.show(
            self.view.source(self.workbench.engine, self._any_conflicts),
            go_to=entry.id if entry and keep_cursor else None,
        )
        self.rows_changed()

    def _scopes_with_unreviewed(self) -> tuple[str, ...]:
        in_use = self.workbench.engine.config.settings.learning.use_unreviewed
        own = state.visible if (state := self.workbench.watcher.state) else ()
        return tuple({*own, *self.places.scope_ids}) if in_use else ()

    def _any_conflicts(self) -> bool:
        state = self.workbench.watcher.state
        return state is not None and state.waiting_anywhere > 0
