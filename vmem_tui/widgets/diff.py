"""Draws changes and the two sides of a conflict, compared by word, and by character in Chinese."""

import json
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile, zip_longest
from operator import eq

from msgspec import Struct
from textual.content import Content

from vmem.model.conflict import Conflict, Side
from vmem.model.memory import Memory
from vmem.model.trigger import TRIGGER_KINDS
from vmem.presentation.words import local_time, origin_name
from vmem.text.terms import CJK
from vmem_tui import keys
from vmem_tui.language import phrase, tr, translated
from vmem_tui.widgets.reader import BLANK, Block, Labelled, quoted
from vmem_tui.widgets.text import line, muted, plain
from vmem_tui.widgets.triggers import TRIGGER_WORDS
from vmem_tui.workbench import Workbench

REMOVED = "strike $error on $error 12%"
ADDED = "underline $success on $success 12%"
_WORD = re.compile(rf"[^\W{CJK}]+| +|.", re.DOTALL)
_SENTENCE = re.compile(r"[^.。\n]+[.。\n]*|[.。\n]+")
# Matching takes quadratic time or worse, so long rewrites are compared more coarsely.
_MOST_PIECES = 1000
_CONTEXT = 120


def _fields(memory: Memory) -> dict[str, str]:
    """Return each field but the text, under its label."""
    return {
        tr("Title"): memory.title,
        tr("Scope"): memory.scope,
        tr("Topic"): memory.topic,
        tr("Kind"): translated(memory.kind),
        tr("Tags"): ", ".join(memory.tags),
        tr("Importance"): str(memory.importance),
        **{tr(TRIGGER_WORDS[k.field].label): k.join(getattr(memory, k.field)) for k in TRIGGER_KINDS},
        tr("Guard"): tr("yes") if memory.guard else tr("no"),
        tr("Source"): memory.source,
        tr("Approved by"): ", ".join(memory.approved_by),
        tr("Cues"): "; ".join(memory.cues),
        tr("Metadata"): json.dumps(memory.metadata, ensure_ascii=False) if memory.metadata else "",
        tr("Expires"): local_time(memory.expires_at) if memory.expires_at else tr("never"),
        tr("Pinned"): tr("yes") if memory.pinned else tr("no"),
        tr("Helpful"): tr("no") if memory.unhelpful else tr("yes"),
        tr("State"): tr("forgotten") if memory.forgotten else tr("live"),
    }


def text_diff(before: str, after: str) -> Content:
    """Draw one text, with what went struck out and what came underlined."""
    pieces = []
    for old, new in _aligned(before, after):
        if old == new:
            pieces.append(_unchanged(old))
        else:
            pieces += [plain(old.replace("\n", "↵"), REMOVED), plain(new.replace("\n", "↵\n"), ADDED)]
    return Content.assemble(*pieces)


def side_by_side(left: str, right: str, styles: Sequence[str]) -> list[Content]:
    """Draw both texts whole, each with what the other lacks in its style."""
    pairs = list(_aligned(left, right))
    return [
        Content.assemble(*(_marked(pair[side], "" if pair[0] == pair[1] else style) for pair in pairs))
        for side, style in enumerate(styles)
    ]


def memory_diff(before: Memory, after: Memory) -> list[Block]:
    blocks: list[Block] = [text_diff(before.text, after.text)] if before.text != after.text else []
    for (label, old), new in zip(_fields(before).items(), _fields(after).values(), strict=True):
        if old != new:
            arrow = muted(" → " if old and new else "")
            blocks.append(Labelled(label, Content.assemble(plain(old, REMOVED), arrow, plain(new, ADDED))))
    return blocks


def _aligned(before: str, after: str) -> Iterator[tuple[str, str]]:
    """Pair the pieces of both texts. Those of a pair are equal, or one took the place of the other."""
    old, new = _WORD.findall(before), _WORD.findall(after)
    head = _alike_at_start(old, new)
    tail = _alike_at_start(old[head:][::-1], new[head:][::-1])
    start, end = "".join(old[:head]), "".join(old[len(old) - tail :])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if max(len(old), len(new)) > _MOST_PIECES:
        old, new = _SENTENCE.findall("".join(old)), _SENTENCE.findall("".join(new))
    if max(len(old), len(new)) > _MOST_PIECES:
        old, new = ["".join(old)], ["".join(new)]
    yield start, start
    matcher = SequenceMatcher(str.isspace, old, new, False)
    for _, old_from, old_to, new_from, new_to in matcher.get_opcodes():
        yield "".join(old[old_from:old_to]), "".join(new[new_from:new_to])
    yield end, end


