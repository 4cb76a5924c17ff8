"""Says from wording alone whether two close texts are the same or disagree. It is narrow on purpose.

They disagree only if they have the same subject, and one value or a negation differs. A cosine cannot tell,
since opposites score higher than paraphrases. Everything subtler is left to the chat model.
"""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from vmem.errors import Message
from vmem.text.sentences import sentence_spans
from vmem.text.terms import CHINESE_STOP_CHARACTERS, CJK, STOP_WORDS, query_terms

MIN_COSINE = 0.70

_SAME_COSINE = 0.86
_TRANSLATION_COSINE = 0.82
_LONGEST_TEXT = 100_000
_LONGEST_CLAIM = 30

_CHINESE = re.compile(f"[{CJK}]")
_DIGITS = "零一二三四五六七八九"
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_SECONDS = {"ms": 0.001, "s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60, "h": 3600, "hour": 3600}
_SECONDS |= {"day": 86_400, "week": 604_800, "month": 2_592_000}
_SECONDS |= {"毫秒": 0.001, "秒": 1, "分钟": 60, "小时": 3600, "天": 86_400, "周": 604_800, "月": 2_592_000}
_NUMBER = (
    rf"(?P<number>(?<![a-z_])v?\d+(?:[.:,]\d+)*|\b(?:{'|'.join(_NUMBER_WORDS)})\b"
    rf"|(?<=[周期])[{_DIGITS}]|[{_DIGITS}两十]+(?=[个次天秒分小周位点条人名年]))"
    rf"(?:\s?个?(?P<unit>{'|'.join(sorted(_SECONDS, key=len, reverse=True))})s?(?![a-z]))?"
)
NEGATION = (
    r"(?P<negation>\b(?:not|never|no longer|no|without|cannot|avoid|\w+n't"
    r"|forbidden|banned|blocked|prohibited|disabled|off|optional)\b"
    r"|不(?:要|能|得|许|可以|允许|再|需要|用)?|禁止|严禁|没有?|无需|[别勿]|关闭|禁用)"
)
# What these add is only that nothing is negated, or that the rule is new.
_FILLER = (
    r"(?P<filler>\b(?:always|every|gets?|allowed|enabled|requires?d?|needs?|must|should|now|instead)\b"
    r"|必须|需要|应该|可以|允许|开启|启用|现在|已经|仍然|一律|统一)"
)
_TOKEN = re.compile(
    rf"{_NUMBER}|{NEGATION}|{_FILLER}|(?:使用|[改换][成为用]|迁到)|[{CJK}]|[^\W{CJK}]+(?:[-./@+#:][^\W{CJK}]+)*"
)
# A claim ends where its reason, or what it is preferred to, begins.
_ASIDE = re.compile(
    r";|,(?!\d| ?(?:再|然后|then))|\s[-—–]\s|\(|\b(?:because|since|so that|rather than|instead of)\b|因为"
    r"|\b(?:and|but) (?=not\b|never\b)"
)
# How a person brings in a rule, or takes one back, is no part of what it claims.
_LEAD_IN = re.compile(
    r"^(?:(?:(?:actually|also|and|btw|ok|okay|please)\b,?|(?:no|wait),|remember[,:]|记住[,:]?|还是|请) ?"
    r"|(?:from now on|going forward|from here on|in (?:the )?future,|as a rule|[以今]后|从现在(?:起|开始))"
    r",? ?)+|,? (?:from now on|going forward|any ?more)$"
)
_CONDITION = re.compile(r"(?:if|when|for|in|on|after|before)\b|如果|当|在|.*[时后前里中下]$")
_LEADS_TO_A_VALUE = {"is", "are", "be", "in", "on", "to", "with", "from", "as", "by", "at", "use", "uses"}
_LEADS_TO_A_VALUE |= {*"是为用在按走到", "使用", "改成", "改为", "改用", "换成", "迁到"}
_USES = {"use", "uses", "用", "使用"}
_OPEN_ENDED = {*_USES, "to"}
_OPPOSITES = ({"before", "after"}, {"up", "down"}, {"前", "后"})
_REJECTED = re.compile(r"(?:\b(?:not|never|no|rather than|instead of)\b|而不是|不再?用|不要用?|不是)([^,;]*)")
_CHANGE = re.compile(
    r"\b(?:(?:moved|switched|migrated|changed|renamed|bumped|raised|lowered)\b.{0,60}?\bto"
    r"|replaced (?:by|with)|(?P<by>replaced))\b|[改换][成为用到]|迁[移到]"
)
_PERIODS = {"hourly": "hour", "daily": "day", "nightly": "day", "night": "day"}
_PERIOD = re.compile(r"\b(?:(?:once )?(?:an?|every) (minute|hour|day|night|week)|hourly|daily|nightly)\b")
_ORDER = {"before", "after", "先"}
_GRAMMAR = (STOP_WORDS | CHINESE_STOP_CHARACTERS) - {*_ORDER, "only", "all", "up", "down", "under", "over"}


class Verdict(Struct, frozen=True):
    kind: Literal["same", "disagree"]
    reason: str


class _Word(Struct, frozen=True):
    key: str
    text: str
    is_number: bool
    place: int
    lead: str | None
    """The word of grammar that it follows, or None if it follows another word of the claim."""

    @property
    def is_value(self) -> bool:
        return self.lead in _LEADS_TO_A_VALUE


class _Claim(Struct, frozen=True):
    words: tuple[_Word, ...]
    negation: str

    @property
    def keys(self) -> list[str]:
        return [word.key for word in self.words]

    @property
    def numbers(self) -> set[str]:
        return {word.key for word in self.words if word.is_number}


_Sides = tuple[tuple[_Claim, list[_Word]], tuple[_Claim, list[_Word]]]
"""Two claims, each with the words that the other lacks."""


def compare(a: str, b: str, cosine: float | None, titles: tuple[str, str] = ("", "")) -> Verdict | None:
    """Return None for texts that are merely related. `cosine` is the default model's, if there is one."""
    if (cosine is not None and not cosine >= MIN_COSINE) or max(len(a), len(b)) > _LONGEST_TEXT:
        return None
    if titles[0] != titles[1] and not _same_subject(titles, (a, b)):
        return None
    left, right = _sentences(a), _sentences(b)
    shared = set(left) & set(right)
    one, other = ([sentence for sentence in own if sentence not in shared] for own in (left, right))
    # Among other sentences that differ too, a pair that looks alike is mostly about different things.
    lone = len(one) == len(other) == 1 or (min(len(left), len(right)) == 1 and one and other)
    if lone and (reason := _disagreement(one[0], other[0])):
        return Verdict("disagree", reason)
    return _sameness(" ".join(left), " ".join(right), cosine)


def _same_subject(titles: tuple[str, str], texts: tuple[str, str]) -> bool:
    """Check that each note says what the other's title does: a title names a subject, or negates a list."""
    words = [set(_claim(_plain(title)).keys) for title in titles]
    if bool(_claim(_plain(titles[0])).negation) != bool(_claim(_plain(titles[1])).negation):
        return False
    said = [own | set(_claim(_plain(text)).keys) for own, text in zip(words, texts, strict=True)]
    return words[0] <= said[1] and words[1] <= said[0]


def _disagreement(a: str, b: str) -> str:
    if a.endswith("?") or b.endswith("?"):
        return ""
    x, y = _claim(_main_clause(a)), _claim(_main_clause(b))
    if x.keys == y.keys and x.negation == y.negation and _claim(a).numbers != _claim(b).numbers:
        x, y = _claim(a), _claim(b)  # The number stands in an aside, as in ", kept for 24 hours".
    shared = len(set(x.keys) & set(y.keys))
    if not shared or max(len(x.words), len(y.words)) > _LONGEST_CLAIM:
        return ""
    only_x, only_y = ([w for w in one.words if w.key not in other.keys] for one, other in ((x, y), (y, x)))
    # Chinese is read by the character, and its words take two.
    width = 2 if _CHINESE.search(a) and _CHINESE.search(b) else 1
    if bool(x.negation) != bool(y.negation):
        # With a word of its own on each side, one may be the other's exception.
        extra = len(only_x) + len(only_y)
        alike = not extra or (not (only_x and only_y) and extra <= width and shared >= max(2 * width, 3))
        return Message('only one says "{word}"', word=x.negation or y.negation) if alike else ""
    if x.negation:
        return ""
    if not (only_x or only_y):
        in_order = _ORDER & set(x.keys)
        return Message("the order differs") if in_order and x.keys != y.keys else ""
    if _rejects(a, x, y, only_y) or _rejects(b, y, x, only_x):
        return Message("one rules out what the other says")
    if _supersedes(a, x, y, only_y, width) or _supersedes(b, y, x, only_x, width):
        return Message("one says that this has changed")
    if not (only_x and only_y):
        return ""
    sides = ((x, only_x), (y, only_y))
    if x.numbers and y.numbers and x.numbers != y.numbers:
        differs = _is_other_number(sides, shared, width)
        only_x, only_y = ([word for word in own if word.is_number] for _, own in sides)
    else:
        differs = _is_other_value(sides, width)
    left, right = (("" if width > 1 else " ").join(word.text for word in own) for own in (only_x, only_y))
    return Message("one says {left} and the other {right}", left=left, right=right) if differs else ""


def _rejects(sentence: str, claim: _Claim, other: _Claim, only_other: list[_Word]) -> bool:
    """Tell whether a sentence goes on to say "not X", where X is all that the other claim has besides."""
    rejected = _REJECTED.search(sentence, len(_main_clause(sentence)))
    named = set(_claim(rejected[1]).keys) if rejected else set()
    own = {word.key for word in only_other}
    return bool(named & own) and len(own - named) <= 1 and len(set(claim.keys) - set(other.keys)) <= 4


def _supersedes(sentence: str, claim: _Claim, other: _Claim, only_other: list[_Word], width: int) -> bool:
    """Tell whether a sentence announces a new value for what the other claim opens with."""
    if not (change := _CHANGE.search(sentence)):
        return False
    new = _claim(sentence[: change.start()] if change["by"] else _main_clause(sentence[change.end() :])).keys
    same_subject = (
        other.keys[: 2 * width - 1] == [key for key in other.keys if key in claim.keys][: 2 * width - 1]
    )
    return same_subject and len(only_other) <= 3 * width and bool(new) and new[-1] not in other.keys


def _is_other_number(sides: _Sides, shared: int, width: int) -> bool:
    """Tell whether one number differs, and both count the same thing of the same subject."""
    numbers = [[word for word in own if word.is_number] for _, own in sides]
    if any(len(own) != 1 for own in numbers):
        return False
    (x, one), (y, other) = ((claim, own[0]) for (claim, _), own in zip(sides, numbers, strict=True))
    timed = one.key.endswith("s")
    # In "worker 3 runs the import", the number names the subject.
    named = not (timed or one.is_value) and one.place == 1 and len(x.words) + x.words[-1].is_value > 3
    if timed != other.key.endswith("s") or named:
        return False
    rest = [[word for word in own if not word.is_number] for _, own in sides]
    if not (rest[0] or rest[1]):
        return True
    if not all(word.text.isalpha() for own in rest for word in own):
        return False
    # Verbs may differ, as in "expire after" and "are valid for". The subject and the unit may not.
    early = [word for own in rest for word in own if word.place < 2 * width]
    opening = x.keys[:width] == y.keys[:width] and all(w.lead or w.text.endswith(("s", "ed")) for w in early)
    after = [claim.keys[claim.words.index(number) + 1 :] for claim, number in ((x, one), (y, other))]
    return opening and after[0] == after[1] and max(map(len, rest)) <= 2 * width and shared >= width


def _is_other_value(sides: _Sides, width: int) -> bool:
    """Tell whether the claims differ in one short run of words, which stands where a value does."""
    (x, one), (y, other) = sides
    for claim, own in sides:
        run = claim.words[own[0].place :][: len(own)]
        if run != tuple(own) or not all(word.lead is None for word in own[1:]) or len(own) > 2 * width:
            return False
    if {one[0].key, other[0].key} in _OPPOSITES:
        return True
    if not one[0].place or one[0].place != other[0].place or not (one[0].is_value and other[0].is_value):
        return False
    # A project uses and depends on many things, but only one of them for a given purpose.
    open_ended = {one[0].lead, other[0].lead} <= _OPEN_ENDED or x.keys[one[0].place - 1] == "depend"
    return not open_ended or (one[-1] is not x.words[-1] and other[-1] is not y.words[-1])


def _sameness(a: str, b: str, cosine: float | None) -> Verdict | None:
    x, y = _claim(a), _claim(b)
    if x.numbers != y.numbers or bool(x.negation) != bool(y.negation) or not (x.words and y.words):
        return None
    if bool(_CHINESE.search(a)) != bool(_CHINESE.search(b)):
        close = cosine is not None and cosine >= _TRANSLATION_COSINE
        return Verdict("same", Message("one reads like a translation of the other")) if close else None
    small, large = sorted((set(x.keys) - {"use"}, set(y.keys) - {"use"}), key=len)
    needed = 0.6 if cosine is not None and cosine >= _SAME_COSINE else 0.85
    # "A calls B" and "B calls A" have the same words, while "A is B" can be turned round.
    one, other = ([key for key in dict.fromkeys(claim.keys) if key in small] for claim in (x, y))
    equates = any(word.lead in ("is", "are", "as", "是") for word in (*x.words, *y.words))
    turns = range(min(len(one), _LONGEST_CLAIM) if equates and not _ORDER & large else 1)
    swapped = not any(one[n:] + one[:n] == other for n in turns)
    if small and small <= large and len(small) >= needed * len(large) and not swapped:
        return Verdict("same", Message("they say it in much the same words"))
    return None


def _sentences(text: str) -> list[str]:
    return [_LEAD_IN.sub("", _plain(text[start:end]).rstrip(".。!")) for start, end in sentence_spans(text)]


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())


