"""Search terms, made here for every backend: databases' own tokenizers miss Chinese words."""

import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

import Stemmer

from vmem.text.scripts import CJK
from vmem.text.stop_words import CHINESE_STOP_CHARACTERS, STOP_WORDS

MAX_TERM_LENGTH = 80

_LETTER = rf"[^\W_{CJK}]"
_TOKEN = re.compile(rf"([{CJK}]+)|({_LETTER}+(?:(?:[-./]|::|_+){_LETTER}+)*(?:\+\+|#)?)")
_CONTRACTION = re.compile(r"(?<=\w)(?:n['’]t|['’](?:s|re|ve|ll|d|m))\b")
_PART_BOUNDARY = re.compile(r"[-./:_]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_stemmer = Stemmer.Stemmer("english")
_stemmer_lock = threading.Lock()


def index_terms(text: str) -> Counter[str]:
    """How often each term occurs. A text of nothing but stop words or symbols keeps those, to be findable."""
    return Counter(term for term, _ in _telling_terms(text))


def query_terms(text: str) -> dict[str, str]:
    """Each term, with the word that it came from."""
    return dict(_telling_terms(text))


def is_stop_term(term: str) -> bool:
    return term in STOP_WORDS or all(character in CHINESE_STOP_CHARACTERS for character in term)


def _telling_terms(text: str) -> list[tuple[str, str]]:
    terms = list(_terms(text))
    telling = [pair for pair in terms if not is_stop_term(pair[0])]
    return telling or terms or [(symbols[:MAX_TERM_LENGTH],) * 2 for symbols in text.split()]


def _terms(text: str) -> Iterator[tuple[str, str]]:
    for run, word in _TOKEN.findall(_CONTRACTION.sub("", unicodedata.normalize("NFKC", text))):
        if word:
            yield from _word_terms(word) if len(word) <= MAX_TERM_LENGTH else _word_terms.__wrapped__(word)
        else:
            pairs = (run[start : start + 2] for start in range(len(run) - 1))
            yield from ((term, term) for term in (*pairs, *run))


@lru_cache(maxsize=16_384)
def _word_terms(word: str) -> tuple[tuple[str, str], ...]:
    """An identifier counts both whole and in its parts."""
    parts = [part.casefold()[:MAX_TERM_LENGTH] for part in _PART_BOUNDARY.split(word)]
    whole = [word.casefold()[:MAX_TERM_LENGTH]] if len(parts) > 1 else []
    return tuple((_stem(piece), piece) for piece in (*whole, *parts))


def _stem(word: str) -> str:
    if word in STOP_WORDS or not word.isalpha():
        return word
    with _stemmer_lock:
        stem: str = _stemmer.stemWord(word)
    plain = "".join(c for c in unicodedata.normalize("NFD", stem) if not unicodedata.combining(c))
    # "owned" must not vanish as the stop word "own".
    return word if plain in STOP_WORDS else plain
