"""Search terms, made here for every backend: databases' own tokenizers miss Chinese words."""

import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import Stemmer

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
SOUTHEAST_ASIAN = (
    "\u0e00-\u0eff\u0f00-\u0fff\u1000-\u109f\u1780-\u17ff\u1950-\u19df\u1a20-\u1aaf\ua980-\ua9df"
)
"""Thai, Lao, Tibetan, Burmese, Khmer, Tai and Javanese, whose letters are not words by themselves."""
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")


def count_tokens(text: str) -> int:
    """Estimate tokens with no tokenizer: four ASCII characters, or one of any other kind, to a token."""
    ascii_length = len(_NOT_ASCII.sub("", text))
    return len(text) - ascii_length + (ascii_length + 3) // 4


STOP_WORDS = frozenset(
    """
    a about after again all also am an and any are as at be because been before being between both but by
    ca can could did do does doing during each few for from further had has have having he her here hers
    herself him himself his how i if in into is it its itself just may me might more most much must my myself
    no nor not now of off on once only or other our ours ourselves out over own please same shall she
    should so some such than that the their theirs them themselves then there these they this those through
    to too under until up us very was we were what when where which while who whom whose why will with wo
    would you your yours yourself
    """.split()  # noqa: SIM905
)

CHINESE_STOP_CHARACTERS = frozenset("的了是在和与及或也都就把被我你他她它们这那哪个吗呢吧啊么什怎请")


MAX_TERM_LENGTH = 80

_TOKEN = r"({cjk}+)|({unspaced}+)|({letter}+(?:(?:[-./]|::|_+){letter}+)*(?:\+\+|#)?)"
# Wide character classes take milliseconds to compile, which a command that sees only ASCII is spared.
_ASCII_TOKEN = _TOKEN.format(cjk="\x80", unspaced="\x81", letter="[A-Za-z0-9]")
# \w leaves out the vowel signs of Indic scripts, Arabic and Hebrew, which would cut their words up.
_VOWEL_SIGNS = "\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0df3"
_ANY_TOKEN = _TOKEN.format(
    cjk=f"[{CJK}]",
    unspaced=f"[{SOUTHEAST_ASIAN}]",
    letter=rf"(?:[^\W_{CJK}{SOUTHEAST_ASIAN}]|[{_VOWEL_SIGNS}])",
)
_CONTRACTION = re.compile(r"(?<=\w)(?:n['’]t|['’](?:s|re|ve|ll|d|m))\b")
_PART_BOUNDARY = re.compile(r"[-./:_]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_stemmer = Stemmer.Stemmer("english")
_stemmer_lock = threading.Lock()


def index_terms(text: str) -> Counter[str]:
    """Count each term. A text of nothing but stop words or symbols keeps those, to be findable."""
    return Counter([term for term, _ in _telling_terms(text)])


def query_terms(text: str) -> dict[str, str]:
    """Return each term, with the word that it came from."""
    return dict(_telling_terms(text))


@lru_cache(maxsize=16_384)
def is_stop_term(term: str) -> bool:
    return term in STOP_WORDS or all(character in CHINESE_STOP_CHARACTERS for character in term)


def _telling_terms(text: str) -> list[tuple[str, str]]:
    terms = list(_terms(text))
    telling = [pair for pair in terms if not is_stop_term(pair[0])]
    return telling or terms or [(symbols[:MAX_TERM_LENGTH],) * 2 for symbols in text.split()]


def _terms(text: str) -> Iterator[tuple[str, str]]:
    text = _CONTRACTION.sub("", unicodedata.normalize("NFKC", text))
    for run, unspaced, word in re.findall(_ASCII_TOKEN if text.isascii() else _ANY_TOKEN, text):
        if word:
            yield from _word_terms(word) if len(word) <= MAX_TERM_LENGTH else _word_terms.__wrapped__(word)
        elif unspaced:
            yield from ((term, term) for term in _letter_pairs(unspaced))
        else:
            pairs = (run[start : start + 2] for start in range(len(run) - 1))
            yield from ((term, term) for term in (*pairs, *run))


def _letter_pairs(run: str) -> list[str]:
    """Return each two neighbouring letters, with their vowel and tone marks."""
    letters: list[str] = []
    for character in run:
        if letters and unicodedata.category(character).startswith("M"):
            letters[-1] = (letters[-1] + character)[: MAX_TERM_LENGTH // 2]
        elif character.isalnum():
            letters.append(character)
    return [first + second for first, second in pairwise(letters)] or letters


@lru_cache(maxsize=16_384)
def _word_terms(word: str) -> tuple[tuple[str, str], ...]:
    """Return an identifier's terms: the whole, and each part."""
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
