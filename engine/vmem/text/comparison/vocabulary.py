"""The lexicon, compiled on first use into the forms in which words are looked up."""

import re
import unicodedata
from functools import cache, lru_cache

from vmem.text.comparison import lexicon, quantities
from vmem.text.scripts import CJK
from vmem.text.stop_words import CHINESE_STOP_CHARACTERS, STOP_WORDS
from vmem.text.terms import query_terms

CHINESE = re.compile(f"[{CJK}]")

_CLASSES = {
    "filler": lexicon.FILLERS,
    "verb": lexicon.VERBS,
    "link": lexicon.LINKS,
    "preposition": lexicon.PREPOSITIONS,
    "circumstance": lexicon.CIRCUMSTANCES,
    "negation": lexicon.NEGATIONS,
    "contrast": lexicon.CONTRASTS,
    "condition": lexicon.CONDITIONS,
    "break": lexicon.CLAUSE_BREAKS,
    "earlier": lexicon.EARLIER,
    "later": lexicon.LATER,
}


def plainly(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    pattern, rewrites = _rewrites()
    if pattern.search(text):
        for phrase, plain in rewrites:
            text = phrase.sub(plain, text)
    return text


@lru_cache(maxsize=16_384)
def look_up(word: str) -> tuple[str, str]:
    """The key by which a word is compared, shared with its inflections and synonyms, and its class."""
    lower, stem = word.casefold(), _stem(word)
    key = _synonyms().get(stem, stem)
    if lower in lexicon.DENYING_FORMS:
        return key, "negation"
    if lower in lexicon.CHANGES:
        return key, "change"
    plain = "stop" if lower in STOP_WORDS or lower in CHINESE_STOP_CHARACTERS else "word"
    return key, _classes().get(stem) or _classes().get(key, plain)


@cache
def keys_of(words: frozenset[str]) -> frozenset[str]:
    return frozenset(look_up(word)[0] for word in words)


@cache
def contradiction_groups() -> dict[str, int]:
    return {_stem(choice[0]): number for number, group in enumerate(lexicon.RIVALS) for choice in group}


@cache
def token_pattern() -> re.Pattern[str]:
    """Chinese is cut into listed words and single characters."""
    listed = {*_classes(), *_synonyms(), *lexicon.CHANGES, *lexicon.EVENTS, *lexicon.CHINESE_WORDS}
    chinese = sorted(
        (word for word in listed if len(word) > 1 and CHINESE.match(word)), key=len, reverse=True
    )
    letter = rf"[^\W{CJK}]"
    return re.compile(
        rf"(?=[{CJK}])(?:{'|'.join(chinese)})|(?=\w){quantities.PATTERN}"
        rf"|[{CJK}]|(?:--|[/.@])?{letter}++(?:[-./:]{letter}++)*+[+#]*|(?P<pause>[,;:()—]| - )"
    )


def _stem(word: str) -> str:
    lower = word.casefold()
    return next(iter(query_terms(lower))) if lower.isascii() and lower.isalpha() else lower


@cache
def _synonyms() -> dict[str, str]:
    choices = (*lexicon.SYNONYMS, *(choice for group in lexicon.RIVALS for choice in group))
    return {_stem(word): _stem(choice[0]) for choice in choices for word in choice}


@cache
def _classes() -> dict[str, str]:
    return {_stem(word): name for name, words in _CLASSES.items() for word in words}


@cache
def _rewrites() -> tuple[re.Pattern[str], list[tuple[re.Pattern[str], str]]]:
    any_phrase = re.compile("|".join(phrase for phrase, _ in lexicon.REWRITES), re.IGNORECASE)
    return any_phrase, [(re.compile(phrase, re.IGNORECASE), plain) for phrase, plain in lexicon.REWRITES]
