"""The tabs with what waits in them, and the pause state. On a narrow screen the tabs take two rows."""

from itertools import accumulate
from typing import Literal

from rich.cells import cell_len
from textual.content import Content
from textual.geometry import Size

from vmem.model.clock import now
from vmem_tui import keys
from vmem_tui.language import tr, trn
from vmem_tui.runtime.store_watcher import StoreState, few_or_many
from vmem_tui.tabs import TABS, Tab
from vmem_tui.widgets.bars import Bar, Piece, width_of
from vmem_tui.widgets.text import line, muted

Length = Literal["full", "brief", "terse"]
# Kept free whatever the counts and the pause state are, so that the tabs do not jump between the rows.
_ROOM_FOR_COUNTS_AND_STATE = 20
_ROOM_FOR_GAPS_AND_NAME = len(TABS) + 11


class Header(Bar):
    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return 1 if _tabs_in_first_row(width) == len(TABS) else 2

    def rows(self) -> list[list[Piece]]:
        gap = " " if _tabs_in_first_row(self.size.width - _ROOM_FOR_GAPS_AND_NAME) == len(TABS) else ""
        tabs: list[Piece] = [(self._tab(tab) + gap, binding) for tab, binding in keys.GO_TO_TAB.items()]
        count = _tabs_in_first_row(self.size.width)
        first, second = tabs[:count], tabs[count:]
        name = Content.assemble((" vmem ", "bold $accent"), muted(f"{tr('demo')} " * self._workbench.demo))
        named = first if second else [(name, None), *first]
        fits: tuple[tuple[list[Piece], Length], ...]
        fits = ((named, "full"), (named, "brief"), (first, "brief"), (first, "terse"))
        for left, length in fits:
            state = Content.assemble(" ", _pause_state(self._workbench.watcher.state, length), " ")
            if width_of(left) + state.cell_length <= self.size.width:
                break
        top = self._spread(left, [(state, keys.PAUSE_OPTIONS)])
        if width_of(second) + name.cell_length <= self.size.width:
            return [top, self._spread(second, [(name, None)])] if second else [top]
        return [top, second]

    def _tab(self, tab: Tab) -> Content:
        key, state = self._workbench.key(keys.GO_TO_TAB[tab]), self._workbench.watcher.state
        counts = {"inbox": state.waiting.candidates, "conflicts": state.waiting.conflicts} if state else {}
        count = counts.get(tab.id, 0)
        badge = (f"({few_or_many(count)})" if count else "", "bold $warning")
        if tab.id == self.app.current_mode:
            return " " + Content.assemble(f"{key} {tr(tab.title)}", badge).stylize_before("bold on $cursor")
        return Content.assemble((f" {key}", "$primary"), muted(f" {tr(tab.title)}"), badge)


def _tabs_in_first_row(width: int) -> int:
    ends = accumulate(cell_len(f" {tab.number} {tr(tab.title)}") for tab in TABS)
    fitting = sum(end <= width - _ROOM_FOR_COUNTS_AND_STATE for end in ends)
    return fitting if fitting == len(TABS) else max(min(fitting, len(TABS) // 2), 1)


def _pause_state(state: StoreState | None, length: Length) -> Content:
    brief = length != "full"
    if state is None:
        return Content("")
    if not (pauses := state.in_force):
        others = len({(pause.level, pause.target) for pause in state.pauses})
        aside = "*" if brief else trn(", paused in {count} other", ", paused in {count} others", others)
        word = tr("on") if length == "terse" else tr("injecting")
        return Content.assemble((f"● {word}", "$success"), (aside if others else "", "$warning"))
    activities = frozenset(pause.activity for pause in pauses)
    alone = tr("injection paused") if "injection" in activities else tr("capture paused")
    words = ["‖", alone if len(activities) == 1 and length != "terse" else tr("paused")]
    if not brief:
        words.append(tr("everywhere") if any(pause.level == "everywhere" for pause in pauses) else tr("here"))
    if all(ends := [pause.until for pause in pauses]):
        minutes = -int(-(max(filter(None, ends)) - now()).total_seconds() // 60)
        words.append(
            tr("{count}m", count=minutes) if minutes < 100 else tr("{count}h", count=round(minutes / 60))
        )
    return line(" ".join(words), "bold $warning")
