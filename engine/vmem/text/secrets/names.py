"""Finds the names of secrets, and tells those that hold one from those that only mention one."""

import string
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from vmem.text.secrets.patterns import has, regex
from vmem.text.secrets.randomness import randomness

Rank = Literal["holds", "mentions", "weak"]
"""As in `DB_PASSWORD`, in `PASSWORD_READONLY` or `MAPS_KEY`, and in a bare `key` or `pass`."""

_FOREIGN_PASSWORDS = "密码|密碼|口令|パスワード|비밀번호|пароль|contraseña"
_FOREIGN_KEYS = "密钥|秘钥|密鑰|金鑰|私钥|令牌|授权码|凭证|凭据"
STEMS = rf"pass|pw|psk|sk\b|secret|token|key|cred|auth|bearer|cookie|pat|{_FOREIGN_PASSWORDS}|{_FOREIGN_KEYS}"
_PASSWORD = (
    rf"pass_?(?:wor[dt]|wd|phrase|code)|{_FOREIGN_PASSWORDS}|(?<![a-z])(?:pwd?|psk)(?![a-z])"
    r"|(?:db|pg|sql|redis|mongo|smtp|mail|ftp|ssh|admin|root|user|auth|proxy|store|default|key|become|bind)"
    r"_?(?:pass|pwd?)(?![a-z])"
)
_KEY = (
    rf"secret(?!ar)|token(?![a-z])|credentials?|{_FOREIGN_KEYS}|(?<![a-z])(?:authorization|cookie)(?![a-z])"
    r"|(?:api|access|secret|private|signing|encryption|master|licen[sc]e|account|app|auth|subscription)_?key"
)
_STAGE = "(?:_(?:prod|production|staging|dev|test|live|old|new|value|base|v))?"
_HARMLESS = (
    r"^(?:has|is|use|no|needs?|requires?|show|hide|allow|with|include|max|min|num)_|(?:^|_)pub(?:lic|lishable)?_"
    r"|(?:^|_)(?:[be]os|pad|unk|sep|cls|mask|stop|start|end|next|page|continuation|cancellation|design|per)_token"
    r"|(?:^|_)(?:cache|primary|foreign|sort|partition|idempotency|object|row|routing|dedupe?|gpg|host|s|lookup)_key"
    r"|_(?:ids?|arn|hash|digest|fingerprint|name|file|path|dir|url|uri|type|version|algorithm|pattern|regex)$"
)
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_.-"
_BASE64 = string.ascii_letters + string.digits + "+/"
_LONGEST_SIDE = 48


class Name(NamedTuple):
    text: str
    start: int
    end: int
    kind: Literal["password", "secret"]
    """People choose passwords and machines make keys, so each has its own tests."""
    rank: Rank


def is_secret_name(name: str) -> bool:
    """Check whether a key such as `password` or `apiKey` holds a secret itself, unlike `token_limit`."""
    found = _classified(name[-2 * _LONGEST_SIDE :])
    return found is not None and found[1] == "holds"


def names_in(text: str) -> Iterator[Name]:
    # Lower case is searched several times faster than any case. Only İ would change its length.
    lowered, end = text.replace("İ", "i").lower(), 0
    while stem := regex(STEMS).search(lowered, end):
        before, end = text[max(end, stem.start() - _LONGEST_SIDE) : stem.start()], stem.end()
        start = stem.start()
        if stem[0].isascii():
            start -= len(before) - len(before.rstrip(_NAME_CHARACTERS))
            rest = regex(r"(?:\w|[.-](?=\w)){0,48}").match(text, end)
            end = rest.end() if rest else end
        name = text[start:end]
        phrase = name.rstrip(string.digits)
        # In "API key" and "public key", the word before says what it is.
        if name.lower() in ("key", "keys") and text[start - 1 : start] == " ":
            before = text[max(0, start - 14) : start - 1]
            phrase = f"{before[len(before.rstrip(string.ascii_letters)) :]} {name}"
        found = _classified(phrase)
        if found and not _is_chance(text, stem.start()):
            yield Name(name, start, end, *found)


def _is_chance(text: str, place: int) -> bool:
    """Check whether a name's letters merely turn up in a run of base64."""
    before, after = text[max(0, place - 30) : place], text[place : place + 30]
    run = before[len(before.rstrip(_BASE64)) :] + after[: len(after) - len(after.lstrip(_BASE64))]
    return len(run) >= 20 and after[0] in _BASE64 and randomness(run) > 14


@lru_cache(maxsize=4096)
def _classified(name: str) -> tuple[Literal["password", "secret"], Rank] | None:
    words = "_".join(regex("[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\0-\x7f]+").findall(name)).lower()
    if has(_HARMLESS, words):
        return None
    if has(f"(?:{_PASSWORD}){_STAGE}$", words):
        return "password", "holds"
    if has(f"(?:{_KEY}){_STAGE}$", words):
        return "secret", "holds"
    if has(_PASSWORD, words) or has("_pass$", words):
        return "password", "mentions"
    if has(_KEY, words) or (" " not in name and has("[a-z]_?key(?:_|$)|_pat$|^bearer$|^creds$", words)):
        return "secret", "mentions"
    if words == "pass":
        return "password", "weak"
    return ("secret", "weak") if has("(?:^|_)(?:keys?|tokens|auth|pat|sk)(?:_|$)", words) else None
