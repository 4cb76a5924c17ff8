"""Finds what <private> tags hide.

A closed pair always hides what it holds. An unclosed tag hides the rest of the text, unless it is in code,
is joined to an identifier (`PKey<Private>`) or reads as a placeholder (`<private key>`).
"""

import re
from bisect import bisect_right

from vmem.errors import Message
from vmem.text.secrets.values import Span, regex

_ATTRIBUTE = (
    r""":?\s++[^\s<>=/"',]++(?P<assigned>\s*+=\s*+(?:"[^"]{0,500}+"|'[^']{0,500}+'|[^<>]{1,500}+))?"""
)
_TAG = (
    rf"(?i)<\s{{0,9}}+(?P<closing>/\s{{0,9}}+)?private(?P<rest>(?:{_ATTRIBUTE}){{0,20}}+)\s{{0,99}}+(?<!/)>"
)
_FENCE = r"(?m)^[ \t>]*+(`{3,}+(?![^\n`]*+`)|~{3,}+)"
_INLINE_CODE = r"(?<![`A-Za-z])(`{1,3}+)(?!`)[^\n]{1,500}?(?<!`)\1(?!`)"


def private_spans(text: str) -> list[Span]:
    """Return the spans to leave out, which may overlap."""
    spans, unclosed = _pairs(text)
    return spans if unclosed is None else [*spans, Span(unclosed, len(text), "")]


def unclosed_notice(text: str, source: str) -> Message | None:
    """Return what to tell the person if an unclosed tag hides the rest of this text."""
    if (unclosed := _pairs(text)[1]) is None:
        return None
    template = "{source}, line {line}: <private> is never closed, so the rest was left out."
    return Message(template, source=source, line=text.count("\n", 0, unclosed) + 1)


def _pairs(text: str) -> tuple[list[Span], int | None]:
    """Return the closed spans, and where the first tag starts that hides the rest."""
    if "<" not in text or not (tags := list(regex(_TAG).finditer(text))):
        return [], None
    spans, code_edges = [], _code_edges(text)
    certain: list[re.Match[str]] = []
    doubtful: list[re.Match[str]] = []
    for tag in tags:
        before, after = text[tag.start() - 1 : tag.start()], text[tag.end() : tag.end() + 1]
        in_code = bisect_right(code_edges, tag.start()) % 2
        if not tag["closing"]:
            is_text = in_code or _is_joined(text, tag.start()) or (tag["rest"] and not tag["assigned"])
            (doubtful if is_text else certain).append(tag)
        elif (certain or doubtful) and not (in_code and before == after == "`"):
            opening = (certain or doubtful).pop()
            if not (in_code and regex(r" ?(?:…|\.\.\.)? ?").fullmatch(text, opening.end(), tag.start())):
                spans.append(Span(opening.start(), tag.end(), ""))
    return spans, certain[0].start() if certain else None


def _is_joined(text: str, place: int) -> bool:
    return bool(regex(r"\w(?:::)?\Z").search(text[max(0, place - 3) : place]))


def _code_edges(text: str) -> list[int]:
    """Return where each closed fence and each span of inline code starts and ends, in order."""
    fences: list[int] = []
    opening = None
    for fence in regex(_FENCE).finditer(text):
        if opening is None:
            opening = fence
        elif fence[1].startswith(opening[1]):
            fences += [opening.start(), fence.end()]
            opening = None
    prose = zip([0, *fences[1::2]], [*fences[::2], len(text)], strict=True)
    inline = (code for start, end in prose for code in regex(_INLINE_CODE).finditer(text, start, end))
    return sorted([*fences, *(edge for code in inline for edge in code.span())])
