"""Stored text is data. These functions keep it from acting on a terminal."""

import re

# Controls other than tab and newline, bidi and zero-width marks, line separators, surrogates and tags.
# The joiners U+200C and U+200D stay: scripts and emoji need them.
UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff"
    "\ud800-\udfff\U000e0000-\U000e007f]"
)
# The start of vmem's own tags, and of those that hosts wrap around injected text.
FRAMING_TAG = re.compile(
    r"[<＜](?=[\s\u200c\u200d]{0,20}[/／]?[\s\u200c\u200d]{0,20}(?:vmem|system[-_ ]))", re.IGNORECASE
)


def visible(text: str) -> str:
    """Show control and bidi characters instead of obeying them."""
    return UNSAFE.sub(_picture, text)


def one_line(text: str, limit: int = 200) -> str:
    """Return the start of the text on one line, at most `limit` characters."""
    line = " ".join(visible(text.lstrip()[: limit * 4]).split())
    if len(line) <= limit and len(text.strip()) <= limit * 4:
        return line
    return f"{line[: limit - 1].rstrip()}…"


def _picture(match: re.Match[str]) -> str:
    code = ord(match[0])
    return chr(0x2400 + code) if code < 0x20 else f"\\u{{{code:x}}}"
