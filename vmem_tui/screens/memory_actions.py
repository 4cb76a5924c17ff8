"""The keys that act on a memory, for every tab that shows memories."""

from collections.abc import Callable, Sequence

from vmem.model.memory import Changed, Memory
from vmem_tui import keys
from vmem_tui.flows import changes
from vmem_tui.flows.bulk import BulkEdit
from vmem_tui.flows.edit import MemoryEdit
from vmem_tui.flows.rules import approve_as_rule, toggle_shared
from vmem_tui.language import tr, trn
from vmem_tui.language.engine_words import things
from vmem_tui.screens.tab import TabScreen


class MemoryActions(TabScreen):
    def memory(self) -> Memory | None:
        """Return the memory under the cursor."""
        raise NotImplementedError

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
            approve_as_rule(self.workbench, ids, self.clear_selection)

    def action_share(self) -> None:
        if ids := self._targets():
            self.clear_selection()
            toggle_shared(self.workbench, ids)

    def action_edit_externally(self) -> None:
        if memory := self._editable():
            MemoryEdit.on(self.workbench, memory).open_externally()

    def action_forget(self) -> None:
        if (memory := self.memory()) and memory.forgotten:
            self._explain(f"{tr('It is forgotten already.')} {self._ways_on()}")
        elif ids := self._targets():
            self._change(lambda: self.workbench.engine.editor.forget(ids), leaving=ids)

    def action_restore(self) -> None:
        if (memory := self.memory()) and not (memory.forgotten or memory.expired):
            self._explain(tr("Only a forgotten or expired memory can be restored."))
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
        elif memory := self._editable():
            MemoryEdit.on(self.workbench, memory).open(focus=focus)

    def _change(self, work: Callable[[], Changed], leaving: Sequence[str] = ()) -> None:
        self.clear_selection()
        changes.change(self.workbench, work, self.take_out(leaving))

    def _targets(self) -> list[str]:
        return list(self.selected_ids()) or ([memory.id] if (memory := self._one()) else [])

    def _one(self) -> Memory | None:
        if (memory := self.memory()) is None:
            self._explain(tr("That key acts on a memory, and the cursor is not on one."))
        return memory

    def _editable(self) -> Memory | None:
        if (memory := self._one()) and memory.forgotten:
            self._explain(f"{tr('A forgotten memory cannot be edited.')} {self._ways_on()}")
            return None
        return memory

    def _ways_on(self) -> str:
        return tr(
            "{restore} restores it, {purge} purges it.",
            restore=self.workbench.key(keys.RESTORE),
            purge=self.workbench.key(keys.PURGE),
        )

    def _explain(self, reason: str) -> None:
        self.workbench.toast(reason, "warning")
