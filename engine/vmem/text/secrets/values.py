"""Tells a secret from a placeholder, a reference or a word, by its shape and how random it is.

Patterns are compiled on first use, which keeps the import quick.
"""

import re
from binascii import a2b_base64
from functools import cache
from itertools import pairwise
from typing import NamedTuple

_QUOTED = (
    r"""[bru]?(?P<quote>\\?["'`]|(?P<curly>[“‘「]))"""
    r"""(?P<value>(?(curly)[^\n“”‘’「」]++|(?:(?!(?P=quote))(?:\\.|[^\n]))++))(?(curly)[”’」]|(?P=quote))"""
)
_BARE = (
    r"(?![\[({<=>|]|[\w.:$-]{1,80}+[(\[<](?!/))"  # not a call, an index or a type
    r"(?![\w.-]{0,40}?(?i:pass|password|pwd|secret|token|key)[=:])"  # nor the next assignment
    r"(?P<bare>(?:(?![&;,][\w.-]{1,40}+=|\\[nr\"]|</)[!#-&(-_a-~¡-ԯ]){1,4000}+)"
)
VALUE = f"(?:{_QUOTED}|{_BARE})"


class Span(NamedTuple):
    start: int
    end: int
    kind: str
    """What the mark in its place calls it. A private span has no kind, and leaves no mark."""


def value_span(match: re.Match[str]) -> tuple[int, str]:
    """Return where the `value` or `bare` group starts, and its text without what closes a sentence."""
    if bare := match.groupdict().get("bare"):
        return match.start("bare"), bare.rstrip(".,;:?)]}\\")
    return match.start("value"), match["value"]


def has(pattern: str, text: str) -> bool:
    return regex(pattern, re.IGNORECASE).search(text) is not None


@cache
def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile(pattern, flags | re.ASCII)


# Each letter, and those that commonly follow it in the words of English and of code. They make up 98% of the
# pairs in such words, and half of those in a random string.
_FOLLOWERS = """
a:abcdefgiklmnprstuvwxy b:abcdeijloprstuy c:acdefhikloprstuy d:abcdefgilmnorstuvy e:abcdefghilmnopqrstuvwxy
f:acdefilorstuy g:aeghilmnorsu h:aeilmorstuy i:abcdefgklmnoprstuvxz j:aeou k:aeilnsw l:abcdefilnopstuvy
m:abeilmopstu n:abcdefghiklmnoprstuvy o:abcdefgiklmnoprstuvwx p:adehiloprstuy q:u r:abcdefgiklmnoprstuvwy
s:acdefhiklmnopqstuwy t:abcdefhilmnoprstuwy u:abcdefgilmnoprst v:aeio w:aehilnors x:aceipt y:aceilmnpst z:aei
"""
_COMMON_PAIRS = frozenset(row[0] + letter for row in _FOLLOWERS.split() for letter in row[2:])
# Roughly the log of how much likelier each step is in a random string: a is lower case, A upper, 0 a digit.
_STEPS = {"aa": -0.3, "aA": 1.4, "a0": 1.7, "Aa": -0.2, "AA": -0.1, "A0": 1.5, "0a": 2, "0A": 1.8, "00": -0.3}
_COMMON_PAIR, _RARE_PAIR, _SYMBOL, _SEPARATOR = -0.6, 2.2, 0.8, -1.0
_ENOUGH_CHARACTERS = 200
_WORDY_SHARE = 0.55

_WORD_START = r"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))"
TERM = (
    # A key's size, a curve or a hash: secp256k1, RS256, Poly1305.
    r"(?:[A-Z]?[a-z]+|[A-Z]+)?[-_]?(?<!\d)(?:128|160|192|224|256|384|448|512|521|768|1024|1305|2048|3072|4096|25519)"
    r"(?!\d)(?:[krv]1)?"
    rf"|{_WORD_START}(?i:(?:sha|md|utf|base|argon|pbkdf|oauth|pkcs|sm|u?int|float|x?chacha|x?salsa|blake|crc"
    r"|tls|ssl|bip|ipv|http|uuid|gpt|saml|fido|ntlm|krb|oaep|mgf)v?[-_#]?\d\d?(?!\d)(?:id|url|[bdis](?![a-z]))?"
    r"|(?:rfc|iso|fips|cve|x\.?(?=509))-?\d{3,5}|[a-z]{1,2}\d{2,3}k_[a-z]+"
    r"|(?:k8s|k3s|i18n|l10n|a11y|e2e|ec2|s3|2fa|auth0|1password|hmac|ecdsa|ecdhe?|eddsa|hkdf|jw[tkse]|pkce|gcm"
    r"|cbc)(?![a-z0-9]))"
)


