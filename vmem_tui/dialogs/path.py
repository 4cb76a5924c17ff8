"""Typing a path, with completion."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import ClassVar

from textual.binding import BindingType
from textual.widgets import Input

from vmem_tui import keys
from vmem_tui.dialogs.menu import Choice, Menu
from vmem_tui.language import tr
from vmem_tui.widgets.bars import Hint
from vmem_tui.workbench import Workbench

_MOST_READ = 5000
_ROWS = 10


class PathMenu(Menu):
    """A menu of what was typed, and of the names that start like it."""

    BINDINGS: ClassVar[list[BindingType]] = [keys.COMPLETE]
    TYPING_REPLACES = False

    def __init__(
        self, workbench: Workbench, title: str, chosen: Callable[[str], object], typed: str = ""
    ) -> None:
        super().__init__(
            workbench,
            title,
            (),
            prompt=tr("Type a path"),
            typed=typed,
            from_typed=self._completions,
            rows=_ROWS,
        )
        self._chosen = chosen

    def hints(self) -> Sequence[Hint]:
        return keys.COMPLETE, *super().hints()

    def action_complete(self) -> None:
        box = self.query_one(Input)
        paths = [box.value, *self._starting_like(box.value.strip())]
        if self.cursor and self.cursor < len(paths):
            box.value = paths[self.cursor]
        elif paths[1:]:
            box.value = os.path.commonprefix(paths[1:])  # noqa: RUF071 - by character, as a shell does
        box.cursor_position = len(box.value)

    def _completions(self, typed: str) -> list[Choice]:
        def choice(label: str, path: str, note: str = "") -> Choice:
            return Choice(label, partial(self._chosen, path if "://" in path else self._whole(path)), note)

        start = len(os.path.dirname(typed))
        found = [choice(f"  {path[start:].lstrip(os.sep)}", path) for path in self._starting_like(typed)]
        return [choice(typed, typed, tr("as typed")), *found]

    def _whole(self, path: str) -> str:
        return os.path.join(self.workbench.engine.config.folder, os.path.expanduser(path))

    def _starting_like(self, typed: str) -> list[str]:
        folder, start = os.path.split(typed)
        with suppress(OSError, ValueError), os.scandir(self._whole(folder)) as entries:
            return sorted(
                os.path.join(folder, entry.name) + os.sep * entry.is_dir()
                for entry in islice(entries, _MOST_READ)
                if entry.name.startswith(start) and (start or not entry.name.startswith("."))
            )
        return []
