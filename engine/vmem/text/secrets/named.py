"""Finds the secrets that a name gives away, by three rules.

What is assigned to the name goes if it can be a secret at all. What is merely near the name, or in its column
of a table, goes if it looks generated. Each part of the text is read a bounded number of times.
"""

import re
import string
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from vmem.text.secrets.values import (
    VALUE,
    Span,
    has,
    is_base64_login,
    is_chosen,
    is_generated,
    is_literal,
    is_odd_word,
    is_opaque,
    is_scrambled,
    randomness,
    regex,
    value_span,
)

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
    """Find the names of secrets, and tell those that hold one from those that only mention one."""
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


REACH_AFTER, WEAK_REACH_AFTER, REACH_BEFORE = 160, 40, 30

_SPACE = r"[ \t\xa0\u3000]{0,40}+"
_LINK = (
    r"""(?:\\?["'`]\]?|\*\*)?(?:"""
    rf"""(?P<pair>[,\s]{{1,40}}+["']?value["']?{_SPACE}[:=]{_SPACE}|>(?=[^\s<>]{{1,200}}+</))"""
    r"|(?: ?[(（\[][^\n()（）\[\]]{1,30}+[)）\]])?"
    rf"(?P<sign>: ?[\w&\[\]| ]{{1,30}}+= ?|{_SPACE}(?:[:?]=|=>|[:：](?!:)(?:\*\*)?|[=＝]){_SPACE})"
    r"|(?P<said>(?i:(?: (?:for|of|to|on)(?: [\w.@'-]{1,40}+){1,6}?)?"
    r" (?:(?:is |was )?(?:set|changed|reset) to|is|was)(?: now| still| just)?:? )"
    rf"| ?(?:就?是|[为為]|(?:已经?)?(?:修改|改|设置|设|重置|换)[为成]了?)[:：]?{_SPACE})"
    r"""|[,(] ?(?=["'])|(?:[\s|*>—→-]|[.`]{3}|</?\w{1,9}>|[:：](?=\s)){1,40}+|(?<![ -~]))"""
)
_LABEL = r"(?:[A-Z]?[a-z]{2,20}+|[A-Z]{2,20}+|\d{1,3}+|[_.-]){1,9}+(?<=[\w.-]{3})"
# A word, without the `name=` or `<tag>` before it and the `&next=` or `</tag>` after it.
_FIELD = (
    r"(?:[!-~]{0,7}+[^!-~]++){1,40}+"  # Words that are too short are passed over in one step.
    rf"""|(?:\\[nrt"]|</?\w{{1,20}}>"""
    rf"""|[<(\[{{|$&;,?>+#]{{0,2}}+(?:!\[)?{_LABEL}"""
    r"(?::-|[=:](?!//)|[(\[>])(?=[^\s=])|[(\[{<>|=:])"
    rf"""|(?P<field>(?:(?![&;,?]{_LABEL}[=:]|</|\]\]>|\\[nrt"])[!#-&(-_a-{{}}~])++)"""
    r"|."
)
_IDENTIFIES = (
    r"(?:(?<![a-z])(?:u?u?id|commit|sha\d*|md5|hash|digest|checksum|fingerprint|etag|nonce|salt|rev(?:ision)?"
    r"|version|integrity|request|trace|pod|image|branch|user(?:name)?|pub(?:lic)?[ _]?key|ssh-\w+)"
    r"|(?-i:[a-z]Id)|提交|编号|公钥)(?: is)?[^a-z\n|]{0,5}\Z"
)
_CELL_BORDERS = (r"\|", "\t", ",", r" {2,}")


def named_secrets(text: str) -> Iterator[Span]:
    scanned = {"password": 0, "secret": 0, "weak": 0}
    assigned_until = table_end = 0
    for name in names_in(text):
        if name.start >= assigned_until and (assigned := _assigned(text, name)):
            assigned_until = assigned.end
            yield assigned
        reader = "weak" if name.rank == "weak" else name.kind
        near, scanned[reader] = _nearby(text, name, scanned[reader])
        yield from near
        if name.rank == "holds" and name.start >= table_end:
            cells, table_end = _columns_under(text, name)
            yield from cells


def heads_secret_column(line: str) -> bool:
    """Check whether a line could be the header of a table with a column of secrets."""
    if "=" in line or not regex(STEMS).search(line.lower()):
        return False
    titles = [title.strip(' *`"') for title in regex("|".join(_CELL_BORDERS)).split(line.strip())]
    return len(titles) > 1 and any(map(is_secret_name, titles))


def _assigned(text: str, name: Name) -> Span | None:
    """Return the value that stands right after the name."""
    is_variable = name.text.isupper() and text.startswith("=", name.end)
    # A password manager's output is full of brackets, which would otherwise pass for code.
    if is_variable and (line := regex(r"(?m)=([!#-&(-~]{12,128}+)\r?$").match(text, name.end)):  # noqa: SIM102
        if name.rank == "holds" and is_scrambled(line[1]):
            return Span(*line.span(1), name.kind)
    if not (match := regex(_LINK + VALUE).match(text, name.end)):
        return None
    start, value = value_span(match)
    if value.lower() in name.text.lower() or not _test_for(name, match, value)(value):
        return None
    return Span(start, start + len(value), name.kind)


