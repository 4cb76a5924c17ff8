"""Writes users' text so that it stays text in Markdown and JSON, and reads it back."""

import re
from collections.abc import Sequence

import msgspec

from vmem.text.cleaning import tidied
from vmem.text.display import UNSAFE
from vmem.text.markdown import blocks

# vmem's own comments, and git's merge markers.
_MARKER_START = r"<(?=!--\s{0,20}vmem)|(?m:^)(?:<(?=<{6})|>(?=>{6}))"
_NEEDS_ESCAPE = re.compile(f"{UNSAFE.pattern}|{_MARKER_START}")
_ESCAPED_WITH_IT = re.compile(rf"{_NEEDS_ESCAPE.pattern}|\\(?=u\{{)")
_ESCAPE = re.compile(r"\\u\{((?:10|[0-9a-f])?[0-9a-f]{1,4})\}")
# Headings, underlines, HTML, images and link definitions would reshape the page, hide text or fetch things.
_ACTS_ON_THE_PAGE = re.compile(r"\A\s*(?:#{1,6}(?:\s|\Z)|(?:-+|=+)\s*\Z)|<[A-Za-z/!?]|!\[|\]:|```|~~~")
_WRAPPER = re.compile(r"`{3,}text (verbatim|escaped)[ \t]*")


def written(text: str, *, fenced: bool = False) -> str:
    if _NEEDS_ESCAPE.search(text):
        return _wrapped(_ESCAPED_WITH_IT.sub(lambda match: f"\\u{{{ord(match[0]):x}}}", text), "escaped")
    return text if not fenced and _is_harmless(text) else _wrapped(text, "verbatim")


def text_of(lines: Sequence[str]) -> str:
    """Return the text of a section. What a person wrote around the fence belongs to it too."""
    parts, copied = [], 0
    for block in blocks(lines) if any(map(_WRAPPER.fullmatch, lines)) else ():
        if block.kind == "fence" and (wrapper := _WRAPPER.fullmatch(lines[block.start])):
            text = block.content
            if wrapper[1] == "escaped":
                text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
            parts += [_bare(lines[copied : block.start]), text]
            copied = block.end
    return "\n\n".join(filter(None, [*parts, _bare(lines[copied:])]))


def _bare(lines: Sequence[str]) -> str:
    return "\n".join(map(tidied, lines)).strip()


def _is_harmless(text: str) -> bool:
    lines = text.split("\n")
    if text != _bare(lines):
        return False
    acting = {place for place, line in enumerate(lines) if _ACTS_ON_THE_PAGE.search(line)}
    # The line that is added shows a fence that is left open. Where an indented one ends depends on its list.
    for block in blocks([*lines, "."]) if acting else ():
        if block.kind == "fence" and block.end <= len(lines):
            first = lines[block.start]
            if not (first.startswith(" ") or _WRAPPER.fullmatch(first)):
                acting.difference_update(range(block.start, block.end))
    return not acting


def _wrapped(text: str, manner: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}text {manner}\n{text}\n{fence}"


_INLINE_MARKUP = re.compile(r"[\\`*_\[\]<>#&~]|\A\(")
_LOST_IN_A_HEADING = re.compile(rf"{UNSAFE.pattern}|\n|\A\s|\s\Z")
_HEADING_ESCAPE = re.compile(r"\\([\\`*_\[\]<>#&~(])|&#([0-9]{1,6});")
_ENDS_A_COMMENT = re.compile("[<>]|(?<=-)-")


def safe_json(value: object) -> str:
    """Return JSON on one line, with control and direction characters escaped and the rest readable."""
    return UNSAFE.sub(_json_escape, msgspec.json.encode(value).decode())


def comment(name: str, value: object) -> str:
    return f"<!-- {name} {_ENDS_A_COMMENT.sub(_json_escape, safe_json(value))} -->"


def inline(text: str) -> str:
    """Escape text for a heading or a link, so that Markdown shows it as it is."""
    return _LOST_IN_A_HEADING.sub(lambda match: f"&#{ord(match[0])};", _INLINE_MARKUP.sub(r"\\\g<0>", text))


def from_inline(written: str) -> str:
    return _HEADING_ESCAPE.sub(lambda match: match[1] or chr(int(match[2])), written)


def _json_escape(match: re.Match[str]) -> str:
    return "".join(f"\\u{unit}" for unit in match[0].encode("utf-16-be").hex(" ", 2).split())
