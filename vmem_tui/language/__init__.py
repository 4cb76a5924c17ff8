"""The language of the interface. English is in the source, and each other language is a gettext file here."""

import gettext
import io
import locale
import os
from importlib.resources import files

_catalogue = gettext.NullTranslations()


def use_language(setting: str) -> None:
    """`setting` is a language's code, or `auto` for the locale's."""
    global _catalogue
    source = files(__name__).joinpath(f"{_of_the_locale() if setting == 'auto' else setting}.po")
    if source.is_file():
        import polib  # Compiled as it is read, so that no kind of install needs a build step.

        compiled = polib.pofile(source.read_text(encoding="utf-8")).to_binary()
        _catalogue = gettext.GNUTranslations(io.BytesIO(compiled))
    else:
        _catalogue = gettext.NullTranslations()


def is_english() -> bool:
    return not isinstance(_catalogue, gettext.GNUTranslations)


def tr(message: str, /, **values: object) -> str:
    """The message in the person's language, with its `{places}` filled in."""
    translation = _catalogue.gettext(message) if message else ""
    return translation.format(**values) if values else translation


def trn(one: str, many: str, count: int, /, **values: object) -> str:
    return _catalogue.ngettext(one, many, count).format(count=f"{count:,}", **values)


def phrase(message: str) -> str:
    """Marks a constant for the catalogue. `tr` translates it when it is shown."""
    return message


def _of_the_locale() -> str:
    given = filter(None, map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")))
    name = next(given, None) or locale.getlocale()[0] or ""
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"  # Windows spells the name out.
