"""Works out which tool a file or folder comes from, and reads its notes."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from vmem.errors import InvalidInputError, Message
from vmem.files import failures_named, is_markdown, markdown_files, opening, read_text
from vmem.model.bundle import Note, Notes, RuleFile, RuleFiles
from vmem.scopes.places import Place, identify
from vmem.sync.formats.databases import is_database, opened
from vmem.sync.formats.markdown_page import INDEX, is_index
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
from vmem.sync.importers.markdown import TOOL, read_file
from vmem.sync.importers.rows import MAX_JSON_BYTES, Found, from_files, gathered
from vmem.sync.importers.rule_files import (
    find_rule_files,
    is_rule_file,
    link_target,
    links_leading_out,
    read_rule_file,
)


def read_project(folder: Path, own: Place) -> Notes | None:
    """Return the rule files of a project's top folder, or None for another folder or one that has none."""
    root = folder.resolve()
    place = identify(str(root))
    is_own = place.anchor == own.anchor
    if (
        not root.is_dir()
        or root != place.root
        or not (is_own or place.is_repository)
        or is_index(root / INDEX)
    ):
        return None
    if not (names := find_rule_files(root)) or claude_code.holds(root) or basic_memory.holds(root):
        return None
    files, failures = _read_all(root, names)
    rules = RuleFiles(str(root), files, cited=True, complete=True, project=None if is_own else str(root))
    return Notes(TOOL, (), (*failures, *links_leading_out(root)), [rules])


def read_markdown(path: Path, own: Place, failures: Sequence[str]) -> Notes:
    """Read one file, or a folder's Markdown and rule files."""
    is_folder = path.is_dir()
    top = path.resolve() if is_folder else path.parent.resolve()
    place = identify(str(top))
    if is_folder and place.is_repository and place.anchor == own.anchor and top == place.root:
        # Its README and its docs are no rules. Any that it had have been deleted.
        rules = RuleFiles(str(top), (), cited=True, complete=True)
        return Notes(TOOL, (), tuple(links_leading_out(top)), [rules])
    found = (
        {*markdown_files(top), *(top / name for name in find_rule_files(top))}
        if is_folder
        else {top / path.name}
    )
    names: list[str] = []
    plain: dict[Path, str] = {}
    root, cited = _root_of(top, place, own)
    for file in sorted(found):
        if is_rule_file(name := file.relative_to(root).as_posix()):
            names.append(target if is_rule_file(target := link_target(root, name)) else name)
        else:
            plain[file] = name if cited else ""

    def read(file: Path) -> Found:
        return read_file(file, file.relative_to(top) if is_folder else PurePath(), plain[file])

    # A fault in a file that was named by itself stops the import.
    if is_folder:
        files, failed = _read_all(root, names)
        notes = gathered(TOOL, [*from_files(plain, read), *failed, *failures])
    else:
        files = [read_rule_file(root, name) for name in names]
        notes = gathered(TOOL, (item for file in plain for item in read(file)))
    return replace(notes, rules=[RuleFiles(str(root), files, cited)] if files else [])


def _root_of(top: Path, place: Place, own: Place) -> tuple[Path, bool]:
    """Return what the names of a folder's files are relative to, and whether that is the current project."""
    if place.is_repository:
        return Path(place.root), place.anchor == own.anchor
    if not own.is_repository and top.is_relative_to(own.root):
        return Path(own.root), True
    # A rule file is known by its tool's folder too, as in .cursor/rules.
    return next((folder.parent for folder in (top, top.parent) if folder.name.startswith(".")), top), False


def _read_all(root: Path, names: Sequence[str]) -> tuple[list[RuleFile], list[str]]:
    files, failures = [], []
    for name in names:
        try:
            files.append(read_rule_file(root, name))
        except InvalidInputError as error:
            failures.append(error.message)
    return files, failures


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
