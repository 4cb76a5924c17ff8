"""The base of every tab: the header, the footer, and the keys that work everywhere."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.screen import Screen
from textual.widget import Widget

from vmem_tui import keys
from vmem_tui.dialogs.dialog import Help, Mark
from vmem_tui.dialogs.menu import Choice, Menu
from vmem_tui.flows.changes import undo
from vmem_tui.flows.pause import choose_pause, toggle_pause
from vmem_tui.flows.scopes import join_scope
from vmem_tui.language import tr
from vmem_tui.widgets.bars import Bar, Header, Hint, Hints, Status, run_binding
from vmem_tui.workbench import Workbench


class TabScreen(Screen[None], inherit_bindings=False):
    BINDINGS = keys.bindings(keys.EVERYWHERE)
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (76, "medium"), (116, "wide")]  # noqa: RUF012
    AUTO_FOCUS = ""
    KEY_GROUPS: ClassVar[tuple[keys.Group, ...]] = ()
    """The tab's own, for help and the palette."""
    LEGEND: ClassVar[Sequence[Mark]] = ()

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.workbench = workbench

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def panes(self) -> Sequence[Widget]:
        """Return the panes in the order that tab visits them. The first has the focus at the start."""
        raise NotImplementedError

    def hints(self) -> Sequence[Hint]:
        """Return the footer's hints, the most useful first. Those that do not fit are dropped."""
        raise NotImplementedError

    def reload(self, own: bool, go_to: str | None) -> None:
        """Read the store again. `own` is true after a change made here, which later keys should see."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield Header(self.workbench)
        yield from self.body()
        yield Status(self.workbench)
        yield Hints(self.workbench, self._all_hints)

    def on_mount(self) -> None:
        self.set_focus(self.panes()[0])

    def on_screen_resume(self) -> None:
        if self.workbench.on_change != self._store_changed:
            self.workbench.on_change = self._store_changed
            self._store_changed(True, None)

    def on_descendant_focus(self) -> None:
        self.refresh_bars()

    def refresh_bars(self) -> None:
        for bar in self.query_children(Bar):
            bar.refresh()

    def action_go_to(self, tab_id: str, view: str = "") -> None:
        self.workbench.view_wanted = view
        if tab_id == self.app.current_mode:
            self._store_changed(True, None)
        self.app.switch_mode(tab_id)

    def action_numbers(self) -> None:
        self.workbench.numbers = not self.workbench.numbers
        self._store_changed(True, None)

    def action_cycle_panes(self, step: int) -> None:
        panes = list(self.panes())
        place = panes.index(self.focused) + step if self.focused in panes else 0
        self.set_focus(panes[place % len(panes)])

    def action_back(self) -> None:
        self.app.clear_notifications()
        self.set_focus(self.panes()[0])

    def action_undo(self) -> None:
        undo(self.workbench)

    def action_undo_agent(self) -> None:
        undo(self.workbench, by="agent")

    def action_pause(self) -> None:
        toggle_pause(self.workbench)

    def action_pause_options(self) -> None:
        choose_pause(self.workbench)

    def action_backfill(self) -> None:
        from vmem_tui.flows.get_started import backfill

        backfill(self.workbench)

    def action_get_started(self) -> None:
        from vmem_tui.flows.get_started import Checklist  # It loads every host's installer.

        Checklist(self.workbench).open()

    def action_join(self) -> None:
        join_scope(self.workbench)

    def action_cancel(self) -> None:
        if self.workbench.job:
            self.workbench.job.stopping.set()
        else:
            self.workbench.warn(tr("No job that you started is running."))

    def action_help(self) -> None:
        self.app.push_screen(
            Help(self.workbench, (*self.KEY_GROUPS, keys.EVERYWHERE, keys.MOVING), self.LEGEND)
        )

    def action_palette(self) -> None:
        if self.focused not in self.panes():
            self.set_focus(self.panes()[0])
        active = {each.binding.id for each in self.active_bindings.values()}
        groups = (*self.KEY_GROUPS, keys.EVERYWHERE)
        commands = [
            Choice(tr(binding.tooltip), partial(run_binding, self, binding), self.workbench.key(binding))
            for binding in dict.fromkeys(binding for group in groups for binding in group.members)
            if binding.id in active and binding is not keys.PALETTE
        ]
        themes = [
            Choice(tr("Theme: {name}", name=name), partial(self._use_theme, name))
            for name in self.app.available_themes
        ]
        Menu(self.workbench, tr("Commands"), [*commands, *themes], prompt=tr("Type to find a command")).open()

    def _use_theme(self, name: str) -> None:
        self.app.theme = name
        self.workbench.toast(tr('To keep this theme, set ui.theme to "{name}" in the config.', name=name))

    def _all_hints(self) -> Sequence[Hint]:
        if self.focused not in self.panes():
            return self.hints()
        state = self.workbench.watcher.state
        if state and state.in_force:
            return (keys.PAUSE, tr("resume")), *self.hints(), keys.PALETTE, keys.QUIT, keys.HELP
        return *self.hints(), keys.PAUSE, keys.PALETTE, keys.QUIT, keys.HELP

    def _store_changed(self, own: bool, go_to: str | None) -> None:
        self.refresh_bars()
        if self.workbench.watcher.state:
            self.reload(own, go_to)
