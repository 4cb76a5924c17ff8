"""oG-Memory's daily logs, `.ogmemory/memory/YYYY-MM-DD.md`."""

import re
from pathlib import Path

from vmem.files import opening, read_lines
from vmem.model.bundle import Note
from vmem.sync.importers.markdown import MAX_MARKDOWN_BYTES
from vmem.sync.importers.rows import Found, from_files, from_iso, source
from vmem.text.secrets import without_private

TOOL = "oG-Memory"
_FOLDER = ".ogmemory"
_PLACES = ("*.md", "memory/*.md", f"{_FOLDER}/memory/*.md", f"*/{_FOLDER}/memory/*.md")
_SIGNATURE = re.compile(rb"# \d{4}-\d\d-\d\d\s+(?:## Session |### \d\d:\d\d\s+<!-- session:)")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
# Bullets are cut off at 200 characters, often inside a code fence, so fences say nothing about structure.
_HEADING = re.compile(r"(?m)^(?:## Session \d\d:\d\d|### (\d\d:\d\d))[ \t]*$")
_ORIGIN = re.compile(r"\s*<!-- session:(\S*)[^\n]*")


def holds(path: Path) -> bool:
    return bool(_logs(path))


def read(path: Path) -> Found:
    return from_files(_logs(path), _notes)


def _logs(path: Path) -> list[Path]:
    files = [file for place in _PLACES for file in sorted(path.glob(place))] if path.is_dir() else [path]
    folders = {file.parent for file in files if _SIGNATURE.match(opening(file))}
    return [file for file in files if file.parent in folders]


def _notes(path: Path) -> Found:
    log, notices = without_private("\n".join(read_lines(path, MAX_MARKDOWN_BYTES)), str(path))
    yield from notices
    preamble, *parts = _HEADING.split(log)
    if not (day := _DAY.search(preamble[:100]) or _DAY.search(path.stem)):
        yield "it is not a daily log"
        return
    holder = path.absolute().parent.parent
    project = holder.parent.name if holder.name == _FOLDER else None
    for time, block in zip(parts[::2], parts[1::2], strict=True):
        origin = _ORIGIN.match(block)
        if text := block[origin.end() if origin else 0 :].strip():
            yield Note(
                text,
                source(TOOL, day[0], time, origin[1] if origin else "", text),
                project=project,
                folder=project and str(holder.parent),
                created_at=from_iso(f"{day[0]} {time or '00:00'}", zone=None),
                kind="summary",
            )
