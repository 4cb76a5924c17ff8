from functools import cache
from typing import TYPE_CHECKING

from vmem.text.scripts import count_tokens

if TYPE_CHECKING:
    from semantic_text_splitter import TextSplitter

# Well inside a model's window, and short enough that one sentence still moves the vector.
PASSAGE_TOKENS = 200
OVERLAP_TOKENS = 30


def passages(text: str) -> list[str]:
    """The pieces of a memory that each get a vector, so that its end is as findable as its start."""
    if count_tokens(text) <= PASSAGE_TOKENS:
        return [text]
    return _splitter().chunks(text) or [text]


@cache
def _splitter() -> "TextSplitter":
    from semantic_text_splitter import TextSplitter

    return TextSplitter.from_callback(count_tokens, PASSAGE_TOKENS, OVERLAP_TOKENS)
