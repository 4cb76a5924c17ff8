"""Finding other copies of a text that is being purged."""

from collections.abc import Iterable, Iterator
from typing import Any

from vmem.model.revision import Record

# Below this length, a text that occurs inside another is a coincidence.
_SHORTEST_QUOTATION = 12


class PurgedTexts:
    def __init__(self, records: Iterable[Record]) -> None:
        """Every text that these records have ever had."""
        versions = (revision.fields.get("text") for record in records for revision in record.revisions)
        self._texts = {_comparable(text) for text in versions if text}
        self._by_start: dict[str, list[str]] = {}
        for text in self._texts:
            if (length := _quotation_length(text)) <= len(text):
                self._by_start.setdefault(text[:length], []).append(text)
        self._lengths = {len(start) for start in self._by_start}

    def quoted_in(self, value: Any) -> bool:
        """Whether any string in this JSON value is one of the texts, or holds one."""
        return any(self._holds(_comparable(string)) for string in _strings(value))

    def _holds(self, text: str) -> bool:
        # Looking up each window keeps this linear, however many texts a purged scope had.
        return text in self._texts or any(
            text.startswith(whole, start)
            for length in self._lengths
            for start in range(len(text) - length + 1)
            for whole in self._by_start.get(text[start : start + length], ())
        )


def _quotation_length(text: str) -> int:
    return _SHORTEST_QUOTATION if text.isascii() else _SHORTEST_QUOTATION // 2


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _comparable(text: str) -> str:
    return "".join(text.casefold().split()).rstrip(".。!！")
