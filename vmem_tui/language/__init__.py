"""The language of the interface. English is in the source, and each other language is a gettext file here."""

import gettext
import io
from importlib.resources import files

from vmem.presentation.words import chosen_language

_catalogue = gettext.NullTranslations()


def use_language(setting: str) -> None:
    """Load the catalogue for a language's code, or for the locale's if `setting` is `auto`."""
    global _catalogue
    source = files(__name__).joinpath(f"{chosen_language(setting)}.po")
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
