"""Reads any Markdown file as notes that each make sense alone: a bullet, or a section's prose."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path, PurePath

from msgspec import Struct
from msgspec.structs import replace

from vmem.errors import InvalidInputError
from vmem.files import MEGABYTE, opening, read_prose
from vmem.model.bundle import Note
from vmem.sync.importers.rows import Found, comma_list, from_iso, source
from vmem.text.front_matter import FrontMatter, split_front_matter
from vmem.text.markdown import MarkdownBlock, blocks, code_lines, sections
from vmem.text.secrets import redact, unclosed_notice

TOOL = "Markdown"
MAX_MARKDOWN_BYTES = 16 * MEGABYTE
_GENERATED = re.compile(r"(?ms)^ {0,3}<((?:\w{1,30}-)?mem(?:ory)?-context|vmem-\w{1,30})>.*?(?:</\1>|\Z)")
"""The log or the notes that a memory tool, such as claude-mem, writes into a rule file."""
_UNTELLING_NAMES = ("agents", "claude", "copilot-instructions", "gemini", "index", "memory", "qwen", "readme")


class MarkdownFile(Struct, frozen=True):
    front: FrontMatter
    notices: tuple[str, ...]
    """What to tell the person if part of it is left out."""

    @property
    def body(self) -> str:
        return self.front.body

    def value(self, name: str) -> str | None:
        nested = self.front.fields.get("metadata")
        found = self.front.value(name) or (nested.get(name) if isinstance(nested, dict) else None)
        return found if isinstance(found, str) else None

    @property
    def tags(self) -> tuple[str, ...]:
        return comma_list(self.value("tags")) or self.front.items("tags")


def read_document(path: Path) -> MarkdownFile:
    return document_from(read_prose(path, MAX_MARKDOWN_BYTES), str(path))


def opening_document(path: Path) -> MarkdownFile:
    """Read only the start of a file, to tell from its front matter which tool wrote it."""
    with suppress(InvalidInputError):
        start = opening(path).decode(errors="replace").replace("\r", "")
        return MarkdownFile(split_front_matter(start, ""), ())
    return MarkdownFile(FrontMatter({}, ""), ())


def document_from(text: str, name: str) -> MarkdownFile:
    """Redact the whole text first, since a span or a secret may reach across the notes that it gives."""
    text = _GENERATED.sub(lambda block: "\n" * block[0].count("\n"), text)
    notice = unclosed_notice(text, name)
    return MarkdownFile(split_front_matter(redact(text, keep_lines=True), name), (notice,) if notice else ())


_PIECE_LENGTH = 2000
"""Prose is cut at the first paragraph past this many characters."""
_LIST_LENGTH = 600
"""A list that is introduced with a colon stays whole up to this length."""
_LEAD_IN_LENGTH = 200
_BULLET = re.compile(r"\s*[-*+][ \t]{0,4}")
_EMPHASISED = re.compile(r"[^\w\s*]{0,3} ?(\*\*?|__?)(?!\s)[^*\n]{1,80}\1 ?[:：]?")
_PHRASE = re.compile(r"[^\n]{0,60}[^\n.!?。！？]")
_POINTS_DOWN = re.compile(r"(?i)\b(?:the following|these|below)\b|以下|下列|如下")
# Without such a heading, a bullet says the opposite.
NEGATIVE = re.compile(
    r"(?i)\b(?:not|never|avoid|forbidden|prohibited|banned|disallowed|anti-?patterns?|don['’]?ts?)\b"
    r"|禁止|严禁|不要|不得|避免|切勿|请勿|不允许|反模式"
)
_GENERIC_WORDS = re.compile(
    r"(?i)\b(?:agents?|claude|gemini|qwen|copilot|cursor|cline|windsurf|ai|coding|code|md|project|repository"
    r"|development|rules|guidelines|guide|instructions|notes|memory|readme|for|this)\b"
    r"|项目|仓库|开发|规则|规范|指南|说明|\W"
)
_FOLD_LEVEL = 7
_FOLD = re.compile(r"(?i)\s*+(?:</?details\b[^<>]*+>\s*+)*+(?:<summary>([^\n]{1,200}?)</summary>)?")
"""The tags around a part that is folded away. Its summary serves as a heading."""
_BOILERPLATE = re.compile(
    r"(?i)(?:\s*+(?:[-*+]|\d{1,3}\.)?\s*+"
    r"(?:@[\w~./\\-]{1,300}\.\w{1,9}|@[~.]{0,2}/\S{1,300}+|@[A-Z]{2,30}+(?=\s|\Z)"  # An include.
    r"|\[[^\]\n]{1,200}+\]\(#[^)\n]{0,200}+\)"  # A table of contents.
    r"|\[?!\[[^\]\n]{0,200}+\]\([^)\n]{1,500}+\)(?:\]\([^)\n]{1,500}+\))?))++\s*"  # A badge.
    r"|This (?:file|document) (?:provides|contains|gives) (?:guidance|instructions|guidelines|context)"
    r"(?:[^.\n]|\.(?=\S)){0,200}+\.?"
)


class Piece(Struct, frozen=True):
    text: str
    """With its lead-in, and any heading that negates it."""
    title: str
    """The other headings above it that say something."""
    words: str
    """As they stand in the file."""
    headings: tuple[str, ...]
    """All those above it, less the one that titles the whole text."""


def pieces(text: str) -> Iterator[Piece]:
    """Yield each bullet as a piece. Prose stays with its code, tables, steps, and a list that it leads to."""
    lines = list(_with_labels_apart(text.split("\n")))
    found = list(_telling_blocks(lines))
    levels = [block.level for block in found if block.kind == "heading"]
    has_title = levels[:1] == [1] and levels.count(1) == 1
    for section in sections(found, len(lines)):
        names = tuple(heading.content for heading in section.headings if heading.content)
        telling = [_bare(name) for name in names if _GENERIC_WORDS.sub("", name)]
        negations = [name for name in telling if NEGATIVE.search(name)]
        title = " > ".join(name for name in telling if name not in negations)
        for lead_in, words in _grouped(section.blocks, lines):
            if words and not _BOILERPLATE.fullmatch(words):
                whole = with_subject(" > ".join(filter(None, [*negations, _bare(lead_in)])), words)
                yield Piece(whole, title, words, names[1:] if has_title else names)


def with_subject(subject: str, text: str) -> str:
    """Return a text that begins with what it is about."""
    if not subject:
        return text
    return f"{subject}:\n{text}" if re.match(r"```|~~~|[|>]|[-*+] |\d+[.)] ", text) else f"{subject}: {text}"


def _grouped(found: Iterable[MarkdownBlock], lines: list[str]) -> Iterator[tuple[str, str]]:
    """Yield each run of prose, and each bullet with its lead-in."""
    run: list[MarkdownBlock] = []
    length, lead_in = 0, ""
    for block in found:
        introduced = bool(run) and run[-1].content.rstrip("*_ ").endswith((":", "："))
        if block.kind == "bullets" and run:
            short = len(block.content) <= _LIST_LENGTH or len(run[-1].content) > _LEAD_IN_LENGTH
            if _is_label(run[-1]) or (introduced and not short):
                lead_in = run.pop().content
            elif introduced or _points_down(run[-1]):
                run.append(block)
                continue
            else:
                lead_in = _label_above(run)
        elif block.kind != "bullets":
            lead_in = ""
        alone = block.kind in ("break", "bullets")
        is_long = length > _PIECE_LENGTH and not introduced
        if run and (alone or (block.kind == "paragraph" and (is_long or run[-1].kind == "bullets"))):
            yield "", "\n\n".join(each.content for each in run)
            run = []
        if alone:
            yield from ((lead_in, _without_bullet(lines[start:end])) for start, end in block.items)
        else:
            length = len(block.content) + (length if run else 0)
            run.append(block)
    yield "", "\n\n".join(each.content for each in run)


def _is_label(block: MarkdownBlock) -> bool:
    is_phrase = _PHRASE.fullmatch(block.content) and not block.content.rstrip("*_ ").endswith((":", "："))
    return block.kind == "paragraph" and bool(_EMPHASISED.fullmatch(block.content) or is_phrase)


def _points_down(block: MarkdownBlock) -> bool:
    return block.kind == "paragraph" and bool(_POINTS_DOWN.search(block.content[-_LEAD_IN_LENGTH:]))


def _label_above(run: list[MarkdownBlock]) -> str:
    """Return a bold line that only a sentence or two keep from the list."""
    first_lines = (
        block.content.partition("\n")[0] for block in reversed(run[-2:]) if block.kind == "paragraph"
    )
    return next((line for line in first_lines if _EMPHASISED.fullmatch(line)), "")


def _bare(label: str) -> str:
    return " ".join(re.sub(r"\*\*|\A[*_]+|[*_]+(?=[:：]?\Z)", "", label).split()).rstrip(":： ")


def _telling_blocks(lines: list[str]) -> Iterator[MarkdownBlock]:
    """Yield the blocks that say something. All but headings get their lines as their content."""
    for block in blocks(lines):
        written = "\n".join(lines[block.start : block.end]).rstrip()
        if block.kind == "heading" and len(block.content) <= _LEAD_IN_LENGTH:
            yield block
        elif block.kind == "html" and (fold := _FOLD.fullmatch(written)):
            summary = re.sub(r"</?\w+>", "", fold[1] or "").strip()
            yield replace(block, kind="heading", content=summary, level=_FOLD_LEVEL)
        elif block.kind == "bullets" or not (_is_comment(written) or _BOILERPLATE.fullmatch(written)):
            yield replace(block, kind="other" if block.kind == "heading" else block.kind, content=written)


def _with_labels_apart(lines: list[str]) -> Iterator[str]:
    """Put a blank line above each label of a list, which Markdown would join to the bullet before it."""
    code, in_list = code_lines(lines), False
    for place, (line, following) in enumerate(pairwise([*lines, ""])):
        is_bullet = line.startswith(("- ", "* ", "+ "))
        if not (place in code or is_bullet or line.startswith((" ", "\t"))):
            opens_list = not following or following.startswith(("- ", "* ", "+ "))
            if opens_list and (_EMPHASISED.fullmatch(line) or (in_list and line.endswith((":", "：")))):
                yield ""
        in_list = is_bullet or (in_list and bool(line))
        yield line


def _is_comment(written: str) -> bool:
    return written.lstrip().startswith("<!--") and written.find("-->") == len(written) - 3


def _without_bullet(lines: list[str]) -> str:
    first = _BULLET.sub("", lines[0], count=1)
    indent = " " * (len(lines[0]) - len(first))
    return "\n".join([first, *(line.removeprefix(indent) for line in lines[1:])]).strip()


def read_file(path: Path, place: PurePath, cited: str) -> Found:
    """Read one file. `place` is its path in the folder that was named, and `cited` that in the project."""
    document = read_document(path)
    yield from document.notices
    yield from notes_in(document, path.name, topic_of(place), cited)


def topic_of(file: PurePath) -> str:
    stem = file.name.partition(".")[0]
    return "/".join((*file.parent.parts, *([] if stem.lower() in ("", *_UNTELLING_NAMES) else [stem])))


def notes_in(document: MarkdownFile, name: str, topic: str, cited: str) -> Iterator[Note]:
    created_at = from_iso(document.value("created") or document.value("date"), zone=None)
    for piece in pieces(document.body):
        yield Note(
            piece.text,
            source(TOOL, name, *piece.headings, piece.words),
            title=piece.title or document.value("title"),
            topic=topic,
            tags=document.tags,
            created_at=created_at,
            file=cited,
        )
