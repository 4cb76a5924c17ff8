"""The one way to draw a change: by word, and by character in Chinese."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq

from textual.content import Content

from vmem.model.memory import Memory
from vmem.model.trigger import TRIGGER_KINDS, TriggerKind
from vmem.presentation.words import local_time
from vmem.text.terms import CJK
from vmem_tui.language import phrase, tr
from vmem_tui.language.engine_words import translated
from vmem_tui.widgets.reader import Block, Labelled
from vmem_tui.widgets.text import muted, plain
from vmem_tui.widgets.triggers import TRIGGER_WORDS

REMOVED = "strike $error on $error 12%"
ADDED = "underline $success on $success 12%"
_WORD = re.compile(rf"[^\W{CJK}]+| +|.", re.DOTALL)
_SENTENCE = re.compile(r"[^.。\n]+[.。\n]*|[.。\n]+")
# Matching takes quadratic time or worse, so long rewrites are compared more coarsely.
_MOST_PIECES = 1000
_CONTEXT = 120


def _items_of(kind: TriggerKind) -> Callable[[Memory], str]:
    return lambda memory: kind.join(getattr(memory, kind.field))


_FIELDS: dict[str, Callable[[Memory], str]] = {
    phrase("Title"): lambda memory: memory.title,
    phrase("Scope"): lambda memory: memory.scope,
    phrase("Topic"): lambda memory: memory.topic,
    phrase("Kind"): lambda memory: translated(memory.kind),
    phrase("Tags"): lambda memory: ", ".join(memory.tags),
    phrase("Importance"): lambda memory: str(memory.importance),
    **{TRIGGER_WORDS[kind.field].label: _items_of(kind) for kind in TRIGGER_KINDS},
    phrase("Guard"): lambda memory: tr("yes") if memory.guard else tr("no"),
    phrase("Source"): lambda memory: memory.source,
    phrase("Approved by"): lambda memory: ", ".join(memory.approved_by),
    phrase("Cues"): lambda memory: "; ".join(memory.cues),
    phrase("Metadata"): lambda memory: (
        json.dumps(memory.metadata, ensure_ascii=False) if memory.metadata else ""
    ),
    phrase("Expires"): lambda memory: local_time(memory.expires_at) if memory.expires_at else tr("never"),
    phrase("Pinned"): lambda memory: tr("yes") if memory.pinned else tr("no"),
    phrase("Helpful"): lambda memory: tr("no") if memory.unhelpful else tr("yes"),
    phrase("State"): lambda memory: tr("forgotten") if memory.forgotten else tr("live"),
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
    for label, read in _FIELDS.items():
        if (old := read(before)) != (new := read(after)):
            arrow = muted(" → " if old and new else "")
            blocks.append(
                Labelled(tr(label), Content.assemble(plain(old, REMOVED), arrow, plain(new, ADDED)))
            )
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
