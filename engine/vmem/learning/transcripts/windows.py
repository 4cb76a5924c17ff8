"""Reads ever more of a session's end, so that one more turn costs no more in a long session."""

from collections.abc import Callable

from vmem.model.transcript import Transcript

Enough = Callable[[Transcript], bool]
"""Says whether the end of a session reaches back as far as is needed."""


def widening(read_last: Callable[[int | None], Transcript], size: int, enough: Enough | None) -> Transcript:
    """Call `read_last` with growing sizes. With no `enough`, call it once with None, for everything."""
    if enough is None:
        return read_last(None)
    while (transcript := read_last(size)).partial and not enough(transcript):
        size *= 4
    return transcript
