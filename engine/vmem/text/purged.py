"""Recognises purged text by the digests of its sentences, which do not hold the text itself."""

import hashlib
import re
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar, cast

from vmem.model.ids import digest
from vmem.text.terms import CJK

Value = TypeVar("Value")
MARK = "[purged]"

_UNSPACED = f"{CJK}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_LETTERS = rf"[^\W_{_UNSPACED}]+"
# A path or an identifier is one word. The `n` of an escaped line end is not part of the next.
# It is compiled on first use, which most processes never reach.
_WORD = rf"\\[nrt]|([{_UNSPACED}]|{_LETTERS}(?:[-_./]{_LETTERS})*)"
_NAME_PART = rf"\\[nrt]|([{_UNSPACED}]|{_LETTERS})"
_KEYWORD = re.compile("[a-z-]*")
_SHORTEST_WHOLE_TEXT, _SHORTEST_QUOTATION, _SHORTEST_UNMISTAKABLE = 8, 12, 20
_BRIEF = "-brief"
"""Ends the digest of words that are so few that another note may have them by coincidence."""
_SHAPE = re.compile(rf"(\d\d?)-(\d{{1,5}})-(\w+)({_BRIEF})?")
"""A digest's number of words, anchor and hash."""
_GAP = " \t\n.,;:!?。，；：！？、"
_BREAK = r"[\n.!?:;|。！？：；]"
# Few enough that a quotation which was cut to fit a summary still holds one run.
_MOST_WORDS = 20


def whole_digests(text: str) -> set[str]:
    """Return the digests that recognise all of a text."""
    words = words_in(text)
    brief = [_digest(words) + _BRIEF] if _weight(words) >= _SHORTEST_WHOLE_TEXT else []
    return set(_run_digests(words)) or {_short_digest(text), *brief}


def sentence_digests(text: str) -> set[str]:
    """Return the digests that recognise each of a text's sentences and lines."""
    from vmem.text.sentences import sentence_spans

    pieces = {*(text[start:end] for start, end in sentence_spans(text)), *text.splitlines()}
    return {
        found + _BRIEF * (_weight(words) < _SHORTEST_UNMISTAKABLE)
        for words in map(words_in, pieces)
        for found in _run_digests(words)
    }


def phrase_digests(words: Sequence[str]) -> Iterator[str]:
    """Yield the digests of bounded runs that cover these words, however few they are."""
    for start in range(0, len(words), _MOST_WORDS):
        yield _digest(words[max(min(start, len(words) - _MOST_WORDS), 0) :][:_MOST_WORDS])


def words_in(text: str, *, within_names: bool = False) -> list[str]:
    return [_folded(word) for word in re.findall(_NAME_PART if within_names else _WORD, text) if word]


def is_digest(mark: str) -> bool:
    return bool(_SHAPE.fullmatch(mark))


def keyed(mark: str, key: bytes) -> str:
    """Return a digest, or any other mark, such that no guess can be tested against it without the key."""
    if not (shape := _SHAPE.fullmatch(mark)):
        return _signed(mark, key)
    signed = _signed(shape[3], key)
    return f"{shape[1]}-{int(shape[2]) ^ _mask(signed, key)}-{signed}{shape[4] or ''}"


