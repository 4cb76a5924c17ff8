"""Reads a transcript of JSON lines from its end, and only as far back as the caller needs."""

import os
from collections.abc import Iterator
from itertools import chain, islice, takewhile
from typing import BinaryIO

from msgspec.structs import replace

from vmem.learning.transcripts.collector import Collector
from vmem.learning.transcripts.formats import FORMATS, Format
from vmem.learning.transcripts.records import MalformedError, Opening, Row, parse
from vmem.learning.transcripts.windows import Enough, widening
from vmem.model.transcript import Transcript

_OPENING_ROWS = 100
_USUAL_OPENING_BYTES = 2**16
_FIRST_WINDOW_BYTES = 2**17


def recognise(file: BinaryIO) -> tuple[Format, Opening] | None:
    """Return the file's format and session, or None if no known host wrote it."""
    for most_bytes in (_USUAL_OPENING_BYTES, float("inf")):
        first = islice(rows_from(file, 0, Collector()), _OPENING_ROWS)
        rows = list(takewhile(lambda row: row.offset < most_bytes, first))  # noqa: B023
        found = next(((each, opening) for each in FORMATS if (opening := each.opening(rows))), None)
        if found and found[1].folder:
            break
    return found


def read_lines(
    file: BinaryIO, kind: Format, opening: Opening, file_stem: str, enough: Enough | None
) -> Transcript:
    size = file.seek(0, os.SEEK_END)

    def read_last(window: int | None) -> Transcript:
        collector = Collector()
        start = 0 if window is None else max(size - window, 0)
        first = islice(rows_from(file, 0, Collector()), 1 if start else 0)
        kind.read(chain(first, rows_from(file, start, collector)), collector)
        session = collector.session_id or opening.session_id or file_stem
        return replace(collector.transcript(session, kind.HOST, opening.folder), partial=start > 0)

    return widening(read_last, _FIRST_WINDOW_BYTES, enough)


def rows_from(file: BinaryIO, start: int, collector: Collector) -> Iterator[Row]:
    """Yield the rows that begin at or after a byte. The collector is told of those that are malformed."""
    file.seek(max(start - 1, 0))
    offset = start - 1 + len(file.readline()) if start else 0
    for number, line in enumerate(file, 1):
        place, data = f"byte {offset}" if start else f"line {number}", None
        with collector.reading(place):
            if line.strip() and not isinstance(data := parse(line), dict):
                raise MalformedError("not a JSON object")
        if isinstance(data, dict):
            yield Row(data, offset, place)
        offset += len(line)
