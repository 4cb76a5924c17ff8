"""A memory's text inside a Markdown page: bare where that is harmless, and fenced where it is not."""

import re

from vmem.sync.formats.fences import Fences
from vmem.text.cleaning import tidied
from vmem.text.display import UNSAFE
from vmem.text.secrets.private import private_spans, unclosed_notice

# vmem's own comments, and git's merge markers.
_MARKER_START = r"<(?=!--\s{0,20}vmem)|(?m:^)(?:<(?=<{6})|>(?=>{6}))"
_NEEDS_ESCAPE = re.compile(f"{UNSAFE.pattern}|{_MARKER_START}")
_ESCAPED_WITH_IT = re.compile(rf"{_NEEDS_ESCAPE.pattern}|\\(?=u\{{)")
_ESCAPE = re.compile(r"\\u\{((?:10|[0-9a-f])?[0-9a-f]{1,4})\}")
# Headings, underlines, HTML, images and link definitions would reshape the page, hide text or fetch things.
_ACTS_ON_THE_PAGE = re.compile(r"\A\s*(?:#{1,6}(?:\s|\Z)|(?:-+|=+)\s*\Z)|<[A-Za-z/!?]|!\[|\]:|```|~~~")
_WRAPPER = re.compile(r"`{3,}text (verbatim|escaped)[ \t]*")


def written(text: str) -> str:
    if _NEEDS_ESCAPE.search(text):
        return _wrapped(_ESCAPED_WITH_IT.sub(lambda match: f"\\u{{{ord(match[0]):x}}}", text), "escaped")
    return text if _is_harmless(text) else _wrapped(text, "verbatim")


def read(lines: list[str]) -> str:
    """Return the text of a section. What a person wrote around the fence belongs to it too."""
    parts: list[str] = []
    bare: list[str] = []
    fences = Fences()
    rest = iter(lines)
    for line in rest:
        wrapper = None if fences.open else _WRAPPER.fullmatch(line)
        fences.is_code(line)
        if not wrapper:
            bare.append(tidied(line))
            continue
        inside = []
        for held in rest:
            fences.is_code(held)
            if not fences.open:
                break
            inside.append(held)
        text = "\n".join(inside)
        if wrapper[1] == "escaped":
            text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
        parts += ["\n".join(bare).strip(), text]
        bare = []
    return "\n\n".join(filter(None, [*parts, "\n".join(bare).strip()]))


def without_private(text: str, name: str) -> tuple[str, tuple[str, ...]]:
    """Blank a page's private spans, which may cover several notes. Also return what to tell the person.

    Secrets are redacted note by note, since the page's own ids would be taken for some.
    """
    parts, copied = [], 0
    for start, end, _ in sorted(private_spans(text)):
        parts += [text[copied:start], "\n" * text.count("\n", max(start, copied), end)]
        copied = max(copied, end)
    notice = unclosed_notice(text, name)
    return "".join([*parts, text[copied:]]), (notice,) if notice else ()


def _is_harmless(text: str) -> bool:
    if text != text.strip():
        return False
    fences = Fences()
    for line in text.split("\n"):
        if line != tidied(line):
            return False
        was_open = fences.open
        if not fences.is_code(line):
            if _ACTS_ON_THE_PAGE.search(line):
                return False
        # Where an indented fence ends depends on the list around it.
        elif not was_open and (line.startswith(" ") or _WRAPPER.fullmatch(line)):
            return False
    return not fences.open


def _wrapped(text: str, manner: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}text {manner}\n{text}\n{fence}"