def _main_clause(sentence: str) -> str:
    """Drop an aside. A label or a condition in front of the claim stays with it."""
    first, *rest = _ASIDE.split(sentence, maxsplit=2)
    return " ".join([first, *rest[:1]]) if _CONDITION.match(first) else first


@lru_cache(maxsize=512)
def _claim(text: str) -> _Claim:
    words: list[_Word] = []
    negations, lead = [], None
    text = _PERIOD.sub(lambda found: f"every 1 {_PERIODS.get(found[1] or found[0], found[1])}", text)
    for token in _TOKEN.finditer(text):
        spelled, number = token[0], token["number"]
        if token["negation"]:
            negations.append(spelled)
        elif spelled in _LEADS_TO_A_VALUE:
            # "Use" is all that "Use tabs" has for a subject.
            words += [_Word("use", spelled, False, 0, None)] if spelled in _USES and not words else []
            lead = spelled
        elif token["filler"] or spelled in _GRAMMAR:
            lead = lead or spelled
        else:
            key = _amount(number, token["unit"]) if number else next(iter(query_terms(spelled)), spelled)
            words.append(_Word(key, spelled, bool(number), len(words), lead))
            lead = None
    return _Claim(tuple(words), negations[0] if len(negations) % 2 else "")


def _amount(number: str, unit: str | None) -> str:
    """Spell a number in digits, and a duration in seconds."""
    if number in _NUMBER_WORDS:
        number = str(_NUMBER_WORDS.index(number))
    elif _CHINESE.match(number):
        tens, ten, ones = number.replace("两", "二").rpartition("十")
        number = str(10 * (_DIGITS.find(tens or "一") if ten else 0) + _DIGITS.find(ones or "零"))
    number = number.removeprefix("v").replace(",", "")
    return f"{float(number) * _SECONDS[unit]:g}s" if unit and re.fullmatch(r"\d+(\.\d+)?", number) else number
