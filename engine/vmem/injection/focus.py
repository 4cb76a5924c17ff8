"""A document's passage is longer than most notes, so an agent is given the part that bears on the prompt."""

from collections.abc import Collection

from vmem.text.sentences import sentence_spans
from vmem.text.terms import count_tokens, index_terms


def focused(text: str, terms: Collection[str], tokens: int) -> str:
    """The sentence that has most of the terms, with as many of those around it as fit."""
    if count_tokens(text) <= tokens:
        return text
    spans = list(sentence_spans(text)) or [(0, len(text))]
    shared = [
        sum(len(term) for term in index_terms(text[start:end]) if term in terms) for start, end in spans
    ]
    first = last = shared.index(max(shared))

    def fits(first: int, last: int) -> bool:
        return (
            first >= 0
            and last < len(spans)
            and count_tokens(text[spans[first][0] : spans[last][1]]) <= tokens
        )

    while fits(first, last + 1) or fits(first - 1, last):
        last += fits(first, last + 1)
        first -= fits(first - 1, last)
    start, end = spans[first][0], spans[last][1]
    while count_tokens(text[start:end]) > tokens:
        end = start + (end - start) * 9 // 10
    return f"{'…' if first else ''}{text[start:end]}{'…' if text[end:].strip() else ''}"
