import locale
import os


def chosen_language(setting: str) -> str:
    """Return the language that `ui.language` names, which for `auto` is the locale's."""
    if setting != "auto":
        return setting
    given = filter(None, map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")))
    name = next(given, None) or locale.getlocale()[0] or ""
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"  # Windows spells the name out.
