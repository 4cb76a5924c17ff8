"""Tells a generated string from a word, an identifier or a technical term."""

from itertools import pairwise

from vmem.text.secrets.patterns import regex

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
