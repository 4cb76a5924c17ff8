"""Cuts a long memory into the pieces that are embedded."""

from functools import cache
from typing import TYPE_CHECKING

from vmem.text.sentences import sentence_spans
from vmem.text.terms import count_tokens

if TYPE_CHECKING:
    from semantic_text_splitter import TextSplitter

# Well inside a model's window, and short enough that one sentence still moves the vector.
PASSAGE_TOKENS = 200
OVERLAP_TOKENS = 30
_WINDOW_TOKENS = 450
_SHORTEST_ENDING_TOKENS = 8


def passages(text: str) -> list[str]:
    """Return the pieces of a memory that each get a vector, so that its end is as findable as its start."""
    if count_tokens(text) <= PASSAGE_TOKENS / 2:
        return [text]
    return list(dict.fromkeys([*_splitter().chunks(text), _ending(text)]))


def within_window(text: str) -> list[str]:
    """Return the text whole, unless a model would cut its end off."""
    return [text] if count_tokens(text) <= _WINDOW_TOKENS else list(_splitter().chunks(text))


def _ending(text: str) -> str:
    """Return the last sentence, which gets its own vector since a model heeds a passage's start most."""
    tail = text[-PASSAGE_TOKENS:]
    endings = (tail[start:] for start, _ in reversed(list(sentence_spans(tail))))
    return next((ending for ending in endings if count_tokens(ending) >= _SHORTEST_ENDING_TOKENS), tail)


@cache
def _splitter() -> "TextSplitter":
    from semantic_text_splitter import TextSplitter

    return TextSplitter.from_callback(count_tokens, PASSAGE_TOKENS, OVERLAP_TOKENS)
