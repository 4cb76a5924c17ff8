"""File names that are safe and distinct on Linux, macOS and Windows."""

import re
import unicodedata
from collections.abc import Iterable

from vmem.model.ids import digest, short_id

_MAX_LENGTH = 40
# Windows's devices, and the files that coding agents obey or that mark an export.
_RESERVED = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d|agents|claude|gemini|index|node_modules")


class Names:
    """Gives out the names within one folder."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(map(_folded, taken))

    def claim(self, label: str, suffix: str = "") -> str:
        words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", label).lower())
        stem = name = "-".join(words)[:_MAX_LENGTH].rstrip("-") or "unnamed"
        mark = label
        while _RESERVED.fullmatch(_folded(name)) or _folded(name + suffix) in self._taken:
            mark = digest(mark)
            name = f"{stem}-{short_id(mark)}"
        self._taken.add(_folded(name + suffix))
        return name + suffix


def _folded(name: str) -> str:
    """Return the name as Windows and macOS compare it, without case or Unicode form."""
    return unicodedata.normalize("NFKC", name.upper().casefold())
