"""Works out which tool a file or folder comes from, and reads its notes."""

import os
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct

from vmem.errors import InvalidInputError, Message
from vmem.files import failures_named, is_markdown, markdown_files, opening, read_text
from vmem.model.bundle import Note, Notes
from vmem.scopes.places import Place
from vmem.sync.formats.databases import is_database, opened
from vmem.sync.formats.records import UNREADABLE
from vmem.sync.importers import (
    basic_memory,
    claude_code,
    claude_mem,
    engram,
    local_memory,
    mcp_memory,
    mem0,
    ogmemory,
    opencode_mem,
)
from vmem.sync.importers.folders import read_markdown
from vmem.sync.importers.rows import MAX_JSON_BYTES, gathered
from vmem.sync.importers.rule_files import find_rule_files, is_rule_file

_STORES = (local_memory, claude_mem, opencode_mem, engram)
_EXPORTS = (opencode_mem, engram, claude_mem, mem0)
_MARKDOWN_TOOLS = (ogmemory, claude_code, basic_memory)
_DATA_SUFFIXES = (".db", ".sqlite", ".sqlite3", ".json", ".jsonl")
_UNDERSTOOD = Message(
    "vmem's own exports (.memdb, JSON, Markdown), local-memory, oG-Memory, claude-mem, opencode-mem, engram, "
    "the MCP memory server, mem0, basic-memory, Claude Code's memory, rule files, and any Markdown"
)


class _Read(Struct, frozen=True):
    tool: str
    path: Path
    found: list[Note | str]


def read_notes(path: Path, own: Place) -> Notes:
    with failures_named(path, "read"):
        if not path.exists():
            raise InvalidInputError("{path} does not exist.", path=path)
        path = Path(os.path.normpath(path.absolute())) if path.name in ("", "..") else path
        notes = _from_folder(path, own) if path.is_dir() else _from_file(path, own)
    if notes is None:
        raise InvalidInputError(
            "{path} holds nothing that vmem can import. It understands {understood}.",
            path=path,
            understood=_UNDERSTOOD,
        )
    return notes


def _from_file(path: Path, own: Place) -> Notes | None:
    if path.is_file() and not os.access(path, os.R_OK):
        raise InvalidInputError("{path} cannot be read: Permission denied.", path=path)
    if is_database(path):
        with opened(path) as database:
            lists_shards = opencode_mem.is_list_of_shards(database)
        if lists_shards:
            return _from_data_files(opencode_mem.shards_in(path.parent), [])
    if is_database(path) or not (is_markdown(path) or is_rule_file(path.name)):
        if read := _data_file(path):
            return gathered(read.tool, read.found)
        if is_database(path) or path.suffix.lower() not in ("", ".txt") or _looks_like_json(path):
            return None
    notes = _from_markdown(path, own, [])
    return notes if notes.notes or notes.skipped or notes.rules else None


def _from_folder(folder: Path, own: Place) -> Notes | None:
    files = [file for file in sorted(folder.iterdir()) if file.suffix.lower() in _DATA_SUFFIXES]
    failures: list[str] = []
    if notes := _from_data_files([*files, *opencode_mem.shards_in(folder)], failures):
        return notes
    is_own = own.is_repository and folder.resolve() == own.root
    if ogmemory.holds(folder) or any(markdown_files(folder)) or find_rule_files(folder) or is_own:
        return _from_markdown(folder, own, failures)
    if failures:
        raise InvalidInputError(failures[0])
    return None


def _from_markdown(path: Path, own: Place, failures: list[str]) -> Notes:
    if tool := next((tool for tool in _MARKDOWN_TOOLS if tool.holds(path)), None):
        return gathered(tool.TOOL, [*tool.read(path), *failures])
    return read_markdown(path, own, failures)


def _from_data_files(files: Iterable[Path], failures: list[str]) -> Notes | None:
    reads = []
    for file in files:
        try:
            if read := _data_file(file):
                reads.append(read)
        except InvalidInputError as error:
            failures.append(str(error))
    if not reads:
        return None
    if len({read.tool for read in reads}) > 1:
        listed = ", ".join(f"{read.path} ({read.tool})" for read in reads)
        raise InvalidInputError(
            "That folder holds the data of several tools. Name one file: {listed}.", listed=listed
        )
    # An export beside its store is older, and would bring deleted rows back.
    reads = [read for read in reads if is_database(read.path)] or reads
    found = (
        f"{read.path}: {item}" if isinstance(item, str) else item for read in reads for item in read.found
    )
    return gathered(reads[0].tool, [*found, *failures])


def _data_file(path: Path) -> _Read | None:
    if is_database(path):
        with opened(path) as database:
            store = next((tool for tool in _STORES if tool.is_store(database)), None)
            return _Read(store.TOOL, path, list(store.read_store(database))) if store else None
    if mcp_memory.is_graph(path):
        return _Read(mcp_memory.TOOL, path, list(mcp_memory.read_graph(path)))
    if not _looks_like_json(path) or path.suffix.lower() == ".jsonl":
        return None
    try:
        document = msgspec.json.decode(read_text(path, MAX_JSON_BYTES))
    except UNREADABLE as error:
        raise InvalidInputError(
            "{path} is cut short, or is not valid JSON ({reason}).", path=path, reason=error
        ) from None
    export = next((tool for tool in _EXPORTS if tool.is_export(document)), None)
    try:
        return _Read(export.TOOL, path, list(export.read_export(document))) if export else None
    except UNREADABLE as error:
        raise InvalidInputError("{path} cannot be imported: {reason}.", path=path, reason=error) from None


def _looks_like_json(path: Path) -> bool:
    return path.suffix.lower() == ".json" or opening(path).startswith((b"{", b"["))
