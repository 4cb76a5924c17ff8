"""Completes file patterns from the checkout, and says how many files each one matches."""

from collections.abc import Sequence

from textual.suggester import Suggester

from vmem.engine import Engine
from vmem_tui.language import tr, trn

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
