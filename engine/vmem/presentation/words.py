"""Short forms of times and figures."""

from collections.abc import Sequence
from datetime import datetime

from vmem.model.action import counted
from vmem.model.clock import now
from vmem.model.session import Captured

_AGES = (("y", 31_536_000), ("mo", 2_592_000), ("d", 86_400), ("h", 3600), ("m", 60))
_BARS = "▁▂▃▄▅▆▇█"


def age(moment: datetime) -> str:
    seconds = (now() - moment).total_seconds()
    return next((f"{int(seconds // size)}{unit}" for unit, size in _AGES if seconds >= size), "now")


def local_time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def sparkline(values: Sequence[int]) -> str:
    """Only zero is drawn with the lowest bar."""
    highest = max(values, default=0) or 1
    return "".join(_BARS[-(-value * (len(_BARS) - 1) // highest)] for value in values)


def byte_size(count: int) -> str:
    return f"{count / 1e6:,.1f} MB" if count >= 1e6 else f"{count / 1e3:,.0f} kB"


def captured_sentence(captured: Captured) -> str:
    read = f"Read {counted(captured.messages, 'new message')} in {counted(captured.sessions, 'session')}"
    paused = f" Capture is paused for {counted(captured.paused, 'session')}." if captured.paused else ""
    return f"{read}, and found {counted(len(captured.candidates), 'candidate')}.{paused}"
