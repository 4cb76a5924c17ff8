"""Styles the Markdown in stored text.

Only the marks of headings, bold and code are dropped. A full renderer would hide comments and link targets,
and would read the stars of `api/**/*.py` as emphasis.
"""

import re

from textual.content import Content

from vmem_tui.widgets.text import muted, plain

_CODE = "$accent"
_FENCE = re.compile(r" {0,3}(?:```|~~~)[^`]*")
_HEADING = re.compile(r"#{1,6} +(?=\S)")
_BULLET = re.compile(r"( *)[-*] +")
_INLINE = re.compile(r"`([^`]{1,300})`|(?<![/*a-zA-Z0-9])\*\*(\w(?:[^*]{0,300}[^*\s/])?)\*\*")


def markdown(text: str) -> Content:
    lines, fenced = [], False
    for line in text.split("\n"):
        if _FENCE.fullmatch(line):
            fenced = not fenced
            if language := line.strip(" `~"):
                lines.append(muted(language))
        elif fenced:
            lines.append(plain(f"  {line}", _CODE))
        elif heading := _HEADING.match(line):
            lines.append(_inline(line[heading.end() :]).stylize_before("bold"))
        elif bullet := _BULLET.match(line):
            lines.append(muted(f"{bullet[1]}• ") + _inline(line[bullet.end() :]))
        else:
            lines.append(_inline(line))
    return Content("\n").join(lines)


def _inline(text: str) -> Content:
    pieces = _INLINE.split(text)
    styles = ("", _CODE, "bold")
    return Content.assemble(*(plain(piece, styles[at % 3]) for at, piece in enumerate(pieces) if piece))
