"""Patterns are compiled on first use, which keeps the import quick."""

import re
from functools import cache


def has(pattern: str, text: str) -> bool:
    return regex(pattern, re.IGNORECASE).search(text) is not None


@cache
def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile(pattern, flags | re.ASCII)
