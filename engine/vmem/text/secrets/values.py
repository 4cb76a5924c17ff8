"""Tests of whether a value looks like a secret, or like a placeholder, a reference or a word."""

from binascii import a2b_base64

from vmem.text.secrets.patterns import has, regex
from vmem.text.secrets.randomness import TERM, randomness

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
