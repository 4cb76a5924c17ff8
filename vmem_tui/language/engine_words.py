"""The engine speaks English, and stores some of what it says. This puts it into the person's language."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import cache

from vmem.errors import Message, VmemError
from vmem.model.action import Action, counted
from vmem.presentation import words
from vmem_tui.language import is_english, phrase, tr, trn
from vmem_tui.language.engine_phrases import PHRASES

_COUNTED: dict[str, Callable[[int], str]] = {
    "memory": lambda count: trn("{count} memory", "{count} memories", count),
    "candidate": lambda count: trn("{count} candidate", "{count} candidates", count),
    "conflict": lambda count: trn("{count} conflict", "{count} conflicts", count),
    "scope": lambda count: trn("{count} scope", "{count} scopes", count),
    "snapshot": lambda count: trn("{count} snapshot", "{count} snapshots", count),
    "document": lambda count: trn("{count} document", "{count} documents", count),
    "collection": lambda count: trn("{count} collection", "{count} collections", count),
    "record": lambda count: trn("{count} record", "{count} records", count),
}
_AGES = {
    "y": phrase("{count}y"),
    "mo": phrase("{count}mo"),
    "d": phrase("{count}d"),
    "h": phrase("{count}h"),
    "m": phrase("{count}m"),
}
_PLACE = re.compile(r"\{(\w+)\}")
_BETWEEN_SENTENCES = re.compile(r"(?<=\.) (?=[A-Z`])")
_LONGEST_MATCHED = 600


def translated(text: str) -> str:
    """Translate a word or message from the engine. What the catalogue lacks stays in English."""
    if isinstance(text, Message) and text.values and tr(text.template) != text.template:
        values = {name: translated(v) if isinstance(v, Message) else v for name, v in text.values.items()}
        return tr(text.template, **values)
    if is_english() or len(text) > _LONGEST_MATCHED:
        return text
    return _known(text) or " ".join(_known(part) or part for part in _BETWEEN_SENTENCES.split(text))


def explained(error: VmemError) -> str:
    """Translate an error's message. `str(error)` would drop its template."""
    return translated(error.args[0] if error.args and isinstance(error.args[0], str) else str(error))


def things(count: int, noun: str) -> str:
    return _COUNTED[noun](count) if noun in _COUNTED else counted(count, noun)


def summary(action: Action) -> str:
    return f"{translated(action.verb)} {things(action.count, action.noun)}"


def age(moment: datetime) -> str:
    count, unit = re.split(r"(?=[a-z])", words.age(moment), maxsplit=1)
    return tr(_AGES[unit], count=count) if count else tr("now")


def _known(text: str) -> str | None:
    if text in PHRASES:
        return tr(text)
    for template, pattern in _patterns():
        if match := pattern.fullmatch(text):
            # A place named `inner` holds more of the engine's words. The others hold names and figures.
            values = {k: translated(v) if k.startswith("inner") else v for k, v in match.groupdict().items()}
            return tr(template, **values)
    return None


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    """The most specific first. No place reaches past the end of its sentence."""
    templates = sorted(filter(_PLACE.search, PHRASES), key=lambda each: -len(_PLACE.sub("", each)))
    return [(template, _pattern(template)) for template in templates]


def _pattern(template: str) -> re.Pattern[str]:
    pieces = _PLACE.split(template)
    pieces[::2] = map(re.escape, pieces[::2])
    pieces[1::2] = (rf"(?P<{name}>(?:(?!\. [A-Z`]).)+?)" for name in pieces[1::2])
    return re.compile("".join(pieces))
