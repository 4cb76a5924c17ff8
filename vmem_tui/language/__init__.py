"""The language of the interface. English is in the source, and each other language is a gettext file here.

The engine's messages, counts and reasons are put into that language here too.
"""

import gettext
import io
import re
from collections.abc import Callable, Iterable
from datetime import datetime
from importlib.resources import files

from vmem.errors import Message, VmemError
from vmem.model.revision import Action, counted
from vmem.presentation import words

_catalogue = gettext.NullTranslations()


def use_language(setting: str) -> None:
    """Load the catalogue for a language's code, or for the locale's if `setting` is `auto`."""
    global _catalogue
    source = files(__name__).joinpath(f"{words.chosen_language(setting)}.po")
    if source.is_file():
        import polib  # Compiled as it is read, so that no kind of install needs a build step.

        compiled = polib.pofile(source.read_text(encoding="utf-8")).to_binary()
        _catalogue = gettext.GNUTranslations(io.BytesIO(compiled))
    else:
        _catalogue = gettext.NullTranslations()


def tr(message: str, /, **values: object) -> str:
    """Return the message in the person's language, with its `{places}` filled in."""
    translation = _catalogue.gettext(message) if message else ""
    return translation.format(**values) if values else translation


def trn(one: str, many: str, count: int, /, **values: object) -> str:
    return _catalogue.ngettext(one, many, count).format(count=f"{count:,}", **values)


def phrase(message: str) -> str:
    """Mark a constant for the catalogue. `tr` translates it when it is shown."""
    return message


# Spelled out, so that the messages can be found in the source.
_COUNTED: dict[str, Callable[[int], str]] = {
    "memory": lambda count: trn("{count} memory", "{count} memories", count),
    "candidate": lambda count: trn("{count} candidate", "{count} candidates", count),
    "conflict": lambda count: trn("{count} conflict", "{count} conflicts", count),
    "scope": lambda count: trn("{count} scope", "{count} scopes", count),
    "snapshot": lambda count: trn("{count} snapshot", "{count} snapshots", count),
    "document": lambda count: trn("{count} document", "{count} documents", count),
    "collection": lambda count: trn("{count} collection", "{count} collections", count),
    "session": lambda count: trn("{count} session", "{count} sessions", count),
    "activity": lambda count: trn("{count} activity", "{count} activities", count),
    "record": lambda count: trn("{count} record", "{count} records", count),
}
_AGES = {
    "y": phrase("{count}y"),
    "mo": phrase("{count}mo"),
    "d": phrase("{count}d"),
    "h": phrase("{count}h"),
    "m": phrase("{count}m"),
}
_UNDID = "undid: "
_PLACES_OF_WORDS = ("verb", "noun", "what", "fault")
STORED_WORDS = (
    *("saved", "edited", "forgot", "restored", "moved", "pinned", "unpinned", "marked unhelpful", "unmarked"),
    *("reverted", "approved", "auto-approved", "rejected", "rescoped", "renamed", "resolved", "imported"),
    *("published", "removed", "deleted", "merged", "purged", "changed", "replaced", "tidied", "paused"),
    *("resumed", "joined", "forgotten", "kept", "document", "scope", "candidate", "snapshot", "collection"),
)
"""Verbs and nouns that the engine stores in its log, and so cannot give as messages."""


def translated(text: str) -> str:
    """Translate a word or message from the engine. What the catalogue lacks stays in English."""
    if isinstance(text, Message) and text.values:
        values = {name: _value(name, value) for name, value in text.values.items()}
        return tr(text.template, **values)
    if text.startswith(_UNDID):
        return tr("undid: {inner}", inner=tr(text.removeprefix(_UNDID)))
    return tr(text)


def sentences(texts: Iterable[str]) -> str:
    return " ".join(map(translated, texts))


def explained(error: VmemError) -> str:
    return translated(error.message)


def things(count: int, noun: str) -> str:
    return _COUNTED[noun](count) if noun in _COUNTED else counted(count, noun)


def summary(action: Action) -> str:
    return f"{translated(action.verb)} {things(action.count, action.noun)}"


def age(moment: datetime) -> str:
    count, unit = re.split(r"(?=[a-z])", words.age(moment), maxsplit=1)
    return tr(_AGES[unit], count=count) if count else tr("now")


def _value(name: str, value: object) -> object:
    """Translate a value that is itself the engine's words. Names and figures stay as they are."""
    is_words = isinstance(value, Message) or name in _PLACES_OF_WORDS
    return translated(value) if is_words and isinstance(value, str) else value
