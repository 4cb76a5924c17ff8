"""The tabs with what waits in them, and the pause state, which is the last to give way."""

from typing import NamedTuple

from textual.content import Content

from vmem.model.clock import now
from vmem_tui import keys
from vmem_tui.language import tr, trn
from vmem_tui.runtime.store_watcher import Reading, few_or_many
from vmem_tui.tabs import Tab
from vmem_tui.widgets.bars import Bar, Piece
from vmem_tui.widgets.text import line, muted


class _Fit(NamedTuple):
    name: bool
    state: str
    """`full`, `brief` or `terse`."""
    gap: str
    titles: str
    """Of the other tabs: `full`, `short`, `waiting` for those with a count, or `none`. Or `all short`."""


_ROOMIEST_FIRST = (
    _Fit(True, "full", " ", "full"),
    _Fit(True, "brief", " ", "full"),
    _Fit(False, "brief", " ", "full"),
    _Fit(False, "brief", " ", "short"),
    _Fit(False, "brief", "", "short"),
    _Fit(False, "terse", "", "short"),
    _Fit(False, "terse", "", "all short"),
    _Fit(False, "brief", " ", "waiting"),
    _Fit(False, "brief", "", "waiting"),
    _Fit(False, "brief", " ", "none"),
    _Fit(False, "brief", "", "none"),
)


class Header(Bar):
    def pieces(self) -> list[Piece]:
        name = Content.assemble((" vmem ", "bold $accent"), muted(f"{tr('demo')} " * self._workbench.demo))
        for fit in _ROOMIEST_FIRST:
            left: list[Piece] = [(name, None)] if fit.name else []
            left += [(self._tab(tab, fit), binding) for tab, binding in keys.GO_TO_TAB.items()]
            state = Content.assemble(" ", _pause_state(self._workbench.watcher.reading, fit.state), " ")
            if sum(text.cell_length for text, _ in left) + state.cell_length <= self.size.width:
                break
        return self._spread(left, [(state, keys.PAUSE_OPTIONS)])

    def _tab(self, tab: Tab, fit: _Fit) -> Content:
        key, reading = self._workbench.key(keys.GO_TO_TAB[tab]), self._workbench.watcher.reading
        counts = (
            {"inbox": reading.waiting.candidates, "conflicts": reading.waiting.conflicts} if reading else {}
        )
        count = counts.get(tab.id, 0)
        badge = (f"({few_or_many(count)})" if count else "", "bold $warning")
        if tab.id == self.app.current_mode:
            title = (fit.titles == "all short" and tab.short_title) or tab.title
            label = Content.assemble(f" {key} {tr(title)}", badge, " ")
            return label.stylize_before("bold on $cursor")
        title = (fit.titles != "full" and tab.short_title) or tab.title
        titled = fit.titles in ("full", "short", "all short") or (fit.titles == "waiting" and count)
        return Content.assemble(
            (f" {key}", "$primary"), muted(f" {tr(title)}" if titled else ""), badge, fit.gap
        )


def _pause_state(reading: Reading | None, length: str) -> Content:
    brief = length != "full"
    if reading is None:
        return Content("")
    if not (pauses := reading.in_force):
        others = len({(pause.level, pause.target) for pause in reading.pauses})
        aside = "*" if brief else trn(", paused in {count} other", ", paused in {count} others", others)
        word = tr("on") if length == "terse" else tr("injecting")
        return Content.assemble((f"● {word}", "$success"), (aside if others else "", "$warning"))
    activities = frozenset(pause.activity for pause in pauses)
    alone = tr("injection paused") if "injection" in activities else tr("capture paused")
    words = ["‖", alone if len(activities) == 1 else tr("paused")]
    if not brief:
        words.append(tr("everywhere") if any(pause.level == "everywhere" for pause in pauses) else tr("here"))
    if all(ends := [pause.until for pause in pauses]):
        minutes = -int(-(max(filter(None, ends)) - now()).total_seconds() // 60)
        words.append(
            tr("{count}m", count=minutes) if minutes < 100 else tr("{count}h", count=round(minutes / 60))
        )
    return line(" ".join(words), "bold $warning")
