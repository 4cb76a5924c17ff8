"""Writes users' text so that it stays text: in a terminal, a Markdown heading or an HTML comment."""

import re

import msgspec

from vmem.text.display import UNSAFE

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
