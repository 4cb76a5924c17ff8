"""Cuts a Markdown text into pieces that each make sense alone."""

import re
from collections.abc import Iterator
from typing import Literal

from markdown_it import MarkdownIt
from msgspec import Struct

from vmem.sync.formats.fences import Fences

_PIECE_LENGTH = 2000
"""Prose is cut at the first paragraph past this many characters."""
_LIST_LENGTH = 600
"""A list that is introduced with a colon stays whole up to this length."""
_LEAD_IN_LENGTH = 200
_PARSER = MarkdownIt("commonmark").enable("table").disable(["inline", "reference"])
_BULLET = re.compile(r"\s*[-*+][ \t]{0,4}")
_EMPHASISED = re.compile(r"[^\w\s*]{0,3} ?(\*\*?|__?)(?!\s)[^*\n]{1,80}\1 ?[:：]?")
_PHRASE = re.compile(r"[^\n]{0,60}[^\n.!?。！？]")
_POINTS_DOWN = re.compile(r"(?i)\b(?:the following|these|below)\b|以下|下列|如下")
# Without such a heading, a bullet says the opposite.
_NEGATIVE = re.compile(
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


class _Block(Struct, frozen=True):
    role: Literal["heading", "break", "paragraph", "bullets", "other"]
    text: str
    level: int = 0
    items: tuple[str, ...] = ()


def pieces(text: str) -> Iterator[Piece]:
    """Yield each bullet as a piece. Prose stays with its code, tables, steps, and a list that it leads to."""
    blocks = list(_blocks(text))
    levels = [block.level for block in blocks if block.role == "heading"]
    has_title = levels[:1] == [1] and levels.count(1) == 1
    headings: list[_Block] = []
    for lead_in, block in _grouped(blocks):
        if block.role == "heading":
            headings = [*(above for above in headings if above.level < block.level), block]
            continue
        names = tuple(heading.text for heading in headings if heading.text)
        telling = [_bare(name) for name in names if _GENERIC_WORDS.sub("", name)]
        negations = [name for name in telling if _NEGATIVE.search(name)]
        title = " > ".join(name for name in telling if name not in negations)
        for words in block.items or [block.text]:
            if words and not _BOILERPLATE.fullmatch(words):
                whole = with_subject(" > ".join(filter(None, [*negations, _bare(lead_in)])), words)
                yield Piece(whole, title, words, names[1:] if has_title else names)


def with_subject(subject: str, text: str) -> str:
    """Return a text that begins with what it is about."""
    if not subject:
        return text
    return f"{subject}:\n{text}" if re.match(r"```|~~~|[|>]|[-*+] |\d+[.)] ", text) else f"{subject}: {text}"


def _grouped(blocks: list[_Block]) -> Iterator[tuple[str, _Block]]:
    """Yield headings, runs of prose as one block, and lists with their lead-ins."""
    run: list[_Block] = []
    length, lead_in = 0, ""
    for block in blocks:
        introduced = bool(run) and run[-1].text.rstrip("*_ ").endswith((":", "："))
        if block.role == "bullets" and run:
            short = len(block.text) <= _LIST_LENGTH or len(run[-1].text) > _LEAD_IN_LENGTH
            if _is_label(run[-1]) or (introduced and not short):
                lead_in = run.pop().text
            elif introduced or _points_down(run[-1]):
                run.append(block)
                continue
            else:
                lead_in = _label_above(run)
        elif block.role != "bullets":
            lead_in = ""
        alone = block.role in ("heading", "break", "bullets")
        is_long = length > _PIECE_LENGTH and not introduced
        if run and (alone or (block.role == "paragraph" and (is_long or run[-1].role == "bullets"))):
            yield "", _joined(run)
            run = []
        if alone:
            yield lead_in, block
        else:
            length = len(block.text) + (length if run else 0)
            run.append(block)
    if run:
        yield "", _joined(run)


def _is_label(block: _Block) -> bool:
    is_phrase = _PHRASE.fullmatch(block.text) and not block.text.rstrip("*_ ").endswith((":", "："))
    return block.role == "paragraph" and bool(_EMPHASISED.fullmatch(block.text) or is_phrase)


def _points_down(block: _Block) -> bool:
    return block.role == "paragraph" and bool(_POINTS_DOWN.search(block.text[-_LEAD_IN_LENGTH:]))


def _label_above(run: list[_Block]) -> str:
    """Return a bold line that only a sentence or two keep from the list."""
    first_lines = (block.text.partition("\n")[0] for block in reversed(run[-2:]) if block.role == "paragraph")
    return next((line for line in first_lines if _EMPHASISED.fullmatch(line)), "")


def _joined(run: list[_Block]) -> _Block:
    return _Block("other", "\n\n".join(block.text for block in run))


def _bare(label: str) -> str:
    return " ".join(re.sub(r"\*\*|\A[*_]+|[*_]+(?=[:：]?\Z)", "", label).split()).rstrip(":： ")


def _blocks(text: str) -> Iterator[_Block]:
    lines = list(_with_labels_apart(text.split("\n")))
    tokens = _PARSER.parse("\n".join(lines))
    items: list[str] = []
    bullets = ""
    for place, token in enumerate(tokens):
        if token.type == "bullet_list_close" and token.level == 0:
            yield _Block("bullets", bullets, items=tuple(items))
        if token.map is None or token.level > 1:
            continue
        own = lines[token.map[0] : token.map[1]]
        written = "\n".join(own).rstrip()
        if token.level == 1:
            if token.type == "list_item_open" and token.markup in "-*+":
                items.append(_without_bullet(own))
        elif token.type == "bullet_list_open":
            items, bullets = [], written
        elif token.type == "heading_open" and len(tokens[place + 1].content) <= _LEAD_IN_LENGTH:
            yield _Block("heading", tokens[place + 1].content, int(token.tag[1]))
        elif token.type == "html_block" and (fold := _FOLD.fullmatch(written)):
            yield _Block("heading", re.sub(r"</?\w+>", "", fold[1] or "").strip(), _FOLD_LEVEL)
        elif token.type == "hr":
            yield _Block("break", "")
        elif not (_is_comment(written) or _BOILERPLATE.fullmatch(written)):
            yield _Block("paragraph" if token.type == "paragraph_open" else "other", written)


def _with_labels_apart(lines: list[str]) -> Iterator[str]:
    """Put a blank line above each label of a list, which Markdown would join to the bullet before it."""
    fences, in_list = Fences(), False
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        is_code, is_bullet = fences.is_code(line), line.startswith(("- ", "* ", "+ "))
        if not (is_code or is_bullet or line.startswith((" ", "\t"))):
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
