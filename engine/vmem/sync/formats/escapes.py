"""JSON that cannot act on a terminal."""

import re

import msgspec

from vmem.text.display import UNSAFE


def safe_json(value: object) -> str:
    """On one line, with control and direction characters escaped and all other text left readable."""
    return UNSAFE.sub(_json_escape, msgspec.json.encode(value).decode())


def _json_escape(match: re.Match[str]) -> str:
    return "".join(f"\\u{unit}" for unit in match[0].encode("utf-16-be").hex(" ", 2).split())
