"""Asks for a path or a file pattern, with completion from the disk or the checkout."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

from textual.suggester import Suggester
from textual.widgets import Input

from vmem.engine import Engine
from vmem_tui import keys
from vmem_tui.dialogs.menu import Choice, Menu
from vmem_tui.language import tr, trn
from vmem_tui.widgets.bars import Hint
from vmem_tui.workbench import Workbench

_MOST_READ = 5000
_PATH_ROWS = 10


class _CompletingMenu(Menu):
    """A menu of what was typed, and of the names that start like it."""

    BINDINGS = keys.bindings(keys.COMPLETE)
    TYPING_REPLACES = False

    def hints(self) -> Sequence[Hint]:
        return keys.COMPLETE, *super().hints()


class PathMenu(_CompletingMenu):
    def __init__(
        self, workbench: Workbench, title: str, chosen: Callable[[str], object], typed: str = ""
    ) -> None:
        prompt, complete = tr("Type a path"), self._completions
        super().__init__(workbench, title, prompt=prompt, typed=typed, from_typed=complete, rows=_PATH_ROWS)
        self._chosen = chosen

    def action_complete(self) -> None:
        box = self.query_one(Input)
        paths = [box.value, *self._starting_like(box.value.strip())]
        if self.rows.cursor and self.rows.cursor < len(paths):
            box.value = paths[self.rows.cursor]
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


_MOST_COMPLETIONS = 30


def completions(files: Sequence[str], typed: str) -> list[str]:
    """Return what starts like the typed path, as far as the end of its next folder or name."""
    mark, start = ("!", typed[1:]) if typed.startswith("!") else ("", typed)
    found = {path[: path.find("/", len(start)) + 1 or None] for path in files if path.startswith(start)}
    hidden_last = sorted(found - {start}, key=lambda path: (path.startswith(f"{start}."), path))
    return [mark + path for path in hidden_last[:_MOST_COMPLETIONS]]


def count_files(engine: Engine, pattern: str) -> int:
    return engine.triggers.count(pattern.rstrip("/"))


def files_matched(count: int) -> str:
    return trn("{count} file", "{count} files", count) if count else tr("matches no file")


class PatternSuggester(Suggester):
    """Completes the last of the patterns in an input."""

    def __init__(self) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self.files: Sequence[str] = ()

    def options(self, value: str) -> tuple[str, list[str]]:
        """Return the pattern that is being typed, and its completions."""
        last = value.rpartition(",")[2].lstrip()
        return last, completions(self.files, last)

    async def get_suggestion(self, value: str) -> str | None:
        last, found = self.options(value)
        return value + found[0][len(last) :] if last and found else None


class PatternMenu(_CompletingMenu):
    def __init__(self, workbench: Workbench, chosen: Callable[[str], object]) -> None:
        title, prompt = tr("Which files?"), tr("A file, a folder or a glob")
        super().__init__(workbench, title, prompt=prompt, look_up=self._choices_for)
        self._chosen = chosen
        self._files: Sequence[str] = ()

    def action_complete(self) -> None:
        if self._files or (self.rows.current and self.rows.cursor):
            self._complete(self._files)
        else:  # The key came before the checkout was listed.
            self.workbench.fetch(self.workbench.engine.triggers.files, self._complete)

    def _complete(self, files: Sequence[str]) -> None:
        if self.app.screen is not self:
            return
        box = self.query_one(Input)
        picked = (
            [self.rows.current.label]
            if self.rows.current and self.rows.cursor
            else completions(files, box.value)
        )
        if picked:
            box.value = picked[0]
            box.action_end()

    def _choices_for(self, typed: str) -> list[Choice]:
        engine = self.workbench.engine
        self._files = self._files or engine.triggers.files()
        return [
            Choice(pattern, partial(self._chosen, pattern), files_matched(count_files(engine, pattern)))
            for pattern in filter(None, (typed, *completions(self._files, typed)))
        ]
