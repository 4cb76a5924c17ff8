"""What the rules share. Patterns are compiled on first use, which keeps the import quick."""

import re
from functools import cache
from typing import NamedTuple


class Span(NamedTuple):
    start: int
    end: int
    kind: str
    """What the mark in its place calls it. A private span has no kind, and leaves no mark."""


def has(pattern: str, text: str) -> bool:
    return regex(pattern, re.IGNORECASE).search(text) is not None


@cache
def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile(pattern, flags | re.ASCII)
