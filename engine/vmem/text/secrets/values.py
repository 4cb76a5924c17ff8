"""Tests of whether a value looks like a secret, or like a placeholder, a reference or a word."""

from binascii import a2b_base64

from vmem.text.secrets.patterns import has, regex

_PLACEHOLDER = (
    r"\[redacted|\$[{(]|\{\{|^[#%]?\{.*\}$|^<.*>$|^\[.*\]$|^%\w+%$|^%(?:\(\w+\))?s\b|xxxx|\*\*\*|\.\.\.|…|•"
    r"|(?<![a-z0-9])(?:your|xxx|todo|tbd)(?![a-z0-9])|^your|[_-]here$|example|placeholder|redacted"
    r"|(?:change|replace)[_-]?(?:me|this|with)|^(.)\1*+$"
    r"|\[a-z|a-z\]|0-9\]|\\[dws][+*]"  # a regular expression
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
_TERM = (
    r"(?:(?:sha|md|aes|rsa|[hre]s|utf|base|argon|pbkdf|oauth|pkcs|[ex]d?(?=25519)|id_ed|sm|u?int|chacha"
    r"|blake|hmac-sha|scram-sha|rfc)-?\d{1,5}[a-z]{0,5}(?:-[a-z]+\d{0,4})*)"
    r"|1password|\d{1,4}(?:[-+.:/~]\d{0,4})+"
    r"|\d+-?(?:bits?|bytes?|chars?|characters?|digits?|days?|hours?|minutes?)(?:-[a-z]+)*"
    r"|true|false|null|none|nil|undefined|string|number|boolean|varchar|text|bytes|object|empty|blank|unset"
    r"|required|optional|hidden|masked|hashed|encrypted|unchanged|expired|invalid|incorrect|missing|unknown"
    r"|enabled|disabled|default|bcrypt|scrypt|bearer|include|same-origin|omit|inherit|write|read|keychain"
)
_SENTENCE = r"[^ -~]|\b(?:a|an|the|is|be|to|of|in|for|not|no|see|ask|from|must|enter|password|token|key)\b"


def is_random(value: str) -> bool:
    """Whether some stretch switches between cases and digits more often than an identifier does."""
    for run in regex("[A-Za-z0-9]{12,}").findall(value):
        pieces = len(regex("[A-Z]?[a-z]+|[A-Z]+|[0-9]+").findall(run))
        if pieces >= 6 and len(run) / pieces < 3.2:
            return True
    return False


def is_filled_in(value: str) -> bool:
    return not has(_PLACEHOLDER, value)


def is_literal(value: str) -> bool:
    """Where only a value can stand: anything that is not a placeholder, a reference or a sentence."""
    if len(value) < 4 or not is_filled_in(value):
        return False
    if " " in value or not has("[a-z0-9]", value):
        return not has(_SENTENCE, value)
    if is_random(value) and not has("^[a-z]+://", value):
        return True
    is_variable = has(_VARIABLE, value) and not value[-1].isdigit()
    return not is_variable and not has(f"^(?:{_REFERENCE}|{_TERM})$", value)


def is_odd_word(value: str) -> bool:
    """Where a word or a variable could stand too: only what has digits or symbols in it."""
    if len(value) < 6 or " " in value:
        return False
    has_oddity = has(r"\d|[a-z][!@#$%^&*+]++[a-z]", value) and not has(_VARIABLE, value)
    return (has_oddity or is_random(value)) and is_literal(value)


def is_opaque(value: str) -> bool:
    """Like a generated key, and unlike a name such as `billing-creds-v2`."""
    is_name = has(r"^[a-z]++\d?(?:[_.:/-](?:[a-z]++\d{0,2}|\d{1,4}))*+$|^\d{1,15}$", value)
    return len(value) >= 8 and (is_random(value) or not is_name) and is_odd_word(value)


def is_generated(value: str) -> bool:
    return is_random(value) and is_filled_in(value)


def is_scrambled(value: str) -> bool:
    """Like a password manager's output, whose brackets would otherwise pass for code."""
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