def _test_for(name: Name, match: re.Match[str], value: str) -> Callable[[str], bool]:
    """Choose how odd a value must look, by what else the syntax would allow in its place."""
    is_flag, is_quoted = name.text.startswith("--"), bool(match["value"])
    is_linked = match["sign"] or match["said"] or match["pair"] or is_flag
    only_a_value_fits = match["pair"] or (match["sign"] == "=" and (name.text.isupper() or is_flag))
    if name.kind == "password":
        if name.rank != "holds" or not is_linked:
            # `PASS: Case12` and `first_pass=draft2` are about other passes.
            is_other_pass = name.rank != "holds" and has("pass$", name.text) and name.text != "pass"
            may_be_chosen = not is_other_pass and (name.rank == "holds" or match["sign"])
            least = 5 if is_linked and not is_other_pass else 7
            return lambda value: bool(may_be_chosen and is_chosen(value)) or _is_password(value, least)
        ends_line = match.string[match.end() : match.end() + 1] in "\r\n"
        is_yaml_word = (
            match["sign"] == ": " and ends_line and has("^(?-i:[a-z]{6,})(?<!ed|ly)(?<!ing)$", value)
        )
        is_yaml_word = is_yaml_word and has("(?-i:password|PASSWORD)$", name.text)
        return is_literal if only_a_value_fits or is_quoted or is_yaml_word else is_odd_word
    if name.rank != "holds" or not is_linked:
        return lambda value: "auth" in name.text and is_base64_login(value)
    if only_a_value_fits or (is_quoted and has("(?:key|.secret)$", name.text) and not is_secret_name(value)):
        return lambda value: len(value) >= 8 and is_literal(value)
    return (lambda value: is_generated(value, 5)) if match["said"] and not is_quoted else is_opaque


def _is_password(value: str, least: float) -> bool:
    return (
        len(value) >= 8 and is_generated(value, least) and not has("^[0-9a-f]{1,12}$|^[0-9a-f]{40}$", value)
    )


def _is_key(value: str) -> bool:
    return has(r"^[\w+/.-]{16,}=*$", value) and is_opaque(value)


def _nearby(text: str, name: Name, scanned: int) -> tuple[list[Span], int]:
    """Return the secrets within reach of the name and past `scanned`, and how far the text was read."""
    is_weak = name.rank == "weak"
    first, last = name.start - (0 if is_weak else REACH_BEFORE), name.end
    last += WEAK_REACH_AFTER if is_weak else REACH_AFTER
    # Reading starts at the start of a line or far enough back, so that no word is met by its middle.
    position = max(scanned, text.rfind("\n", max(0, name.start - 300), name.start) + 1, name.start - 300)
    spans: list[Span] = []
    fields = regex(_FIELD)
    shortest = 8 if name.kind == "password" or "auth" in name.text.lower() else 12
    if position > last or not regex(f"[!-~]{{{shortest}}}").search(text, position, last + shortest):
        return spans, scanned
    while position <= last and (match := fields.match(text, position)):
        start, position = match.span()
        field = (match["field"] or "").rstrip(".,;:?)]}>\\")
        if len(field) >= shortest and position >= first and _is_secret_near(text, name, start, field):
            spans.append(Span(start, start + len(field), name.kind))
    return spans, position


def _is_secret_near(text: str, name: Name, start: int, field: str) -> bool:
    before = text[max(0, start - 30) : start]
    if start <= name.start < start + len(field) or (start > name.start and has(_IDENTIFIES, before)):
        return False
    if start < name.start and not has(r"^[^\n=:,;|]*$", text[start + len(field) : name.start]):
        return False
    if has(r"^[0-9a-f-]+$", field):
        # Commits, digests and ids are everywhere, so these need a length and a name that fit a key.
        digits = len(field.replace("-", ""))
        fits = len(field) == 32 if name.rank == "weak" else digits >= 16 and digits != 40
        return (
            fits
            and has("[a-f]", field)
            and has(r"^(?!0123456789).*\d", field)
            and not has(_IDENTIFIES, before)
        )
    if name.kind == "password" and name.rank != "weak":
        return is_generated(field, 6) or (is_chosen(field) and has("[@!$%&*]", field))
    if has("basic $", before) and is_base64_login(field):
        return True
    return len(field) >= (16 if name.rank == "weak" else 12) and is_generated(field, 8)


def _columns_under(text: str, name: Name) -> tuple[list[Span], int]:
    """If the name heads a column, return the secrets in the table, and where the table ends."""
    line_start = text.rfind("\n", max(0, name.start - 500), name.start) + 1
    rows = regex(r"([^\n]{1,1000}+)\n?")
    header = rows.match(text, line_start)
    if not header or header.end() < name.end:
        return [], name.end + 500
    if "=" in header[1]:
        return [], header.end()
    border = next((regex(border) for border in _CELL_BORDERS if has(border, header[1].strip())), None)
    titles = [title.strip(' *`"') for title in border.split(header[1])] if border else []
    columns = [
        place for place, title in enumerate(titles) if has(r"^[^=:(.]+$", title) and is_secret_name(title)
    ]
    columns = columns if sum(map(bool, titles)) > 1 and not header[1].rstrip().endswith(",") else []
    spans, end = [], header.end()
    while (
        border
        and columns
        and (row := rows.match(text, end))
        and len(cells := border.split(row[1])) == len(titles)
    ):
        for value in (cells[place].strip(' *`"\r') for place in columns):
            if is_generated(value, 6) or (is_chosen if name.kind == "password" else _is_key)(value):
                start = end + row[1].index(value)
                spans.append(Span(start, start + len(value), name.kind))
        end = row.end()
    return spans, end
