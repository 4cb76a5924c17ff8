"""What the rules share. Patterns are compiled on first use, which keeps the import quick."""

import re
from functools import cache
from typing import NamedTuple

_QUOTED = (
    r"""[bru]?(?P<quote>\\?["'`]|(?P<curly>[“‘「]))"""
    r"""(?P<value>(?(curly)[^\n“”‘’「」]++|(?:(?!(?P=quote))(?:\\.|[^\n]))++))(?(curly)[”’」]|(?P=quote))"""
)
_BARE = (
    r"(?![\[({<=>|]|[\w.:$-]{1,80}+[(\[<](?!/))"  # not a call, an index or a type
    r"(?![\w.-]{0,40}?(?i:pass|password|pwd|secret|token|key)[=:])"  # nor the next assignment
    r"(?P<bare>(?:(?![&;,][\w.-]{1,40}+=|\\[nr\"]|</)[!#-&(-_a-~¡-ԯ]){1,4000}+)"
)
VALUE = f"(?:{_QUOTED}|{_BARE})"


class Span(NamedTuple):
    start: int
    end: int
    kind: str
    """What the mark in its place calls it. A private span has no kind, and leaves no mark."""


def value_span(match: re.Match[str]) -> tuple[int, str]:
    """Return where the `value` or `bare` group starts, and its text without what closes a sentence."""
    if bare := match.groupdict().get("bare"):
        return match.start("bare"), bare.rstrip(".,;:?)]}\\")
    return match.start("value"), match["value"]


def has(pattern: str, text: str) -> bool:
    return regex(pattern, re.IGNORECASE).search(text) is not None


@cache
def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile(pattern, flags | re.ASCII)
