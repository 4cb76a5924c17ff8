"""Reads a transcript's lines, from either end, and checks the shape of what a host wrote in them."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import msgspec

from vmem.model.clock import from_millis
from vmem.ports.hosts import Row

T = TypeVar("T")

_BLOCK_BYTES = 2**16
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.MULTILINE)
_SENT_BLOCK = re.compile(r"<vmem-(?:memory|guide)>\n(?:(?!<vmem-).)*?</vmem-\w+>", re.DOTALL)


class MalformedError(ValueError):
    """One line or row cannot be read. The message never quotes it, since it may hold a secret."""


def lines_from_end(file: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Yield each line with its offset, the last first. Only as much of the file is read as is taken."""
    position = file.seek(0, os.SEEK_END)
    pieces: list[bytes] = []
    while position:
        size = min(position, _BLOCK_BYTES)
        position = file.seek(position - size)
        block = file.read(size)
        end = len(block)
        while (cut := block.rfind(b"\n", 0, end)) >= 0:
            yield position + cut + 1, b"".join([block[cut + 1 : end], *reversed(pieces)])
            pieces, end = [], cut
        pieces.append(block[:end])
    yield 0, b"".join(reversed(pieces))


def newest_first(transcript: str, *marks: bytes) -> Iterator[dict[str, Any]]:
    """Yield the rows that hold any of the marks. A file that is missing has none."""
    with suppress(OSError, ValueError), Path(transcript).open("rb") as file:
        for _, line in lines_from_end(file):
            if any(mark in line for mark in marks):
                with suppress(MalformedError):
                    if isinstance(row := parse(line), dict):
                        yield row


def parse(text: str | bytes) -> Any:
    # Not msgspec's decoder, which refuses the lone surrogate that a host leaves when it cuts a string short.
    try:
        return json.loads(text.decode().removeprefix("\ufeff") if isinstance(text, bytes) else text)
    except UnicodeDecodeError:
        raise MalformedError("half-written, or not UTF-8") from None
    except (ValueError, TypeError, RecursionError):
        raise MalformedError("half-written, or not JSON") from None


def shaped(value: object, shape: type[T]) -> T:
    try:
        return msgspec.convert(value, shape, strict=False)
    except (msgspec.ValidationError, UnicodeError, RecursionError) as error:
        raise MalformedError(f"not as the host writes it ({error})") from None


def fitting(rows: Iterable[Row], shape: type[T]) -> Iterator[T]:
    """Yield the rows that have this shape."""
    for row in rows:
        with suppress(MalformedError):
            yield shaped(row.data, shape)


def moment(value: object) -> datetime | None:
    """Read a time in milliseconds or ISO form. An unreadable one is None, so that its message is kept."""
    try:
        if isinstance(value, int | float):
            return from_millis(int(value))
        return datetime.fromisoformat(value).astimezone(UTC) if isinstance(value, str) else None
    except (ValueError, OverflowError, OSError):
        return None


def text_in(content: object) -> str:
    """Return the text of a string, of a block, or of a list of either."""
    blocks = content if isinstance(content, list) else [content]
    texts = (
        block.get("text") or block.get("message") if isinstance(block, dict) else block for block in blocks
    )
    return "\n".join(text for text in texts if isinstance(text, str))


def text_at(data: object, *paths: str) -> str:
    """Return the first text found at one of the dotted paths."""
    for path in paths:
        value = data
        for name in path.split("."):
            value = value.get(name) if isinstance(value, Mapping) else None
        if value and isinstance(value, str):
            return value
    return ""


def objects_in(items: object) -> list[dict[str, Any]]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def patched_files(patch: str) -> list[str]:
    return _PATCHED_FILE.findall(patch)


def blocks_in(content: object) -> list[str]:
    """Return vmem's blocks in a string or a list of strings, the last first."""
    texts = content if isinstance(content, list) else [content]
    return [block for text in texts if isinstance(text, str) for block in _SENT_BLOCK.findall(text)][::-1]