def randomness(value: str) -> float:
    """Score the most random stretch of a value. Words score under 3, and random text about 1 a character."""
    value = regex(TERM).sub("_", value[:_ENOUGH_CHARACTERS])
    words = [word for word in regex("[A-Z]?[a-z]{3,}").findall(value) if _is_pronounceable(word.lower())]
    if sum(map(len, words)) > _WORDY_SHARE * sum(map(str.isalnum, value)):
        return 0
    best = score = 0.0
    for first, second in pairwise(value):
        step = _class_of(first) + _class_of(second)
        if step == "!!" and first == second:  # A ruled line.
            continue
        if ord(second) == ord(first) + 1 and step != "00":  # An alphabet, written out.
            score += _COMMON_PAIR
        elif step in ("aa", "Aa", "AA"):
            score += _COMMON_PAIR if (first + second).lower() in _COMMON_PAIRS else _RARE_PAIR
        score += _STEPS.get(step, _SYMBOL if "!" in step else _SEPARATOR)
        score = max(score, 0)
        best = max(best, score)
    return best


def _is_pronounceable(word: str) -> bool:
    return all(first + second in _COMMON_PAIRS for first, second in pairwise(word))


def _class_of(character: str) -> str:
    if character.isalpha():
        return "A" if character.isupper() else "a"
    return "0" if character.isdigit() else "!" if character in "!@#$%^&*+?~" else "_"


_PLACEHOLDER = (
    r"\[redacted|\$[{(]|\{\{|^[#%]?\{.*\}$|^<.*>$|^\[.*\]$|^%\w+%$|^%(?:\(\w+\))?s\b|xxxx|\*\*\*|\.\.\.|…|•"
    r"|(?<![a-z0-9])(?:your|xxx|todo|tbd)(?![a-z0-9])|^your|[_-]here$|example|placeholder|redacted"
    r"|(?:change|replace)[_-]?(?:me|this|with)|^(.)\1*+$"
    r"|\[a-z|a-z\]|0-9\]|\\[dws][+*]|\\[xu][0-9a-f]{2}"  # a regular expression or an escape
)
_REFERENCE = (
    r"\$[a-z_][\w:.]*|(?-i:[A-Z][A-Z0-9]*(?:_[A-Z][A-Z0-9]*)+)"  # $TOKEN, DB_PASSWORD
    r"|(?:[~.]{0,2}/|[a-z]:\\|\$\w+/|\.[a-z]|--?[a-z]).*|[a-z_.-]+(?:/[a-z_.-]+\d?)+"  # a path or a flag
    r"|[\w-]+\.(?:pem|key|json|txt|ya?ml|env|p12)|[a-z.]+@[a-z.]+\.[a-z]+"
    r"|[a-z]+://.*|(?:arn|env|file|vault|secret|ssm):.*"
)
_VARIABLE = (
    r"^(?:[&*@:!]?[a-z_$][\w$]*+(?:(?:[?!]?\.|::|->)[a-z_]\w*+)++(?::\d+)?!?"  # self.token, auth.py:42
    r"|(?-i:[A-Z]\w*(?:Key|Token|Secret|Credential)[A-Za-z]{0,6})"  # Ed25519PrivateKey
    r"|[a-z_]*(?:password|passwd|pass|pwd|pw|token|key)\d?|secret\d?)$"
)
_KEYWORD = (
    r"\d{1,4}(?:[-+.:/~]\d{0,4})+|test(?-i:[A-Z_])\w+|\w*\d\w{0,2}-[a-z]{4,}"  # a range, a test, s3-backed
    r"|\d+-?(?:bits?|bytes?|chars?|characters?|digits?|days?|hours?|minutes?)(?:-[a-z]+)*"
    r"|true|false|null|none|nil|undefined|string|number|boolean|varchar|text|bytes|object|empty|blank|unset"
    r"|required|optional|hidden|masked|hashed|encrypted|unchanged|expired|invalid|incorrect|missing|unknown"
    r"|enabled|disabled|default|bcrypt|scrypt|bearer|include|same-origin|omit|inherit|write|read|keychain"
)
_CODE_OR_ID = (
    r"^[a-z][a-z+]*://|\\|\s|^(?:[~.]{1,2}/|/?(?-i:[a-z_.-]{3,}/[a-z_.-]{3,}[/\d]|(?:tmp|var|home|Users)/))"
    r"|\.(?-i:[a-z]{2,4})(?::\d+)?$|^[\w.=]{2,}[(\[]|[(\[,=].*[(\[,=].*[(\[,=]|^0x(?![0-9a-f]{64}$)[0-9a-f]+\b|%[\d.(]*[sdrx].*%"
    r"|^(?-i:(?:req|msg|toolu|call|ses|cus|evt|org|user|run|resp|chatcmpl|sha\d+)[_-]|[a-z_]+(?:\.[a-z_]\w*)+$)"
    r"|^(?-i:(?:[a-z]+\d{0,3}[_.-]+){2,}[a-z]*\d{0,4}|_*(?:[A-Z]+\d{0,3}_+)+[A-Z]*\d{0,4})$"  # snake_case
)
_SENTENCE = r"[^ -~]|\b(?:a|an|the|is|be|to|of|in|for|not|no|see|ask|from|must|enter|password|token|key)\b"


