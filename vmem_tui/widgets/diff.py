"""The one way to draw a change: by word, and by character in Chinese."""

import json
import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq

from textual.content import Content

from vmem.model.memory import Memory
from vmem.presentation.words import local_time
from vmem.text.scripts import CJK
from vmem_tui.widgets.reader import Block, Fact
from vmem_tui.widgets.text import muted, plain

REMOVED = "strike $error on $error 12%"
ADDED = "underline $success on $success 12%"
_WORD = re.compile(rf"[^\W{CJK}]+ *|. *", re.DOTALL)
_SENTENCE = re.compile(r"[^.。\n]+[.。\n]*|[.。\n]+")
# Matching takes quadratic time or worse, so long rewrites are compared more coarsely.
_MOST_PIECES = 600
_CONTEXT = 120
_FIELDS: dict[str, Callable[[Memory], str]] = {
    "Title": lambda memory: memory.title,
    "Scope": lambda memory: memory.scope,
    "Topic": lambda memory: memory.topic,
    "Kind": lambda memory: memory.kind,
    "Tags": lambda memory: ", ".join(memory.tags),
    "Importance": lambda memory: str(memory.importance),
    "Files": lambda memory: ", ".join(memory.files),
    "Metadata": lambda memory: json.dumps(memory.metadata, ensure_ascii=False) if memory.metadata else "",
    "Expires": lambda memory: local_time(memory.expires_at) if memory.expires_at else "never",
    "Pinned": lambda memory: "yes" if memory.pinned else "no",
    "Helpful": lambda memory: "no" if memory.unhelpful else "yes",
    "State": lambda memory: "forgotten" if memory.forgotten else "live",
}


def text_diff(before: str, after: str) -> Content:
    old, new = _WORD.findall(before), _WORD.findall(after)
    head = _alike_at_start(old, new)
    tail = _alike_at_start(old[head:][::-1], new[head:][::-1])
    middle = _changes(old[head : len(old) - tail], new[head : len(new) - tail])
    return Content.assemble(
        _unchanged("".join(old[:head])), *middle, _unchanged("".join(old[len(old) - tail :]))
    )


def memory_diff(before: Memory, after: Memory) -> list[Block]:
    blocks: list[Block] = [text_diff(before.text, after.text)] if before.text != after.text else []
    for label, read in _FIELDS.items():
        if (old := read(before)) != (new := read(after)):
            arrow = muted(" → " if old and new else "")
            blocks.append(Fact(label, Content.assemble(plain(old, REMOVED), arrow, plain(new, ADDED))))
    return blocks


def _alike_at_start(old: list[str], new: list[str]) -> int:
    return sum(takewhile(bool, map(eq, old, new)))


def _changes(old: list[str], new: list[str]) -> Iterator[Content]:
    if max(len(old), len(new)) > _MOST_PIECES:
        old, new = _SENTENCE.findall("".join(old)), _SENTENCE.findall("".join(new))
    if max(len(old), len(new)) > _MOST_PIECES:
        old, new = ["".join(old)], ["".join(new)]
    for verdict, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new, False).get_opcodes():
        removed, added = "".join(old[old_from:old_to]), "".join(new[new_from:new_to])
        if verdict == "equal":
            yield _unchanged(removed)
        else:
            yield plain(removed.replace("\n", "↵"), REMOVED)
            yield plain(added.replace("\n", "↵\n"), ADDED)


def _unchanged(text: str) -> Content:
    if len(text) <= 3 * _CONTEXT:
        return plain(text)
    start, end = text[:_CONTEXT].rsplit(" ", 1)[0], text[-_CONTEXT:].split(" ", 1)[-1]
    return Content.assemble(plain(start), muted(" […] "), plain(end))
