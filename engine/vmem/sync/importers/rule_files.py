"""Finds and reads the files in which a repository keeps its rules for coding agents."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from vmem.errors import InvalidInputError, Message
from vmem.files import read_text
from vmem.model.bundle import SHARED_FILE, Note, RuleFile
from vmem.scopes.git import git
from vmem.sync.formats import shared_file
from vmem.sync.importers.markdown import MAX_MARKDOWN_BYTES, MarkdownFile, document_from, notes_in, topic_of
from vmem.sync.importers.rows import tidy
from vmem.text.cleaning import tidied
from vmem.text.markdown import code_lines

_RULE_FILE = re.compile(
    r"(?P<folder>(?:[^/]+/)*?)(?:"
    r"(?:\.(?:claude|codex|gemini|qwen)/)?(?:AGENTS|CLAUDE|GEMINI|QWEN)(?:\.local|\.override)?\.md"
    r"|\.(?:cursor|windsurf|cline)rules|\.github/copilot-instructions\.md"
    r"|\.(?:(?:cursor|windsurf|claude|qwen|continue|roo|trae)/rules|kiro/steering)/(?P<rule>.+)\.mdc?"
    r"|\.clinerules/(?P<cline>.+)\.(?:md|txt)"
    r"|\.github/instructions/(?P<copilot>.+)\.instructions\.md|(?P<loose>[^/]+)\.mdc)"
)
_TOOL_FOLDER = re.compile(
    r"\.(?:claude|clinerules|codex|continue|cursor|gemini|github|kiro|qwen|roo|trae|windsurf)"
)
_OTHERS_CODE = frozenset({"node_modules", "site-packages", "third_party", "vendor", "worktrees"})
_MERGE_MARKER = re.compile(r"(?m)^(?:<{7}|>{7})(?: |$)")
_EVERY_FILE = frozenset({"*", "**", "**/*"})


def is_rule_file(name: str) -> bool:
    """Check a path that is relative to the repository."""
    return name == SHARED_FILE or bool(_RULE_FILE.fullmatch(name))


def find_rule_files(root: Path, *, quickly: bool = False) -> list[str]:
    """Return the rule files under a folder. Links are passed over, and in git so are ignored folders.

    With `quickly`, only the top of a folder outside git is searched.
    """
    listed = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    # People keep their own rules at the top, ignored by git.
    names = {*listed.split("\0"), *_walk(root, top_only=quickly or bool(listed))}
    return sorted(
        name
        for name in filter(is_rule_file, names)
        if _OTHERS_CODE.isdisjoint(name.split("/"))
        and not (name.endswith(".mdc") and ".cursor/" not in name)
        and (path := root / name).is_file()
        and path.resolve() == root.resolve() / name
    )


def read_rule_file(root: Path, name: str) -> RuleFile:
    return rule_file_from(name, read_text(root / name, MAX_MARKDOWN_BYTES))


def rule_file_from(name: str, text: str) -> RuleFile:
    """Read a rule file's text. Merge markers or broken front matter are an error that names the line."""
    text = re.sub(r"\r\n?", "\n", text)
    is_shared = name == SHARED_FILE and shared_file.has_header(text)
    quoted = _quoted_merge_markers(name, text, is_shared)
    if is_shared:
        notes, skipped = shared_file.read(text)
        return RuleFile(name, notes, skipped)
    document = document_from("\n".join(map(tidied, text.split("\n"))), name)
    match = _RULE_FILE.fullmatch(name)
    folder = match["folder"] if match and not match["loose"] else ""
    own_name = match and (match["rule"] or match["cline"] or match["copilot"] or match["loose"])
    found = notes_in(
        document, PurePosixPath(name).name, topic_of(PurePosixPath(folder, own_name or "index")), name
    )
    notes = [
        tidy(_triggered(note, document, folder)) for note in found if not _MERGE_MARKER.search(note.text)
    ]
    return RuleFile(name, notes, (*document.notices, *quoted))


def _triggered(note: Note, document: MarkdownFile, folder: str) -> Note:
    front = document.front
    globs = [glob for name in ("globs", "applyTo", "paths", "fileMatchPattern") for glob in front.items(name)]
    marked = (front.value("alwaysApply") or "").lower() == "true" or front.value("trigger") == "always_on"
    always = marked or bool(globs and _EVERY_FILE.issuperset(globs))
    files = [] if always else [_under(folder, glob) for glob in globs]
    if folder and all(glob.startswith("!") for glob in files):
        files.insert(0, f"{folder}**")
    description = front.value("description")
    return replace(
        note,
        files=tuple(files),
        kind="preference" if always and not files else None,
        triggers_by="file" if files else "",
        cues=(description[:500],) if description else (),
    )


def _under(folder: str, glob: str) -> str:
    """Return a glob of a rule file in this folder as one from the repository's root."""
    excluding = "!" * glob.startswith("!")
    pattern = glob.removeprefix("!").removeprefix("./").lstrip("/")
    if pattern.startswith(folder):
        return excluding + pattern
    return f"{excluding}{folder}{'' if '/' in pattern else '**/'}{pattern}"


def _quoted_merge_markers(name: str, text: str, is_shared: bool) -> list[str]:
    """Refuse a file with merge markers. Those in a code block may be an example, and get a remark."""
    lines = text.split("\n")
    marked = [place for place, line in enumerate(lines) if _MERGE_MARKER.match(line)]
    if outside := set(marked) - (code_lines(lines) if marked and not is_shared else set()):
        template = "{file}, line {line}: a merge conflict is not resolved. Resolve it, and try again."
        raise InvalidInputError(template, file=name, line=min(outside) + 1)
    template = "{file}, line {line}: this code block holds a merge conflict."
    return [Message(template, file=name, line=place + 1) for place in marked[:1]]


def _walk(root: Path, *, top_only: bool) -> Iterator[str]:
    for parent, folders, names in os.walk(root):
        place = Path(parent).relative_to(root)
        enters_all = not top_only or bool(place.parts)
        folders[:] = [
            name
            for name in folders
            if _TOOL_FOLDER.fullmatch(name)
            or (enters_all and not name.startswith(".") and name not in _OTHERS_CODE)
        ]
        yield from ((place / name).as_posix() for name in names)
