"""A tool call, whichever host made it."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from vmem.text.display import one_line
from vmem.text.secrets import redact, redacted_ends

KEPT_AT_EACH_END = 1000
_FILE_ARGUMENTS = ("filePath", "file_path", "notebook_path")
_MAIN_ARGUMENTS = ("command", *_FILE_ARGUMENTS, "url", "query", "pattern", "path", "description")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.MULTILINE)
_WEB_TOOL = re.compile(r"fetch|web_?search|codesearch|browser|scrape|crawl")
_DOWNLOAD = re.compile(r"(?:^|[;&|] ?)(?:curl|wget) ")


class ToolCall(Struct, frozen=True):
    name: str
    arguments: Mapping[str, Any]
    output: str
    failed: bool

    def argument(self, *names: str) -> str:
        """Return the first of these arguments that holds text."""
        values = (self.arguments.get(name) for name in names)
        return next((value for value in values if value and isinstance(value, str)), "")

    @property
    def tool(self) -> str:
        return self.name.lower()

    @property
    def label(self) -> str:
        main = one_line(redact(self.argument(*_MAIN_ARGUMENTS)))
        return f"{self.tool}: {main}" if main else self.tool

    @property
    def fetches(self) -> bool:
        return bool(_WEB_TOOL.search(self.tool) or _DOWNLOAD.search(self.argument("command")))

    @property
    def files(self) -> tuple[str, ...]:
        if self.failed:
            return ()
        names = (*_FILE_ARGUMENTS, "path") if self.tool in ("read", "edit", "write") else _FILE_ARGUMENTS
        paths = [self.argument(*names), *_PATCHED_FILE.findall(self.argument("patchText", "patch"))]
        return tuple(dict.fromkeys(path.strip() for path in paths if path))


def clipped(output: str) -> str:
    """Keep the start and the end, which is where a command names its error."""
    return output if len(output) <= 2 * KEPT_AT_EACH_END else redacted_ends(output, KEPT_AT_EACH_END)
