"""Turns stored text into something safe to draw. Nothing here reads Textual's markup."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime

from rich.cells import cell_len, chop_cells
from textual.content import Content

from vmem.model.session import Said
from vmem.text.comparison import NEGATION
from vmem.text.display import one_line, visible
from vmem.text.terms import CJK
from vmem_tui.language import age, phrase, tr

UNREVIEWED = Content.assemble(("?", "bold $warning"))
_HIGHLIGHTED_LENGTH = 5000
_ROW_LENGTH = 300
_CODE_RULE = "│ "
_LAID_OUT = re.compile(r"│ | *\|.*\|")
_LEAD_IN = re.compile(r"([^:]{1,160}\. )?([^.:。]{1,80}): ")
_ITEM = re.compile(r" *(?:[-*•]|\d+\.) | {4,}")
_CLOSERS = "，。、；：！？）》」』”’"
_UNBREAKABLE = re.compile(rf"(?:[{CJK}][{_CLOSERS}]*|[^ {CJK}]+) *| +")


def plain(text: str, style: str = "") -> Content:
    return Content.assemble((visible(text).expandtabs(4), style))


def line(text: str, style: str = "") -> Content:
    return Content.assemble((one_line(text, 300), style))


def muted(text: str) -> Content:
    return plain(text, "$muted")


def aged(moment: datetime) -> Content:
    """Draw how long ago it was, as wide on every row."""
    text = age(moment)
    return muted(" " * (max(cell_len(tr("{count}mo", count=11)), 4) - cell_len(text)) + text)


def heading(text: str) -> Content:
    return plain(text, "bold $primary")


def spread(left: Content, right: Content, width: int) -> Content:
    """Draw one line of `width` cells with `right` at its end. `left` gives way, down to half the line."""
    right = right.truncate(max(width // 2, width - left.cell_length - 1, 1), ellipsis=True)
    room = max(width - right.cell_length - bool(right), 1)
    left = left.truncate(room, ellipsis=True)
    return Content.assemble(left, " " * (width - left.cell_length - right.cell_length), right)


def flattened(text: str, length: int = _ROW_LENGTH) -> Content:
    """Draw the start of a text on one line, without the marks of Markdown."""
    rows = markdown(text[: 2 * length], languages=False).plain.split("\n")
    words = " ".join(row.removeprefix(_CODE_RULE) for row in rows).strip().removeprefix("• ")
    return plain(one_line(words, length))


def own_words(text: str, title: str, room: int) -> Content:
    """Draw a note on one line: its own words, and then its heading if there is room for both."""
    words = flattened(text)
    if title and words.cell_length > room and (lead := _LEAD_IN.match(words.plain)):
        # The items of an imported list all start with its lead-in. The sentence that negates them stays.
        if re.search(NEGATION, lead[2].lower()):
            return muted("…") + words[lead.start(2) :] if lead[1] else words
        if not lead[1]:
            cut = words[: lead.end(2)].truncate(max(room // 4, 14), ellipsis=True).stylize("$muted")
            return cut + words[lead.end(2) :]
    titled = words + line(title, "$muted").pad_left(2)
    return titled if title and titled.cell_length <= room else words


def wrap(content: Content, width: int) -> list[Content]:
    """Break at spaces and between Chinese characters, which Textual treats as one long word.

    A list's item hangs under its bullet. A line of code or of a table goes on behind a mark, so that its
    parts are not taken for lines of their own.
    """
    lines, fenced = [], False
    for paragraph in content.split(allow_blank=True):
        text = paragraph.plain
        fenced ^= bool(_FENCE.fullmatch(text.lstrip()))
        if fenced or _LAID_OUT.match(text):
            margin = paragraph[: len(text) - len(text.lstrip(_CODE_RULE))].truncate(width // 3)
            indent = margin + muted("↪ ")
        else:
            indent = Content(" " * min(item.end(), width // 3) if (item := _ITEM.match(text)) else "")
        breaks = _breaks(text, max(width, 2), indent.cell_length if width > 8 else 0)
        first, *rest = paragraph.divide(list(breaks))
        lines += [first, *(indent + piece if width > 8 else piece for piece in rest)]
    return lines


def _breaks(text: str, width: int, indent: int) -> Iterator[int]:
    used, room = 0, width
    for word in _UNBREAKABLE.finditer(text):
        start, bare = word.start(), word[0].rstrip(" ")
        size = cell_len(bare)
        if used and used + size > room:
            yield start
            used, room = 0, width - indent
        if size > room:
            room = width - indent
            *full, bare = chop_cells(bare, room)
            for piece in full:
                start += len(piece)
                yield start
        used += cell_len(text[start : word.end()])


def highlighted(text: Content, words: Sequence[str]) -> Content:
    """Mark the words that a search matched."""
    # A lone character that matched by chance would speckle the text.
    telling = [word for word in words if len(word) > 1] or words
    if not telling:
        return text
    longest_first = sorted(telling[:40], key=len, reverse=True)
    pattern = "|".join(
        rf"\b{re.escape(w)}\w*" if w.isascii() and w.isalnum() else re.escape(w) for w in longest_first
    )
    for match in re.finditer(pattern, text.plain[:_HIGHLIGHTED_LENGTH], re.IGNORECASE | re.ASCII):
        text = text.stylize("bold $warning", *match.span())
    return text


# Only the marks of headings, bold and code are dropped. A full renderer would hide comments and link targets,
# and would read the stars of `api/**/*.py` as emphasis.
_CODE = "$accent"
_FENCE = re.compile(r" {0,3}(?:```|~~~)[^`]*")
_HEADING = re.compile(r"#{1,6} +(?=\S)")
_BULLET = re.compile(r"( *)[-*] +")
_INLINE = re.compile(r"`([^`]{1,300})`|(?<![/*a-zA-Z0-9])\*\*(\w(?:[^*]{0,300}[^*\s/])?)\*\*")


def markdown(text: str, *, languages: bool = True) -> Content:
    lines, fenced = [], False
    for row in text.split("\n"):
        if _FENCE.fullmatch(row):
            fenced = not fenced
            if languages and (language := row.strip(" `~")):
                lines.append(muted(language))
        elif fenced:
            lines.append(muted(_CODE_RULE) + plain(row, _CODE))
        elif heading := _HEADING.match(row):
            lines.append(_inline(row[heading.end() :]).stylize_before("bold"))
        elif bullet := _BULLET.match(row):
            lines.append(muted(f"{bullet[1]}• ") + _inline(row[bullet.end() :]))
        else:
            lines.append(_inline(row))
    return Content("\n").join(lines)


def _inline(text: str) -> Content:
    pieces = _INLINE.split(text)
    styles = ("", _CODE, "bold")
    return Content.assemble(*(plain(piece, styles[at % 3]) for at, piece in enumerate(pieces) if piece))


SPEAKERS = {
    "user": phrase("You"),
    "assistant": phrase("The agent"),
    "memory": phrase("A memory"),
    "tool": phrase("Tool output, not your words"),
    "web": phrase("A fetched page, not your words"),
}


def speaker(role: str) -> str:
    return tr(SPEAKERS.get(role, role))


def neighbour(said: Said, length: int = 200) -> Content:
    """Draw a message that is shown only as context, cut short."""
    return muted(f"{speaker(said.role)}: ").stylize("bold") + flattened(said.text, length).stylize("$muted")
