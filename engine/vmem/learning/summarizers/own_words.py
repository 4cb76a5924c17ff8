"""Tells the sentences that a person typed from what they pasted. When in doubt, it is a paste."""

import re
from collections.abc import Iterator
from itertools import takewhile

from vmem.learning.summarizers.patterns import (
    ANNOUNCES_A_PASTE,
    ANNOUNCES_RULES,
    BACK_FROM_A_PASTE,
    MACHINE_LINE,
    PERSONAL,
)
from vmem.text.sentences import sentence_spans, unwrapped

MAX_SENTENCE = 400
_SET_APART = re.compile(r"^ *(?:```|~~~).*?(?:^ *(?:```|~~~)|\Z)|^ *>[^\n]*", re.DOTALL | re.MULTILINE)
_ITEM = re.compile(r"\s*(?:[-*•]\s|\d{1,2}[.)、])")
_MOST_TYPED_LINES = 3
_MOST_TYPED_PARAGRAPHS = 3
_LONGEST_IMPERSONAL = 300
_LONGEST_PARAGRAPH = 2000
_LONGEST_MESSAGE = 8000


def own_sentences(text: str) -> Iterator[str]:
    for paragraph in own_paragraphs(text):
        spans = sentence_spans(paragraph)
        yield from (paragraph[start:end] for start, end in spans if end - start <= MAX_SENTENCE)


def own_paragraphs(text: str) -> list[str]:
    paragraphs = [each.strip("\n") for each in re.split(r"\n\s*\n", _SET_APART.sub("", text)) if each.strip()]
    if not paragraphs:
        return []
    whole, last = "\n\n".join(paragraphs)[:_LONGEST_MESSAGE], paragraphs[-1]
    # A fenced block is all that its lead-in announces.
    announced = None if _SET_APART.search(text) else ANNOUNCES_A_PASTE.search(whole)
    if not announced and len(paragraphs) <= _MOST_TYPED_PARAGRAPHS and all(map(_is_typed, paragraphs)):
        is_short = sum(map(len, paragraphs)) <= _LONGEST_IMPERSONAL
        if is_short or any(PERSONAL.search(each) or ANNOUNCES_RULES.search(each) for each in paragraphs):
            return paragraphs
    # Around a paste, a person writes before it, or after it if they turn back to the agent.
    ends = [whole.rfind(mark, 0, announced.start()) + 1 for mark in ".,!?。，！\n"] if announced else []
    before = whole[: max(ends, default=None)].rstrip(",，\n")
    first = before.partition("\n\n")[0]
    opening = first if _is_typed(first) else first.partition("\n")[0]
    is_own = (announced and before == opening) or PERSONAL.search(opening) or _introduces(opening, paragraphs)
    own = [opening] if is_own and _is_typed(opening) else []
    if own and PERSONAL.search(opening):
        rest = takewhile(lambda line: not MACHINE_LINE.match(line), before[len(opening) :].split("\n"))
        own += [line for line in rest if PERSONAL.search(line)]
    is_back = len(paragraphs) > 1 and _is_typed(last) and BACK_FROM_A_PASTE.search(last)
    return [*own, last] if is_back and last not in own else own


def _introduces(opening: str, paragraphs: list[str]) -> bool:
    """Check whether a short opening is followed by output or an announced paste, and so is not part of it."""
    rest = "\n".join(paragraphs[:2])[len(opening) : _LONGEST_PARAGRAPH].lstrip("\n")
    return len(opening) <= _LONGEST_IMPERSONAL and bool(
        MACHINE_LINE.match(rest) or ANNOUNCES_A_PASTE.search(rest)
    )


def _is_typed(paragraph: str) -> bool:
    if len(paragraph) > _LONGEST_PARAGRAPH or MACHINE_LINE.search(paragraph):
        return False
    lines = unwrapped(paragraph).split("\n")
    if any(map(_ITEM.match, lines)):  # Any other list is the steps of a task, or someone's review.
        return bool(ANNOUNCES_RULES.search(lines[0]))
    has_title = len(lines) > 1 and lines[0].isascii() and lines[0][-1].isalnum() and lines[1].endswith(".")
    return max(len(lines), paragraph.count("\n")) <= _MOST_TYPED_LINES and not has_title