class PurgedTexts:
    """Finds purged text in JSON values, whatever its case, spacing, punctuation or markup."""

    def __init__(
        self,
        digests: Iterable[str] = (),
        *,
        key: bytes = b"",
        in_notes: bool = False,
        within_names: bool = False,
    ) -> None:
        """`key` is that of `keyed` digests. With `within_names`, each part of an identifier is a word."""
        self._key = key
        self._word = _NAME_PART if within_names else _WORD
        self._in_notes = in_notes
        self.digests = frozenset(digests)
        self._lengths: dict[int, set[int]] = defaultdict(set)
        for known in self.digests:
            if (shape := _SHAPE.fullmatch(known)) and int(shape[1]):
                self._lengths[int(shape[2]) ^ (_mask(shape[3], key) if key else 0)].add(int(shape[1]))

    def __bool__(self) -> bool:
        return bool(self.digests)

    @cached_property
    def in_notes(self) -> "PurgedTexts":
        """Return the finder for notes and documents, where a brief text counts only as a whole sentence."""
        return PurgedTexts(self.digests, key=self._key, in_notes=True)

    def among(self, digests: Iterable[str]) -> set[str]:
        """Return those of its digests that stand for these, which have no key."""
        return set(self.digests.intersection(keyed(own, self._key) if self._key else own for own in digests))

    def found_in(self, value: Any) -> set[str]:
        """Return the digests of the purged texts that any string in this value quotes."""
        return {found for text in _strings(value) for _, _, found in self._matches(text)} if self else set()

    def quoted_in(self, value: Any) -> bool:
        return bool(self) and any(any(self._matches(text)) for text in _strings(value))

    def is_all_of(self, text: str) -> bool:
        """Check whether a text was purged whole, or has nothing left once what was purged is struck."""
        if self.among([_short_digest(text)]):
            return True
        return self.quoted_in(text) and not words_in(self.strike(text, ""))

    def strike(self, value: Value, mark: str = MARK) -> Value:
        """Return the value with `mark` in place of each quotation. A hole in a sentence is always marked."""
        struck: Any = value
        if self and isinstance(value, str):
            struck = self._struck(value, mark)
        elif self and isinstance(value, dict):
            struck = {name: self.strike(item, mark) for name, item in value.items()}
        elif self and isinstance(value, list | tuple):
            struck = type(value)(self.strike(item, mark) for item in value)
        return cast("Value", struck)

    def _struck(self, text: str, mark: str) -> str:
        spans: list[tuple[int, int]] = []
        for start, end, _ in self._matches(text):
            joined = spans.pop() if spans and not text[spans[-1][1] : start].strip(_GAP) else (start, end)
            spans.append((joined[0], max(joined[1], end)))
        pieces, done = [], 0
        for start, end in spans:
            pieces += [text[done:start], mark or ("" if _stands_alone(text, start, end) else MARK)]
            done = end + (text[end : end + 1] in (".", "。", "!", "！"))
        return "".join((*pieces, text[done:]))

    def _matches(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Yield the start, end and digest of each quotation, in order."""
        # A bare word may be a key or a kind, which must survive the purge of a memory that said just that.
        if self._word == _WORD and len(text) < _SHORTEST_QUOTATION and _KEYWORD.fullmatch(text):
            return
        for found in self.among([_short_digest(text)]) if len(text) < 100 else ():
            yield 0, len(text), found
        matches = [match for match in re.finditer(self._word, text) if match[1]]
        words = [_folded(match[1]) for match in matches]
        for place in range(len(words)):
            for anchor in {_anchor(words[place : place + 1]), _anchor(words[place : place + 2])}:
                for length in self._lengths.get(anchor, ()):
                    run = words[place : place + length]
                    for found in self.among([own := _digest(run), own + _BRIEF]):
                        span = matches[place].start(), matches[place + len(run) - 1].end()
                        if not (self._in_notes and found.endswith(_BRIEF)) or _stands_alone(text, *span):
                            yield *span, found


def _stands_alone(text: str, start: int, end: int) -> bool:
    """Check that only spaces and markup lie between a span and the edges of its sentence."""
    sides = text[max(0, start - 20) : start][::-1], text[end : end + 20]
    return all(re.match(rf"[\W_]*?(?:{_BREAK}|\Z)", side) for side in sides)


def _run_digests(words: Sequence[str]) -> Iterator[str]:
    """Yield digests of bounded runs that cover the words, unless they could recur by coincidence."""
    if _weight(words) >= _SHORTEST_QUOTATION:
        yield from phrase_digests(words)


def _weight(words: Sequence[str]) -> int:
    """Return their length. Chinese, and letters mixed with digits, count double."""
    joined = "".join(words)
    is_code = any(map(str.isdigit, joined)) and any(map(str.isalpha, joined))
    return len(" ".join(words) if joined.isascii() and not is_code else joined * 2)


def _digest(words: Sequence[str]) -> str:
    return f"{len(words)}-{_anchor(words[:2])}-{digest('purged', *words)[:16]}"


def _short_digest(text: str) -> str:
    return f"0-0-{digest('purged', _folded(''.join(text.split())).rstrip('.。!'))[:16]}"


def _signed(text: str, key: bytes) -> str:
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), key=key, digest_size=8).hexdigest()


def _mask(signed: str, key: bytes) -> int:
    """Return the 16 bits that hide one digest's anchor."""
    return int(_signed(signed, key)[:4], 16)


def _anchor(words: Sequence[str]) -> int:
    """Return 16 bits of the first words: enough to find where to look, too few to name them."""
    return zlib.crc32(" ".join(words).encode()) & 0xFFFF


def _folded(word: str) -> str:
    return word.lower() if word.isascii() else unicodedata.normalize("NFKC", word).casefold()


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
