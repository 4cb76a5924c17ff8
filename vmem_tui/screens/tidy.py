"""The Tidy tab: memories that deserve a look, each with the fix that one key applies."""

from collections.abc import Sequence
from typing import ClassVar

from msgspec import Struct
from textual.binding import Binding, BindingType
from textual.content import Content

from vmem.model.health import Finding
from vmem.model.memory import Memory
from vmem_tui import keys
from vmem_tui.flows.changes import describe_change
from vmem_tui.language import phrase, tr
from vmem_tui.language.engine_words import translated
from vmem_tui.screens.memory_actions import MemoryActions
from vmem_tui.screens.review import ReviewScreen, ScopeIds
from vmem_tui.widgets.bars import Hint
from vmem_tui.widgets.reader import BLANK, Block, Fact, quoted
from vmem_tui.widgets.text import heading, line, markdown, muted, plain, spread
from vmem_tui.widgets.triggers import trigger_facts
from vmem_tui.widgets.virtual_list import Whole

# Each reason's mark, its colour, its word in a row, and what it means.
_REASONS = {
    "overflow": ("≡", "$error", phrase("no room"), phrase("A rule that no longer fits the first block")),
    "unhelpful": ("↓", "$error", phrase("unhelpful"), phrase("Sent often, but marked unhelpful")),
    "no_file": ("?", "$warning", phrase("no file"), phrase("A trigger that matches no file")),
    "unused": ("·", "$muted", phrase("unused"), phrase("Never sent in 90 days")),
}
_FIXES = {
    "forget": phrase("forget it"),
    "drop_files": phrase("drop the pattern"),
    "unpin": phrase("unpin it"),
}


class _Row(Struct, frozen=True):
    finding: Finding

    @property
    def id(self) -> str:
        return self.finding.memory.id


class TidyScreen(ReviewScreen[_Row], MemoryActions):
    BINDINGS: ClassVar[list[BindingType]] = keys.TIDY.bindings
    KEY_GROUPS = (keys.TIDY,)

    def legend(self) -> Sequence[Fact]:
        return [Fact(mark, plain(tr(meaning)), colour) for mark, colour, _, meaning in _REASONS.values()]

    def source(self, scope_ids: ScopeIds) -> Whole[_Row]:
        def read() -> list[_Row]:
            rows: dict[str, _Row] = {}
            for finding in self.workbench.engine.tidy.list():  # A memory's most pressing one comes first.
                if self.is_sought(finding.memory.content, tr(_REASONS[finding.reason][2])):
                    rows.setdefault(finding.memory.id, _Row(finding))
            return list(rows.values())

        return Whole(read)

    def draw_row(self, row: _Row, width: int) -> Content:
        mark, colour, word, _ = _REASONS[row.finding.reason]
        text = Content.assemble((f"{mark} ", f"bold {colour}"), line(row.finding.memory.content))
        return spread(text, muted(tr(word)), width)

    def detail_title(self, row: _Row) -> str:
        return " › ".join(filter(None, (row.finding.memory.scope, row.finding.memory.topic)))

    def at_a_glance(self, row: _Row) -> Sequence[Block]:
        finding = row.finding
        why = plain(translated(finding.why), _REASONS[finding.reason][1].replace("$muted", "$warning"))
        fix = self.workbench.hint(*self._fix_hint(finding))
        return [why, fix, BLANK, quoted(markdown(finding.memory.content)), *trigger_facts(finding.memory)]

    def when_empty(self) -> Sequence[Block]:
        looked_for = [Fact(f"  {mark}", muted(tr(meaning))) for mark, _, _, meaning in _REASONS.values()]
        return [BLANK, heading(tr("Nothing to tidy")), plain(tr("These would be listed here:")), *looked_for]

    def row_hints(self) -> Sequence[Hint]:
        if (row := self.rows.current) is None:
            return (keys.UNDO,)
        first = keys.FIX if self.rows.selected else self._fix_hint(row.finding)
        return first, keys.EDIT, keys.UNDO, keys.SELECT_RANGE, keys.SEARCH, keys.FORGET, keys.HISTORY

    def memory(self) -> Memory | None:
        return row.finding.memory if (row := self.rows.current) else None

    def selected_ids(self) -> Sequence[str]:
        return list(self.rows.selected)

    def clear_selection(self) -> None:
        self.rows.select(())

    def action_fix(self) -> None:
        ids = set(self.targets())
        if fixable := [row for row in self.rows.rows if row.id in ids and row.finding.fix]:
            self.answer(
                [row.id for row in fixable],
                lambda: self.workbench.engine.tidy.fix([row.finding for row in fixable]),
                lambda changed: describe_change(self.workbench, changed),
            )
        elif ids:
            self.action_triggers()

    def _fix_hint(self, finding: Finding) -> tuple[Binding, str]:
        return keys.FIX, tr(_FIXES[finding.fix]) if finding.fix else tr("give it a trigger")
