"""A memory's versions, each with what it changed."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from textual.app import ComposeResult
from textual.content import Content

from vmem.model.memory import Memory, Version
from vmem.presentation.words import local_time
from vmem_tui import keys
from vmem_tui.dialogs.dialog import Dialog
from vmem_tui.language import tr, translated
from vmem_tui.widgets.bars import Hint
from vmem_tui.widgets.diff import memory_diff
from vmem_tui.widgets.reader import BLANK, Block, Reader
from vmem_tui.widgets.text import line, muted, plain, spread
from vmem_tui.widgets.virtual_list import VirtualList
from vmem_tui.workbench import Workbench

Decision = tuple[Literal["revert", "undo"], Version]


class Step(Struct, frozen=True):
    version: Version
    before: Memory | None

    @property
    def id(self) -> str:
        return self.version.revision.id

    @property
    def summary(self) -> Content:
        revision = self.version.revision
        who = {"agent": tr("an agent"), "system": "vmem"}.get(revision.actor, revision.author)
        words = tr("{did} by {who}", did=translated(self.version.verb), who=who)
        return line(words, "$accent" if revision.actor == "agent" else "")

    def changes(self) -> list[Block]:
        return memory_diff(self.before, self.version.memory) if self.before else []


def steps(history: Sequence[Version]) -> list[Step]:
    """Pair each version with the one before it, newest first."""
    earlier = [None, *(version.memory for version in history)]
    return [Step(version, before) for version, before in zip(history, earlier, strict=False)][::-1]


class History(Dialog[Decision]):
    BINDINGS = keys.bindings(keys.VERSIONS)

    def __init__(self, workbench: Workbench, history: Sequence[Version]) -> None:
        super().__init__(workbench, tr("History of {id}", id=history[-1].memory.short_id))
        self._steps = steps(history)
        self._list = VirtualList[Step](workbench.calls, _draw)
        self._reader = Reader()

    def body(self) -> ComposeResult:
        self._list.styles.height = min(len(self._steps), 6)
        yield self._list
        yield self._reader

    def hints(self) -> Sequence[Hint]:
        return keys.REVERT, keys.UNDO_STEP, keys.BACK

    def on_mount(self) -> None:
        self._list.show_rows(self._steps)

    def on_virtual_list_changed(self) -> None:
        if step := self._list.current:
            changes = step.changes()
            lead: list[Block] = [*changes, BLANK, muted(tr("It then said:"))] if changes else []
            self._reader.show([*lead, plain(step.version.memory.content)], step.id)

    def action_revert(self) -> None:
        if step := self._list.current:
            self.close(("revert", step.version))

    def action_undo_step(self) -> None:
        if step := self._list.current:
            self.close(("undo", step.version))


def _draw(step: Step, width: int) -> Content:
    return spread(step.summary, muted(local_time(step.version.revision.at)), width - 1)
