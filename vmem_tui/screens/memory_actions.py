"""The keys that act on a memory or a selection of them, for every tab that shows memories."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from msgspec import Struct

from vmem.model.memory import KINDS, TRIGGERS, Changed, Edit, Memory
from vmem_tui import keys
from vmem_tui.dialogs.completion import PatternMenu
from vmem_tui.dialogs.form import split_items
from vmem_tui.dialogs.menu import Choice, Menu
from vmem_tui.flows import changes
from vmem_tui.flows.candidates import edit_unreviewed
from vmem_tui.flows.changes import change, describe_change
from vmem_tui.flows.edit import MemoryEdit
from vmem_tui.language import phrase, things, tr, trn
from vmem_tui.screens.tab import TabScreen
from vmem_tui.widgets.triggers import TRIGGER_WORDS
from vmem_tui.workbench import Workbench

_NAMES = {"tags": phrase("tag")} | {name: words.noun for name, words in TRIGGER_WORDS.items()}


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
        triggers = [
            *(self._adding(name, tr(words.add)) for name, words in TRIGGER_WORDS.items()),
            Choice(tr("Remove a trigger…"), partial(self._offer_removal, TRIGGERS)),
        ]
        title = tr("Edit {things}", things=things(len(self.ids), "memory"))
        Menu(self.workbench, title, triggers if triggers_only else labels + triggers).open()

    def _adding(self, field: str, label: str) -> Choice:
        if field == "files":
            return Choice(label, PatternMenu(self.workbench, partial(self._add, field)).open)
        return Choice(label, partial(self._ask, field, label.rstrip("…")))

    def _ask(self, field: str, title: str) -> None:
        def from_typed(typed: str) -> list[Choice]:
            return [Choice(typed, partial(self._add, field, typed), tr(_NAMES[field]))]

        Menu(self.workbench, title, prompt=tr("Type it"), from_typed=from_typed).open()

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
                self.workbench.warn(tr("They have none to remove."))

        read = partial(self.workbench.engine.catalog.get_many, self.ids)
        self.workbench.fetch(read, offer)

    def _apply(self, edit: Edit | None = None, **lists: Any) -> None:
        self.under_way()
        change(self.workbench, lambda: self.workbench.engine.editor.edit_many(self.ids, edit, **lists))


class MemoryActions(TabScreen):
    def memory(self) -> Memory | None:
        """Return the memory under the cursor."""
        return None

    def selected_ids(self) -> Sequence[str]:
        return ()

    def clear_selection(self) -> None:
        """Drop the selection, once a bulk action is under way."""

    def take_out(self, ids: Sequence[str]) -> Callable[[], None]:
        """Hide memories that are about to leave the view, until what this returns is called."""
        return lambda: None

    def action_edit(self) -> None:
        self._edit(focus="")

    def action_triggers(self) -> None:
        self._edit(focus="files")

    def action_adopt(self) -> None:
        if ids := self._targets():
            changes.approve_as_rule(self.workbench, ids, self.clear_selection)

    def action_reject(self) -> None:
        if (memory := self.memory()) and not memory.unreviewed:
            key = self.workbench.key(keys.FORGET)
            reason = tr("Only an unreviewed note can be rejected. {key} forgets a memory.", key=key)
            self.workbench.warn(reason)
        elif ids := self._targets():
            engine = self.workbench.engine
            self._change(
                lambda: engine.inbox.reject(m.id for m in engine.catalog.get_many(ids) if m.unreviewed)
            )

    def action_share(self) -> None:
        if ids := self._targets():
            self.clear_selection()
            changes.toggle_shared(self.workbench, ids)

    def action_edit_externally(self) -> None:
        if memory := self._editable():
            MemoryEdit.on(self.workbench, memory).open_externally()

    def action_forget(self) -> None:
        if (memory := self.memory()) and memory.forgotten:
            self.workbench.warn(f"{tr('It is forgotten already.')} {self._ways_on()}")
        elif ids := self._targets():
            self._change(lambda: self.workbench.engine.editor.forget(ids), leaving=ids)

    def action_restore(self) -> None:
        if (memory := self.memory()) and not (memory.forgotten or memory.expired):
            self.workbench.warn(tr("Only a forgotten or expired memory can be restored."))
        elif ids := self._targets():
            self._change(lambda: self.workbench.engine.editor.restore(ids), leaving=ids)

    def action_purge(self) -> None:
        if ids := self._targets():
            changes.purge(self.workbench, ids, self.clear_selection)

    def action_pin(self) -> None:
        engine = self.workbench.engine
        if ids := self._targets():
            self._change(
                lambda: engine.editor.pin(ids, not all(m.pinned for m in engine.catalog.get_many(ids)))
            )

    def action_unhelpful(self) -> None:
        editor, catalog = self.workbench.engine.editor, self.workbench.engine.catalog
        if ids := self._targets():
            self._change(
                lambda: editor.mark_unhelpful(ids, not all(m.unhelpful for m in catalog.get_many(ids)))
            )

    def action_move(self) -> None:
        if ids := self._targets():
            changes.move(self.workbench, ids, self.clear_selection)

    def action_copy(self) -> None:
        catalog = self.workbench.engine.catalog
        if ids := self._targets():
            what = things(len(ids), "memory")
            changes.copy(self.workbench, lambda: "\n\n".join(m.content for m in catalog.get_many(ids)), what)

    def action_copy_id(self) -> None:
        if ids := self._targets():
            changes.copy(self.workbench, lambda: " ".join(ids), trn("{count} id", "{count} ids", len(ids)))

    def action_history(self) -> None:
        if memory := self._one():
            changes.show_history(self.workbench, memory.id)

    def _edit(self, focus: str) -> None:
        if ids := self.selected_ids():
            BulkEdit(self.workbench, ids, self.clear_selection).open(triggers_only=bool(focus))
        elif (memory := self._editable()) and memory.unreviewed:
            edit_unreviewed(self.workbench, memory, focus=focus)
        elif memory:
            MemoryEdit.on(self.workbench, memory).open(focus=focus)

    def _change(self, work: Callable[[], Changed], leaving: Sequence[str] = ()) -> None:
        self.clear_selection()
        self.workbench.act(work, partial(describe_change, self.workbench), finished=self.take_out(leaving))

    def _targets(self) -> list[str]:
        return list(self.selected_ids()) or ([memory.id] if (memory := self._one()) else [])

    def _one(self) -> Memory | None:
        if (memory := self.memory()) is None:
            self.workbench.warn(tr("That key acts on a memory, and the cursor is not on one."))
        return memory

    def _editable(self) -> Memory | None:
        if (memory := self._one()) and memory.forgotten:
            self.workbench.warn(f"{tr('A forgotten memory cannot be edited.')} {self._ways_on()}")
            return None
        return memory

    def _ways_on(self) -> str:
        restore, purge = map(self.workbench.key, (keys.RESTORE, keys.PURGE))
        return tr("{restore} restores it, {purge} purges it.", restore=restore, purge=purge)
