"""Times, deadlines, and the hybrid logical clock that orders revisions."""

import re
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from msgspec import Struct

from vmem.errors import InvalidInputError

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_COUNTER_BITS = 16
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800, "mo": 2_592_000, "y": 31_536_000}
_DURATION_PART = r"(\d{1,9}(?:\.\d+)?)\s*(mo|[smhdwy])\s*"
MAX_DURATION = timedelta(days=36_500)


_as_of: ContextVar[datetime | None] = ContextVar("as_of", default=None)


def now() -> datetime:
    return _as_of.get() or datetime.now(UTC)


@contextmanager
def as_of(moment: datetime) -> Iterator[None]:
    """Date what this thread does at `moment`, to give a sample store a past."""
    token = _as_of.set(moment)
    try:
        yield
    finally:
        _as_of.reset(token)


def to_millis(moment: datetime) -> int:
    return (moment.astimezone(UTC) - _EPOCH) // timedelta(milliseconds=1)


def from_millis(millis: int) -> datetime:
    return _EPOCH + timedelta(milliseconds=millis)


def tick(last: int, wall: datetime) -> int:
    """The next clock value: wall time in the high bits, yet always after `last`."""
    return max(last + 1, to_millis(wall) << _COUNTER_BITS)


def wall_time(clock: int) -> datetime:
    return from_millis(clock >> _COUNTER_BITS)


def is_far_ahead(clock: int) -> bool:
    return wall_time(clock) > now() + timedelta(days=1)


def after(duration: timedelta) -> datetime:
    if not timedelta(0) < duration <= MAX_DURATION:
        raise InvalidInputError("A duration must be more than zero and at most 100 years.")
    return now() + duration


def parse_duration(text: str) -> timedelta:
    """Read `45m`, `1h30m` or `2w`."""
    spelled = text.strip().lower()
    if not re.fullmatch(f"(?:{_DURATION_PART})+", spelled):
        raise InvalidInputError(
            "{text!r} is not a duration. Write it like 45m, 2h, 7d, 2w, 6mo or 1y.", text=text
        )
    seconds = sum(float(count) * _SECONDS[unit] for count, unit in re.findall(_DURATION_PART, spelled))
    if not 0 < seconds <= MAX_DURATION.total_seconds():
        raise InvalidInputError(
            "The duration {text!r} must be more than zero and at most 100 years.", text=text
        )
    return timedelta(seconds=seconds)


def parse_moment(text: str) -> datetime:
    """Read an ISO date or time (local unless it names a zone), or a duration meaning that long ago."""
    try:
        if re.fullmatch(f"(?:{_DURATION_PART})+", text.strip().lower()):
            return now() - parse_duration(text)
        return datetime.fromisoformat(text.strip()).astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        raise InvalidInputError(
            "{text!r} is not a date. Write it like 2026-03-31, or 7d for a week ago.", text=text
        ) from None


def parse_expiry(text: str) -> timedelta | None:
    """Return the time left until `7d`, `in 2w` or an ISO date, or None for `never` or nothing."""
    spelled = text.strip().lower().removeprefix("in ")
    if spelled in ("", "never"):
        return None
    if "-" not in spelled:
        return parse_duration(spelled)
    if (left := parse_moment(text) - now()) <= timedelta(0):
        raise InvalidInputError("The expiry {moment} is in the past.", moment=text)
    return left


Result = TypeVar("Result")


class Deadline(Struct, frozen=True):
    """A moment by which some work must end."""

    at: float | None = None
    """On the monotonic clock. None is no limit."""

    @classmethod
    def after(cls, seconds: float | None) -> "Deadline":
        return cls(None if seconds is None else time.monotonic() + seconds)

    def left(self, reserve: float = 0) -> float | None:
        """Return the seconds that remain once `reserve` is set aside, or None if there is no limit."""
        return None if self.at is None else max(self.at - time.monotonic() - reserve, 0)

    def passed(self) -> bool:
        return self.left() == 0

    def run(self, work: Callable[[], Result]) -> Result:
        """Run `work` in a thread. Raise TimeoutError if it overruns, and leave it to finish there."""
        outcome: Future[Result] = Future()

        def attempt() -> None:
            try:
                outcome.set_result(work())
            except Exception as error:  # noqa: BLE001 - raised again in the calling thread
                outcome.set_exception(error)

        threading.Thread(target=attempt, name="vmem-deadline", daemon=True).start()
        return outcome.result(self.left())


NO_DEADLINE = Deadline()
