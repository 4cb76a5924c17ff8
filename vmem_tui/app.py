"""Wires the tabs, the themes and the keyboard together."""

import asyncio
from functools import partial
from pkgutil import resolve_name

from textual import events
from textual.app import App
from textual.screen import Screen

from vmem.config.layers import Config
from vmem.engine import Engine
from vmem_tui.keymap import Keymap
from vmem_tui.keys import TABS, Tab
from vmem_tui.language import use_language
from vmem_tui.runtime.keyboard import Keyboard
from vmem_tui.runtime.store_watcher import POLL_SECONDS
from vmem_tui.theme_files import load_themes
from vmem_tui.workbench import Workbench


class VmemApp(App[None], inherit_bindings=False):
    TITLE = "vmem"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    DEFAULT_MODE = TABS[0].id

    def __init__(
        self, engine: Engine, config: Config | None = None, *, demo: bool = False, review: str | None = None
    ) -> None:
        """Take keys and themes from `config`, which is the engine's unless given. Raises ConfigError."""
        config = config or engine.config
        use_language(config.settings.ui.language)
        keymap = Keymap(config.settings.ui.keys)
        themes = load_themes(config.paths.themes, config.settings.ui.theme)
        if review:
            self.DEFAULT_MODE = "sync"  # type: ignore[misc]
        super().__init__()
        self.animation_level = "none"
        self.workbench = Workbench(self, engine, keymap, demo=demo)
        self.workbench.to_review = (review, lambda: None) if review else None
        self.keyboard = Keyboard(self, self.workbench.calls, super().on_event)
        self._warnings = (*config.warnings, *themes.warnings)
        textuals_own = set(self.available_themes) - set(themes.by_name)
        for theme in themes.by_name.values():
            self.register_theme(theme)
        # Assigning the theme would have every stylesheet parsed again, twice, before the first paint.
        self.set_reactive(App.theme, themes.chosen)
        self.stylesheet.set_variables(self.get_css_variables())
        self.set_classes("-dark-mode" if self.current_theme.dark else "-light-mode")
        for name in textuals_own:
            self.unregister_theme(name)
        for tab in TABS:
            self.add_mode(tab.id, partial(self._open_tab, tab))

    def on_load(self) -> None:
        # From Python 3.12 Textual starts tasks eagerly, which mounts a tab's inputs before the tab is shown.
        asyncio.get_running_loop().set_task_factory(None)

    def on_mount(self) -> None:
        self.set_keymap(self.workbench.keymap.for_textual)
        self.workbench.watcher.poll()
        self.set_interval(POLL_SECONDS, self.workbench.watcher.poll)
        self.run_worker(self.keyboard.run())
        if self._warnings:
            self.workbench.warn("\n".join(self._warnings))

    def on_unmount(self) -> None:
        self.workbench.watcher.stop()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.keyboard.accept(event)
        else:
            await super().on_event(event)

    def clear_notifications(self) -> None:
        """Remove the toasts' holders too. Textual leaves them behind, which slows a long session."""
        super().clear_notifications()
        for screen in self.screen_stack:
            screen.query("ToastHolder").remove()

    def _fatal_error(self) -> None:
        """Print a plain traceback. Textual's shows every local variable, and those can hold a password."""
        from rich.traceback import Traceback

        self.panic(Traceback(width=None))

    def _open_tab(self, tab: Tab) -> Screen[None]:
        screen: Screen[None] = resolve_name(f"vmem_tui.screens.{tab.screen}")(self.workbench)
        return screen