def is_generated(value: str, least: float) -> bool:
    """Check whether a value scores at least this much for randomness, and is no path, id or piece of code."""
    return randomness(value) >= least and is_filled_in(value) and not has(_CODE_OR_ID, value)


def is_chosen(value: str) -> bool:
    """Check whether a value is a word and a number, as the passwords that people make up are."""
    return has(r"^[a-z]{3,}+[@#$%&*!_]?\d{1,8}+[@#$%&*!]*$", value) and is_odd_word(value)


def is_filled_in(value: str) -> bool:
    return not has(_PLACEHOLDER, value)


def is_literal(value: str) -> bool:
    """Check that a value is no placeholder, reference, technical term or sentence."""
    if len(value) < 4 or not is_filled_in(value):
        return False
    if " " in value or not has("[a-z0-9]", value):
        return not has(_SENTENCE, value)
    if is_generated(value, 9):
        return True
    is_variable = has(_VARIABLE, value) and not value[-1].isdigit()
    is_term = regex(TERM).search(value) and randomness(value) < 5
    return not is_variable and not is_term and not has(f"^(?:{_REFERENCE}|{_KEYWORD})$", value)


def is_odd_word(value: str) -> bool:
    """Check that a value is a literal, and has digits or symbols that a word or a variable would not."""
    if len(value) < 6 or " " in value:
        return False
    has_oddity = has(r"\d|[a-z][!@#$%^&*+]++[a-z]", value) and not has(_VARIABLE, value)
    return (has_oddity or is_generated(value, 7)) and is_literal(value)


def is_opaque(value: str) -> bool:
    """Check that a value is like a key, and unlike a name such as `billing-creds-v2`."""
    piece = r"[a-z]++\d{0,2}+|20\d{6}|\d{1,4}+[a-z]?+"
    is_name = has(rf"^[a-z]++(?:\d?|\d{{0,2}}(?:[_.:/-](?:{piece}))++)$|^\d{{1,15}}$", value)
    return len(value) >= 8 and (is_generated(value, 7) or not is_name) and is_odd_word(value)


def is_scrambled(value: str) -> bool:
    """Check that a value switches between letters, digits and symbols as a password manager's do."""
    pieces = len(regex("[A-Z]?[a-z]+|[A-Z]+|[0-9]+|.").findall(value))
    return len(value) / pieces < 2.2 and not has(r"^[a-z_.]+[(\[].*[)\]][,;]?$", value) and is_literal(value)


def is_base64_login(value: str) -> bool:
    try:
        login = a2b_base64(value).decode()
    except ValueError:
        return False
    return login.isprintable() and ":" in login


def is_token(value: str) -> bool:
    is_words = regex(r"[a-z]++\d{0,2}(?:[_.-](?:[a-z]++\d{0,2}|\d{1,4}))*+").fullmatch(value)
    is_stand_in = has("xxxxxx|00000000000|example|your[_-]|[_-]here$", value)
    return not is_words and not is_stand_in
