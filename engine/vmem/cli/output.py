"""Everything that the CLI prints passes through here, so that no stored text reaches the terminal raw."""

import logging
import sys
import time
from contextlib import closing
from typing import TYPE_CHECKING

from vmem.errors import InvalidInputError
from vmem.model.progress import Progress
from vmem.text.display import visible

if TYPE_CHECKING:
    from rich import progress as bars


_LONG_SECONDS = 1.5


def say(*lines: str) -> None:
    for line in lines:
        print(visible(line))


def warn(message: str) -> None:
    print(f"vmem: {visible(message)}", file=sys.stderr)


def confirm(question: str, *, already_agreed: bool) -> None:
    """Return only if the person agrees to something that cannot be undone."""
    if already_agreed:
        return
    if not sys.stdin.isatty() or (answer := answer_to(f"{question} [y/N]")) is None:
        raise InvalidInputError(f"{question}\nNothing was changed. Add --yes to go ahead without a terminal.")
    if answer != "y":
        raise InvalidInputError("Nothing was changed.")


def agrees(question: str) -> bool:
    return answer_to(f"{question} [y/N]") == "y"


def answer_to(question: str) -> str | None:
    """Return what is typed, with any yes as `y`, or None at the end of input."""
    sys.stdout.flush()
    print(f"{visible(question)} ", end="", file=sys.stderr, flush=True)
    if not (line := sys.stdin.readline()):  # On Windows, NUL passes for a terminal.
        print(file=sys.stderr)
        return None
    return "y" if (typed := line.strip().lower()) in ("yes", "是") else typed


class StderrLog(logging.Handler):
    """Shows each of the engine's warnings once."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._shown: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if not record.exc_info and (message := record.getMessage()) not in self._shown:
            self._shown.add(message)
            warn(message)


class _ProgressDisplay:
    """A bar on a terminal, and elsewhere one line for each stage that turns out to be long."""

    def __init__(self) -> None:
        self._label = ""
        self._announce_at = float("inf")
        self._bar: bars.Progress | None = None

    def __call__(self, progress: Progress) -> None:
        if progress.label != self._label:
            self.close()
            self._label = progress.label
            if sys.stderr.isatty():
                self._bar = _start_bar(progress)
            else:
                self._announce_at = time.monotonic() + (0 if progress.unit == "bytes" else _LONG_SECONDS)
        if time.monotonic() >= self._announce_at:
            self._announce_at = float("inf")
            warn(f"{progress.label}…")
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=progress.done, total=progress.total)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None


def showing_progress() -> closing[_ProgressDisplay]:
    return closing(_ProgressDisplay())


def _start_bar(progress: Progress) -> "bars.Progress":
    from rich import progress as bars
    from rich.console import Console

    label = bars.TextColumn("{task.description}", markup=False)
    columns: list[bars.ProgressColumn] = [label, bars.BarColumn()]
    if progress.unit == "bytes":
        columns += [bars.DownloadColumn(), bars.TimeRemainingColumn()]
    elif progress.total:
        columns += [bars.MofNCompleteColumn(), bars.TimeRemainingColumn()]
    bar = bars.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task(visible(progress.label), total=progress.total)
    bar.start()
    return bar
