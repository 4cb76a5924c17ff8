"""Short forms of times, figures and outcomes, and the language to give them in."""

import locale
import os
from collections.abc import Sequence
from datetime import datetime

from vmem.errors import Message
from vmem.model.calibration import Calibrated, Trial
from vmem.model.clock import now
from vmem.model.memory import Saved
from vmem.model.revision import counted
from vmem.model.session import Captured

_AGES = (("y", 31_536_000), ("mo", 2_592_000), ("d", 86_400), ("h", 3600), ("m", 60))
_BARS = "▁▂▃▄▅▆▇█"


def age(moment: datetime) -> str:
    seconds = (now() - moment).total_seconds()
    return next((f"{int(seconds // size)}{unit}" for unit, size in _AGES if seconds >= size), "now")


def origin_name(origin: str) -> str:
    """Return a host's name as people write it. Any other origin, such as `cli`, stays as it is."""
    from vmem.ports.hosts import find_host

    return host.title if origin not in ("cli", "tui", "") and (host := find_host(origin)) else origin


def local_time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def sparkline(values: Sequence[int]) -> str:
    """Draw a bar for each value. Only zero gets the lowest."""
    highest = max(values, default=0) or 1
    return "".join(_BARS[-(-value * (len(_BARS) - 1) // highest)] for value in values)


def byte_size(count: int) -> str:
    return f"{count / 1e6:,.1f} MB" if count >= 1e6 else f"{count / 1e3:,.0f} kB"


def captured_sentence(captured: Captured) -> str:
    read = f"Read {counted(captured.messages, 'new message')} in {counted(captured.sessions, 'session')}"
    paused = f" Capture is paused for {counted(captured.paused, 'session')}." if captured.paused else ""
    return f"{read}, and found {counted(len(captured.candidates), 'candidate')}.{paused}"


def trial_rows(done: Calibrated) -> list[tuple[str, str, str]]:
    """Return a row for each figure of a calibration: its label, then its value before and after."""

    def figures(trial: Trial) -> list[str]:
        own = trial.calibration
        numbers = (own.offset, own.unrelated, own.paraphrase) if own else ()
        thresholds = [f"{number:.3f}" for number in numbers] or ["-"] * 3
        return [*thresholds, f"{trial.delivered:.0f}%", f"{trial.false:.0f}%"]

    labels = (Message("Gate offset"), Message("Unrelated texts"), Message("Paraphrases"))
    outcomes = (Message("Sample notes delivered"), Message("Sample false injections"))
    return list(zip((*labels, *outcomes), figures(done.before), figures(done.after), strict=True))


def saved_sentence(saved: Saved) -> str:
    if saved.queued:
        return f"The database is busy or away, so {saved.memory.short_id} waits on disk until it is free."
    verb = "Saved" if saved.created else "Already saved as"
    return f"{verb} {saved.memory.short_id} in {saved.memory.scope}."


def chosen_language(setting: str) -> str:
    """Return the language that `ui.language` names, which for `auto` is the locale's."""
    if setting != "auto":
        return setting
    given = filter(None, map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")))
    name = next(given, None) or locale.getlocale()[0] or ""
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"  # Windows spells the name out.
