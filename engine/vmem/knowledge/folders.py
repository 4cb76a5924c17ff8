"""The documents in a folder, as git would see it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pathspec import GitIgnoreSpec

from vmem.errors import InvalidInputError, Message
from vmem.files import MEGABYTE, read_lines
from vmem.knowledge.reader import is_document

_Rules = Sequence[tuple[Path, GitIgnoreSpec]]
_BAD_LINK = "{path} is a link that loops, or leads to a folder, nowhere or outside."
_OTHER_KIND = "{path} is not Markdown, text, reStructuredText, HTML or PDF."
Found = Iterator[tuple[Path, str]]
"""Each path, with the reason for skipping it if there is one."""


def walk(root: Path) -> Found:
    if not root.is_dir():
        return iter([(root, "")])
    repository = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)
    above = [folder for folder in reversed(root.parents) if folder.is_relative_to(repository)]
    rules = [rule for folder in above for rule in _rules_in(folder)]
    # A folder that was named is wanted, even if git ignores it.
    return _walk(root, root, [] if _is_ignored(root, True, rules) else rules)


def _walk(root: Path, folder: Path, rules: _Rules) -> Found:
    rules = [*rules, *_rules_in(folder)]
    try:
        paths = [(path, path.is_symlink()) for path in sorted(folder.iterdir())]
    except OSError as error:
        yield folder, Message("{path} cannot be read: {reason}.", path=str(folder), reason=error.strerror)
        return
    for path, is_link in paths:
        is_folder = not is_link and path.is_dir()
        if path.name.startswith(".") or path.name == "node_modules" or _is_ignored(path, is_folder, rules):
            continue
        if is_folder:
            yield from _walk(root, path, rules)
        elif is_link and not (path.is_file() and path.resolve().is_relative_to(root)):
            # A cloned repository's link could lead to any private file.
            yield path, Message(_BAD_LINK, path=str(path))
        else:
            yield path, "" if is_document(path) else Message(_OTHER_KIND, path=str(path))


def _rules_in(folder: Path) -> _Rules:
    try:
        return [(folder, GitIgnoreSpec.from_lines(read_lines(folder / ".gitignore", MEGABYTE)))]
    except InvalidInputError:
        return []
    except ValueError as error:
        raise InvalidInputError(
            "{path} has a pattern that cannot be read: {reason}", path=folder / ".gitignore", reason=error
        ) from None


def _is_ignored(path: Path, is_folder: bool, rules: _Rules) -> bool:
    for folder, spec in reversed(rules):
        if (
            verdict := spec.check_file(path.relative_to(folder).as_posix() + "/" * is_folder).include
        ) is not None:
            return verdict
    return False
