from collections.abc import Sequence
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content

from vmem.model.conflict import Choice, Conflict
from vmem.model.revision import Action
from vmem.text.display import one_line
from vmem_tui import keys
from vmem_tui.dialogs.form import Form
from vmem_tui.flows.reword import TextEdit
from vmem_tui.language import tr
from vmem_tui.language.engine_words import summary
from vmem_tui.runtime.store_watcher import few_or_many
from vmem_tui.screens.review import ReviewScreen, ScopeIds
from vmem_tui.widgets.bars import Hint
from vmem_tui.widgets.conflict import KINDS, conflict_blocks, deciding_hints, kind_of
from vmem_tui.widgets.reader import BLANK, Block, Fact
from vmem_tui.widgets.text import aged, heading, line, muted, plain, spread
from vmem_tui.widgets.virtual_list import Paged, Source


class ConflictsScreen(ReviewScreen[Conflict]):
    BINDINGS: ClassVar[list[BindingType]] = keys.CONFLICTS.bindings
    KEY_GROUPS = (keys.CONFLICTS,)
    DEFAULT_CLASSES = "two-sided"

    def legend(self) -> Sequence[Fact]:
        return [Fact(kind.mark, plain(tr(kind.headline)), kind.colour) for kind in KINDS.values()]

    def source(self, scope_ids: ScopeIds) -> Source[Conflict]:
        conflicts = self.workbench.engine.conflicts
        return Paged(
            lambda: conflicts.count(scope_ids),
            lambda offset, limit: conflicts.list(scope_ids, offset, limit),
            lambda: [conflict.id for conflict in conflicts.list(scope_ids)],
        )

    def draw_row(self, row: Conflict, width: int) -> Content:
        kind, side = kind_of(row), row.sides[0]
        scope = line(side.scope).truncate(14, ellipsis=True).plain if self.all_scopes else ""
        right = muted(f"{scope} {tr(kind.name)} ") + aged(max(each.at for each in row.sides))
        return spread(Content.assemble((f"{kind.mark} ", kind.colour), line(side.text)), right, width)

    def at_a_glance(self, row: Conflict) -> Sequence[Block]:
        return conflict_blocks(self.workbench, row)

    def detail_title(self, row: Conflict) -> str:
        return row.short_id

    def when_empty(self) -> Sequence[Block]:
        state = self.workbench.watcher.state
        elsewhere = state.waiting_anywhere.conflicts if state and not self.all_scopes else 0
        widen = tr("shows {count} in other scopes", count=few_or_many(elsewhere))
        return [
            BLANK,
            heading(tr("No conflicts")),
            plain(tr("When two memories disagree or say the same, both stay until you decide here.")),
            plain(tr("So do edits made on two machines at once, and documents that contradict a memory.")),
            *([BLANK, self.workbench.hint(keys.WIDEN, widen)] if elsewhere else []),
        ]

    def row_hints(self) -> Sequence[Hint]:
        if (conflict := self.rows.current) is None:
            return keys.UNDO, self.widen_hint
        return *deciding_hints(conflict), keys.UNDO, keys.SELECT, self.widen_hint

    def action_keep(self, keep: Choice) -> None:
        conflict, ids = self.rows.current, self.targets()

        def describe(action: Action) -> str:
            if conflict is None or ids != [conflict.id]:
                return self.workbench.undoable(summary(action))
            kept = one_line(conflict.sides[keep == "right"].text, 24)
            return self.workbench.undoable(
                tr("Kept both") if keep == "both" else tr("Kept “{text}”", text=kept)
            )

        if ids:
            self.answer(ids, lambda: self.workbench.engine.conflicts.resolve(ids, keep), describe)

    def action_write_merged(self) -> None:
        if conflict := self.one():
            TextEdit(
                self.workbench,
                tr("Write one text in place of both"),
                Form(conflict.sides[0].text),
                lambda form: self.workbench.engine.conflicts.resolve([conflict.id], text=form.text),
                tr("Merged them into one"),
                notice=conflict_blocks(self.workbench, conflict)[2:],
            ).open()
