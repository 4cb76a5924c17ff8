"""Works out which tool a file or folder comes from, and reads its notes."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath

from msgspec.structs import replace

from vmem.errors import InvalidInputError, Message
from vmem.files import failures_named, is_markdown, markdown_files
from vmem.model.bundle import Notes, RepositoryRules, RuleFile
from vmem.scopes.places import Place, identify
from vmem.sync.formats.databases import is_database
from vmem.sync.formats.markdown import INDEX, is_index
from vmem.sync.importers import basic_memory, claude_code, ogmemory
from vmem.sync.importers.data_files import lists_shards, looks_like_json, read_data_file, shards_in
from vmem.sync.importers.markdown import TOOL, read_file
from vmem.sync.importers.rows import Found, from_files, gathered
from vmem.sync.importers.rule_files import (
    find_rule_files,
    is_rule_file,
    link_target,
    links_leading_out,
    read_rule_file,
)

_MARKDOWN_TOOLS = (ogmemory, claude_code, basic_memory)
_DATA_SUFFIXES = (".db", ".sqlite", ".sqlite3", ".json", ".jsonl")
_UNDERSTOOD = Message(
    "vmem's own exports (.memdb, JSON, Markdown), local-memory, oG-Memory, claude-mem, opencode-mem, engram, "
    "the MCP memory server, mem0, basic-memory, Claude Code's memory, rule files, and any Markdown"
)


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
    if is_database(path) and lists_shards(path):
        return _from_data_files(shards_in(path.parent), [])
    if is_database(path) or not (is_markdown(path) or is_rule_file(path.name)):
        if read := read_data_file(path):
            return gathered(*read)
        if is_database(path) or path.suffix.lower() not in ("", ".txt") or looks_like_json(path):
            return None
    notes = _from_markdown(path, own, [])
    return notes if notes.notes or notes.skipped or notes.rules else None


def _from_folder(folder: Path, own: Place) -> Notes | None:
    files = [file for file in sorted(folder.iterdir()) if file.suffix.lower() in _DATA_SUFFIXES]
    failures: list[str] = []
    if notes := _from_data_files([*files, *shards_in(folder)], failures):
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
    return _read_markdown(path, own, failures)


def _from_data_files(files: Iterable[Path], failures: list[str]) -> Notes | None:
    tools, found = {}, {}
    for file in files:
        try:
            if read := read_data_file(file):
                tools[file], found[file] = read
        except InvalidInputError as error:
            failures.append(str(error))
    if not tools:
        return None
    if len(set(tools.values())) > 1:
        template = "That folder holds the data of several tools. Name one file: {listed}."
        raise InvalidInputError(template, listed=", ".join(f"{file} ({tools[file]})" for file in tools))
    # An export beside its store is older, and would bring deleted rows back.
    chosen = list(filter(is_database, tools)) or list(tools)
    items = (f"{file}: {item}" if isinstance(item, str) else item for file in chosen for item in found[file])
    return gathered(tools[chosen[0]], [*items, *failures])


def read_project(folder: Path, own: Place) -> Notes | None:
    """Return the rule files of a project's top folder, or None for another folder or one that has none."""
    root = folder.resolve()
    place = identify(str(root))
    is_own = place.anchor == own.anchor
    is_top = root.is_dir() and root == place.root and (is_own or place.is_repository)
    if not is_top or is_index(root / INDEX):
        return None
    if not (names := find_rule_files(root)) or claude_code.holds(root) or basic_memory.holds(root):
        return None
    files, failures = _read_all(root, names)
    rules = RepositoryRules(
        str(root), files, cited=True, complete=True, project=None if is_own else str(root)
    )
    return Notes(TOOL, (), (*failures, *links_leading_out(root)), [rules])


def _read_markdown(path: Path, own: Place, failures: Sequence[str]) -> Notes:
    """Read one file, or a folder's Markdown and rule files."""
    is_folder = path.is_dir()
    top = path.resolve() if is_folder else path.parent.resolve()
    place = identify(str(top))
    if is_folder and place.is_repository and place.anchor == own.anchor and top == place.root:
        # Its README and its docs are no rules. Any that it had have been deleted.
        rules = RepositoryRules(str(top), (), cited=True, complete=True)
        return Notes(TOOL, (), tuple(links_leading_out(top)), [rules])
    found = {top / path.name}
    if is_folder:
        found = {*markdown_files(top), *(top / name for name in find_rule_files(top))}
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
    return replace(notes, rules=[RepositoryRules(str(root), files, cited)] if files else [])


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
