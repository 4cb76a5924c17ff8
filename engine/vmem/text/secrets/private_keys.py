"""Finds private keys, however a tool has indented, numbered, quoted or cut their lines."""

from collections.abc import Iterator

from vmem.text.secrets.patterns import Span, regex
from vmem.text.secrets.randomness import randomness

_EDGE = r"-{4,5} ?(?:(BEGIN)|END) [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)? ?-{4,5}|(Private-Lines): \d+"
_BODY_LINE = r"[A-Za-z0-9+/]{16,}+={0,2}"
_LONGEST_GAP = 200
"""Between two lines of a key: a header, a line number, a diff's mark or a log's prefix."""


def private_keys(text: str) -> Iterator[Span]:
    if "PRIVATE KEY" not in text and "Private-Lines" not in text:
        return
    edges = list(regex(_EDGE).finditer(text))
    for before, edge, after in zip([None, *edges], edges, [*edges[1:], None], strict=False):
        if edge[1] or edge[2]:
            lines = _body(text, edge.end(), after.start() if after else len(text))
            end = edge.end()
            for line_start, line_end in lines:
                if line_start - end > _LONGEST_GAP:
                    break
                end = line_end
            if end > edge.end():
                is_closed = after and not (after[1] or after[2]) and after.start() - end <= _LONGEST_GAP
                yield Span(edge.start(), after.end() if after and is_closed else end, "private-key")
        else:  # The start may be cut off, as by `tail`.
            start = edge.start()
            for line_start, line_end in reversed(_body(text, before.end() if before else 0, start)):
                if start - line_end > _LONGEST_GAP:
                    break
                start = line_start
            if start < edge.start():
                yield Span(start, edge.end(), "private-key")


def _body(text: str, start: int, end: int) -> list[tuple[int, int]]:
    return [line.span() for line in regex(_BODY_LINE).finditer(text, start, end) if randomness(line[0]) > 8]
