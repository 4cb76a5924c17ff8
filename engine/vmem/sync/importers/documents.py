"""A Markdown file as its front matter and its body."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from vmem.files import MEGABYTE, read_prose
from vmem.sync.importers.rows import comma_list

MAX_MARKDOWN_BYTES = 16 * MEGABYTE
_MAX_FRONT_MATTER_LENGTH = 20_000
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_PLAIN_ENTRY = re.compile(r"(?m)^[ \t]*([A-Za-z_][\w-]*):[ \t]+(\S.*)$")


@dataclass(frozen=True, slots=True)
class Document:
    front: dict[str, Any]
    body: str

    def value(self, name: str) -> str | None:
        nested = self.front.get("metadata")
        found = self.front.get(name) or (nested.get(name) if isinstance(nested, dict) else None)
        return found if isinstance(found, str) else None

    @property
    def tags(self) -> tuple[str, ...]:
        tags = self.front.get("tags")
        if isinstance(tags, list):
            return tuple(tag for tag in tags if isinstance(tag, str))
        return comma_list(self.value("tags"))


def read_document(path: Path) -> Document:
    text = read_prose(path, MAX_MARKDOWN_BYTES).lstrip("\n")
    if match := _FRONT_MATTER.match(text[:_MAX_FRONT_MATTER_LENGTH]):
        written = match[1] or ""
        if (front := _entries(written)) or not written.strip():
            return Document(front, text[match.end() :])
    return Document({}, text)


def _entries(written: str) -> dict[str, Any]:
    try:
        front = yaml.load(written, yaml.BaseLoader)  # It builds only strings, lists and mappings.
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError):
        # Agents write `description: Fix: the port`, which is not YAML.
        plain = _PLAIN_ENTRY.findall(written) if _PLAIN_ENTRY.match(written) else []
        return {name: value.strip() for name, value in plain}
    return front if isinstance(front, dict) else {}