def _alike_at_start(old: list[str], new: list[str]) -> int:
    return sum(takewhile(bool, map(eq, old, new)))


def _marked(text: str, style: str) -> Content:
    words = text.strip(" ") or text
    before, _, after = text.partition(words) if text else ("", "", "")
    return Content.assemble(before, plain(words, style), after)


def _unchanged(text: str) -> Content:
    if len(text) <= 3 * _CONTEXT:
        return plain(text)
    start, end = text[:_CONTEXT].rsplit(" ", 1)[0], text[-_CONTEXT:].split(" ", 1)[-1]
    return Content.assemble(plain(start), muted(" […] "), plain(end))


_ROOM_FOR_TWO_COLUMNS = 72
_COLOURS = ("$primary", "$accent")


class _Kind(Struct, frozen=True):
    mark: str
    colour: str
    name: str
    headline: str


KINDS = {
    "disagree": _Kind("!", "$error", phrase("disagree"), phrase("These disagree")),
    "same": _Kind("=", "$muted", phrase("alike"), phrase("Probably the same")),
    "edit": _Kind("⇄", "$warning", phrase("edits"), phrase("Changed in two places at once")),
    "document": _Kind("§", "$warning", phrase("document"), phrase("A document says otherwise")),
}
_OTHER = _Kind("?", "$warning", phrase("conflict"), phrase("These conflict"))
# A side's title, and the hint for choosing it.
_NEWER, _OLDER = (phrase("Newer"), phrase("keep newer")), (phrase("Older"), phrase("keep older"))
_WINNER = (phrase("In force"), phrase("keep this one"))
_LOSER = (phrase("Set aside"), phrase("take the other"))
_DOCUMENT = (phrase("Document"), phrase("trust document"))
_MEMORY = (phrase("Memory"), phrase("trust memory"))


def kind_of(conflict: Conflict) -> _Kind:
    return KINDS.get(conflict.kind, _OTHER)


def side_names(conflict: Conflict) -> Sequence[tuple[str, str]]:
    if conflict.kind == "document" and any(side.memory_id for side in conflict.sides):
        return [_MEMORY if side.memory_id else _DOCUMENT for side in conflict.sides]
    return (_WINNER, _LOSER) if conflict.kind == "edit" else (_NEWER, _OLDER)


def conflict_blocks(
    workbench: Workbench,
    conflict: Conflict,
    titles: Sequence[str] = (),
    chosen: Sequence[bool] = (False, False),
) -> list[Block]:
    """Draw both sides: in two columns where they fit, else one above the other."""
    kind = kind_of(conflict)
    titles = titles or [tr(title) for title, _ in side_names(conflict)]
    left, right = conflict.sides
    texts = side_by_side(left.text, right.text, [f"bold {c} on {c} 18%" for c in _COLOURS])
    labels = [workbench.key(binding) for binding in (keys.KEEP_LEFT, keys.KEEP_RIGHT)]

    def column(place: int, width: int) -> list[Content]:
        colour, side = _COLOURS[place], conflict.sides[place]
        title = Content.assemble(
            line(f"{labels[place]} {titles[place]}", f"bold {colour}"),
            (" ✓" if chosen[place] else "", "bold $success"),
            "  ",
            _about(side),
        )
        return [piece for text in (title, texts[place]) for piece in quoted(text, colour)(width)]

    def draw(width: int) -> list[Content]:
        if width < _ROOM_FOR_TWO_COLUMNS:
            return [*column(0, width), BLANK, *column(1, width)]
        half = (width - 2) // 2
        pairs = zip_longest(column(0, half), column(1, half), fillvalue=BLANK)
        return [left.truncate(half + 2, pad=True) + right for left, right in pairs]

    def gap(width: int) -> list[Content]:
        return [BLANK] if width >= _ROOM_FOR_TWO_COLUMNS else []

    reason = muted(f"  {translated(conflict.reason)}")
    advice = [BLANK, muted(tr("The chat model says: {advice}", advice=conflict.advice))]
    headline = plain(tr(kind.headline), f"bold {kind.colour}") + reason
    return [headline, gap, draw, *(advice if conflict.advice else ())]


def _about(side: Side) -> Content:
    facts = (local_time(side.at), side.scope, origin_name(side.origin))
    where = line(" · ".join(filter(None, facts)), "$muted")
    return where + muted(" · ") + line(translated(side.note), "$warning") if side.note else where
