"""Checks the shape of what a host wrote, one line or row at a time."""

import json
from datetime import UTC, datetime
from typing import Any, NamedTuple, TypeVar

import msgspec

from vmem.model.clock import from_millis

T = TypeVar("T")


class MalformedError(ValueError):
    """One line or row cannot be read. The message never quotes it, since it may hold a secret."""


class Row(NamedTuple):
    """One line of a transcript."""

    data: dict[str, Any]
    offset: int
    place: str
    """Where it is, in words."""

    @property
    def id(self) -> str:
        """An id for a message that has none, and which is the same at each reading."""
        return f"byte-{self.offset}"


class Opening(NamedTuple):
    session_id: str
    """Empty if the file's name gives it."""
    folder: str | None
    is_child: bool = False


def parse(text: str | bytes) -> Any:
    # Not msgspec's decoder, which refuses the lone surrogate that a host leaves when it cuts a string short.
    try:
        return json.loads(text.decode("utf-8-sig") if isinstance(text, bytes) else text)
    except UnicodeDecodeError:
        raise MalformedError("half-written, or not UTF-8") from None
    except (ValueError, TypeError, RecursionError):
        raise MalformedError("half-written, or not JSON") from None


def shaped(value: object, shape: type[T]) -> T:
    try:
        return msgspec.convert(value, shape, strict=False)
    except (msgspec.ValidationError, UnicodeError, RecursionError) as error:
        raise MalformedError(f"not as the host writes it ({error})") from None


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
