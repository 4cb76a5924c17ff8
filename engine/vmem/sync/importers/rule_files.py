"""Finds and reads the files in which a repository keeps its rules for coding agents."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from vmem.errors import InvalidInputError, Message
from vmem.files import is_markdown, read_text
from vmem.model.bundle import ON_REQUEST, SHARED_FILE, Note, RuleFile
from vmem.model.memory import Kind
from vmem.scopes.git import git
from vmem.sync.formats import shared_file
from vmem.sync.importers.markdown import MAX_MARKDOWN_BYTES, document_from, notes_in, topic_of
from vmem.sync.importers.rows import tidy
from vmem.text.cleaning import tidied
from vmem.text.front_matter import FrontMatter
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
_ALWAYS = frozenset({"true", "always_on", "always"})
_ON_REQUEST = frozenset({"manual", "model_decision", "auto"})
_EVERY_FILE = frozenset({"*", "**", "**/*"})


def is_rule_file(name: str) -> bool:
    """Check a path that is relative to the repository."""
    return name == SHARED_FILE or bool(_RULE_FILE.fullmatch(name))


def find_rule_files(root: Path, *, quickly: bool = False) -> list[str]:
    """Return the rule files under a folder, each once. In git, ignored folders are passed over.

    With `quickly`, only the top of a folder outside git is searched.
    """
    by_target: dict[str, str] = {}
    for name in _candidates(root, quickly):
        if is_rule_file(name) and (target := content_of(root, name)) and (root / name).is_file():
            by_target.setdefault(target, name)
    return list(by_target.values())


def content_of(root: Path, name: str) -> str:
    """Return the name of the file that holds a rule file's text: its own, or the one that it is a link to.

    It is "" for a link to another rule file, which is read under its own name, and for one that leaves the
    repository or its Markdown, since a clone's link could lead to any private file.
    """
    target = link_target(root, name)
    is_prose = is_markdown(Path(target)) and not is_rule_file(target)
    return target if target == name or is_prose else ""


def link_target(root: Path, name: str) -> str:
    """Return the name that a path has once its links are followed, or "" if they lead out of the folder."""
    real, top = Path(os.path.realpath(root / name)), root.resolve()
    return real.relative_to(top).as_posix() if real.is_relative_to(top) else ""


def links_leading_out(root: Path) -> list[str]:
    """Return a remark for each rule file or folder that is passed over because it is elsewhere."""
    template = "{file} is a link that leads out of the repository. To import it, name its target."
    return [
        Message(template, file=name)
        for name in _candidates(root, False)
        if any(is_rule_file(name + rest) for rest in ("", "/a.instructions.md", "/rules/a.md"))
        and not link_target(root, name)
    ]


def read_rule_file(root: Path, name: str) -> RuleFile:
    return rule_file_from(name, read_text(root / name, MAX_MARKDOWN_BYTES))


def rule_file_from(name: str, text: str) -> RuleFile:
    """Read a rule file's text. Merge markers or broken front matter are an error that names the line."""
    text = re.sub(r"\r\n?", "\n", text)
    if re.fullmatch(r"[\w./-]+\.mdc?", text):  # git writes a link so where it cannot make one, as on Windows.
        return RuleFile(name, ())
    is_shared = name == SHARED_FILE and shared_file.has_header(text)
    quoted = _quoted_merge_markers(name, text, is_shared)
    if is_shared:
        notes, skipped = shared_file.read(text)
        return RuleFile(name, notes, skipped)
    document = document_from("\n".join(map(tidied, text.split("\n"))), name)
    match = _RULE_FILE.fullmatch(name)
    folder = match["folder"] if match else ""
    if match and match["loose"]:
        folder = folder.rpartition(".cursor/")[0]
    own_name = match and (match["rule"] or match["cline"] or match["copilot"] or match["loose"])
    found = notes_in(
        document, PurePosixPath(name).name, topic_of(PurePosixPath(folder, own_name or "index")), name
    )
    notes = [
        tidy(_triggered(note, name, document.front, folder))
        for note in found
        if not _MERGE_MARKER.search(note.text)
    ]
    return RuleFile(name, notes, (*document.notices, *quoted))


def _triggered(note: Note, name: str, front: FrontMatter, folder: str) -> Note:
    """Give a note the moment at which its file's own tool would load it."""
    globs = [glob for key in ("globs", "applyTo", "paths", "fileMatchPattern") for glob in front.items(key)]
    modes = {(front.value(key) or "").lower() for key in ("alwaysApply", "trigger", "inclusion")}
    always = bool(modes & _ALWAYS or (globs and _EVERY_FILE.issuperset(globs)))
    files = [] if always else [_under(folder, glob) for glob in globs]
    if folder and all(glob.startswith("!") for glob in files):
        files.insert(0, f"{folder}**")
    description = front.value("description")
    note = replace(note, cues=(description[:500],) if description else ())
    # Cursor and Copilot load a rule that names no files only when someone asks for it.
    needs_globs = (
        "false" in modes or name.endswith(".instructions.md") or (front.fields and name.endswith(".mdc"))
    )
    if modes & _ON_REQUEST or (needs_globs and not (always or globs)):
        return replace(note, tags=(*note.tags, ON_REQUEST))
    kind: Kind | None = "preference" if always and not files else None
    return replace(note, files=tuple(files), kind=kind, triggers_by="file" if files else "")


def _under(folder: str, glob: str) -> str:
    """Return a glob of a rule file in this folder as one from the repository's root."""
    excluding = "!" * glob.startswith("!")
    pattern = glob.removeprefix("!").removeprefix("./").lstrip("/")
    # As in .gitignore, a lone name fits at any depth. At the root, vmem's own `*.sql` does so already.
    if "/" not in glob.rstrip("/") and f"{pattern.rstrip('/')}/" != folder and (folder or "*" not in pattern):
        pattern = f"**/{pattern}"
    return excluding + folder + pattern.removeprefix(folder)


def _quoted_merge_markers(name: str, text: str, is_shared: bool) -> list[str]:
    """Refuse a file with merge markers. Those in a code block may be an example, and get a remark."""
    lines = text.split("\n")
    marked = [place for place, line in enumerate(lines) if _MERGE_MARKER.match(line)]
    if outside := set(marked) - (code_lines(lines) if marked and not is_shared else set()):
        template = "{file}, line {line}: a merge conflict is not resolved. Resolve it, and try again."
        raise InvalidInputError(template, file=name, line=min(outside) + 1)
    template = "{file}, line {line}: this code block holds a merge conflict."
    return [Message(template, file=name, line=place + 1) for place in marked[:1]]


def _candidates(root: Path, quickly: bool) -> list[str]:
    listed = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    # People keep their own rules at the top, ignored by git.
    names = {*listed.split("\0"), *_walk(root, top_only=quickly or bool(listed))}
    for name in [name for name in names if any(map(_TOOL_FOLDER.fullmatch, name.split("/")))]:
        if (root / name).is_symlink() and link_target(root, name):
            names |= {f"{name}/{inner}" for inner in _walk(root / name, top_only=False)}
    return sorted(
        name
        for name in names
        if _OTHERS_CODE.isdisjoint(name.split("/")) and not (name.endswith(".mdc") and ".cursor/" not in name)
    )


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
        yield from ((place / name).as_posix() for name in (*names, *folders))
