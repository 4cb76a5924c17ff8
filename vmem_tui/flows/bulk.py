"""Edits the tags, kind and triggers of several memories as one action."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from msgspec import Struct

from vmem.model.memory import KINDS, TRIGGERS, Edit, Memory
from vmem_tui.dialogs.form import split_items
from vmem_tui.dialogs.menu import Choice, Menu
from vmem_tui.dialogs.pattern import PatternMenu
from vmem_tui.flows.changes import change
from vmem_tui.language import phrase, tr
from vmem_tui.language.engine_words import things
from vmem_tui.workbench import Workbench

_NAMES = {
    "tags": phrase("tag"),
    "files": phrase("file"),
    "commands": phrase("command"),
    "errors": phrase("error"),
}


class BulkEdit(Struct, frozen=True):
    workbench: Workbench
    ids: Sequence[str]
    under_way: Callable[[], None]
    """Called once a change has been chosen."""

    def open(self, *, triggers_only: bool = False) -> None:
        labels = [
            Choice(tr("Add tags…"), partial(self._ask, "tags", tr("Add tags"))),
            Choice(tr("Remove a tag…"), partial(self._offer_removal, ["tags"])),
            Choice(tr("Set the kind…"), self._offer_kinds),
        ]
        add_files = PatternMenu(self.workbench, tr("Which files?"), lambda typed: self._add("files", typed))
        triggers = [
            Choice(tr("Add a file or a glob…"), add_files.open),
            Choice(tr("Add a command…"), partial(self._ask, "commands", tr("Add a command"))),
            Choice(tr("Add an error…"), partial(self._ask, "errors", tr("Add an error"))),
            Choice(tr("Remove a trigger…"), partial(self._offer_removal, TRIGGERS)),
        ]
        title = tr("Edit {things}", things=things(len(self.ids), "memory"))
        Menu(self.workbench, title, triggers if triggers_only else labels + triggers).open()

    def _ask(self, field: str, title: str) -> None:
        def from_typed(typed: str) -> list[Choice]:
            return [Choice(typed, partial(self._add, field, typed), tr(_NAMES[field]))]

        Menu(self.workbench, title, (), prompt=tr("Type it"), from_typed=from_typed).open()

    def _add(self, field: str, typed: str) -> None:
        self._apply(add={field: split_items(field, typed) if field == "tags" else [typed]})

    def _offer_kinds(self) -> None:
        choices = [Choice(tr(kind), partial(self._apply, Edit(kind=kind))) for kind in KINDS]
        Menu(self.workbench, tr("Kind"), choices).open()

    def _offer_removal(self, fields: Sequence[str]) -> None:
        def offer(memories: list[Memory]) -> None:
            held = Counter(
                (field, item) for each in memories for field in fields for item in getattr(each, field)
            )
            choices = [
                Choice(item, partial(self._apply, remove={field: [item]}), f"{tr(_NAMES[field])} ×{count:,}")
                for (field, item), count in held.most_common()
            ]
            if choices:
                Menu(self.workbench, tr("Remove"), choices, prompt=tr("Type to narrow the list")).open()
            else:
                self.workbench.toast(tr("They have none to remove."), "warning")

        read = partial(self.workbench.engine.catalog.get_many, self.ids)
        self.workbench.calls.read(BulkEdit, read, offer, hold_keys=True)

    def _apply(self, edit: Edit | None = None, **lists: Any) -> None:
        self.under_way()
        change(self.workbench, lambda: self.workbench.engine.editor.edit_many(self.ids, edit, **lists))
