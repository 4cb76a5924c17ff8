"""Reads Markdown files and repositories, telling rule files from the rest."""

from collections.abc import Sequence
from pathlib import Path, PurePath

from msgspec.structs import replace

from vmem.errors import InvalidInputError
from vmem.files import markdown_files
from vmem.model.bundle import Notes, RuleFile, RuleFiles
from vmem.scopes.places import Place, identify
from vmem.sync.formats.markdown_reader import INDEX, is_index
from vmem.sync.importers import basic_memory, claude_code, markdown
from vmem.sync.importers.rows import Found, from_files, gathered
from vmem.sync.importers.rule_files import find_rule_files, is_rule_file, read_rule_file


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
    return Notes(markdown.TOOL, (), tuple(failures), [rules])


def read_markdown(path: Path, own: Place, failures: Sequence[str]) -> Notes:
    """Read one file, or a folder's Markdown and rule files."""
    is_folder = path.is_dir()
    top = path.resolve() if is_folder else path.parent.resolve()
    place = identify(str(top))
    if is_folder and place.is_repository and place.anchor == own.anchor and top == place.root:
        # Its README and its docs are no rules. Any that it had have been deleted.
        return Notes(markdown.TOOL, (), (), [RuleFiles(str(top), (), cited=True, complete=True)])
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
            names.append(name)
        else:
            plain[file] = name if cited else ""

    def read(file: Path) -> Found:
        return markdown.read(file, file.relative_to(top) if is_folder else PurePath(), plain[file])

    # A fault in a file that was named by itself stops the import.
    if is_folder:
        files, failed = _read_all(root, names)
        notes = gathered(markdown.TOOL, [*from_files(plain, read), *failed, *failures])
    else:
        files = [read_rule_file(root, name) for name in names]
        notes = gathered(markdown.TOOL, (item for file in plain for item in read(file)))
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
