"""The hosts that write a session as one JSON object a line. Each has a module with this shape."""

from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

from vmem.learning.transcripts import claude_code, codex, copilot, gemini, pi, qwen
from vmem.learning.transcripts.collector import Collector
from vmem.learning.transcripts.records import Opening, Row


class Format(Protocol):
    HOST: str

    def paths(self) -> Iterable[Path]:
        """Return the host's transcripts on this machine."""

    def opening(self, rows: Iterable[Row]) -> Opening | None:
        """Say which session a file's first rows begin, or return None if another host wrote them."""

    def read(self, rows: Iterable[Row], collector: Collector) -> None:
        """Hand the collector what was said. The rows may be only the file's first and its latest."""


# Claude Code's goes last, since it accepts the most.
FORMATS: tuple[Format, ...] = (codex, pi, gemini, qwen, copilot, claude_code)
