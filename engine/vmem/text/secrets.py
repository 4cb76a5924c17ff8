"""Takes credentials and <private> spans out of text.

A wrong match destroys what someone wrote, so a value goes only if its format gives it away, or if its
context names a secret and it is no placeholder, reference or ordinary word.

Patterns are compiled on first use and run only on text that holds one of their hints. To keep time linear,
a repeat is bounded, or cannot fail once it has run, or stops before the next place where its pattern starts.
"""

import re
import string
from binascii import a2b_base64
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

_MARK = "[redacted:"
_MAX_PASSES = 4
_LONGEST_NAME = 48


def redact(text: str) -> str:
    """`text` without its private spans, and with `[redacted:<kind>]` in place of each secret."""
    text = _drop_private(text)
    for _ in range(_MAX_PASSES):  # A replacement can bare a secret that touched it.
        before, lowered = text, text.lower()
        for rule in dict.fromkeys(rule for hint, rule in _HINTS if hint in lowered):
            text = _apply(rule, text)
        if text == before:
            break
    return text


def is_secret_name(name: str) -> bool:
    """Whether a key such as `password` or `apiKey` holds a secret itself, unlike `token_limit`."""
    words = _regex("[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\0-\x7f]+").findall(name)
    joined = "_".join(words).lower()
    return _has(_SECRET_NAME, joined) and not _has(_HARMLESS_NAME, joined)


# Names

_CHINESE_NOUNS = "密码|密碼|口令|密钥|秘钥|密鑰|金鑰|私钥|令牌|授权码"
_STAGE = "(?:_(?:prod|production|staging|dev|test|live|old|new|value|base))?"
_SECRET_NAME = (
    rf"(?:password|passwd|pass_?phrase|passcode|secret|token|credentials?|{_CHINESE_NOUNS}"
    r"|(?:^|_)(?:pwd|authorization|cookie)"
    r"|(?:^|(?:db|pg|sql|redis|mongo|smtp|mail|ftp|ssh|admin|root|user|auth|proxy|store|default)_?)pass"
    r"|(?:api|access|secret|private|signing|encryption|master|license|account|app|auth|subscription)_?key"
    rf"){_STAGE}$"
)
_HARMLESS_NAME = (
    r"^(?:has|is|use|no|needs?|requires?|show|hide|allow|with|include|max|min|num|public)_"
    r"|(?:^|_)(?:[be]os|pad|unk|sep|cls|mask|stop|start|end|next|page|continuation|cancellation|design|per)"
    r"_token$"
)
_PASSWORD_NAME = "pass|pwd|密码|密碼|口令"
_HARMLESS_KEY_NAME = r"pub|cache|primary|foreign|sort|partition|idempot|object|row|routing|dedup|gpg|host|s3"

# Values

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
_ID = r"[_./:-]|^#|^(?=.*[a-f])(?-i:[0-9a-f]+)$"  # a name, a date, an issue or a commit
_SENTENCE = r"[^ -~]|\b(?:a|an|the|is|be|to|of|in|for|not|no|see|ask|from|must|enter|password|token|key)\b"


def _is_random(value: str) -> bool:
    """Whether some stretch switches between cases and digits more often than an identifier does."""
    for run in _regex("[A-Za-z0-9]{12,}").findall(value):
        pieces = len(_regex("[A-Z]?[a-z]+|[A-Z]+|[0-9]+").findall(run))
        if pieces >= 6 and len(run) / pieces < 3.2:
            return True
    return False


def _is_filled_in(value: str) -> bool:
    return not _has(_PLACEHOLDER, value)


def _is_literal(value: str) -> bool:
    """Where only a value can stand: anything that is not a placeholder, a reference or a sentence."""
    if len(value) < 4 or not _is_filled_in(value):
        return False
    if " " in value or not _has("[a-z0-9]", value):
        return not _has(_SENTENCE, value)
    if _is_random(value) and not _has("^[a-z]+://", value):
        return True
    is_variable = _has(_VARIABLE, value) and not value[-1].isdigit()
    return not is_variable and not _has(f"^(?:{_REFERENCE}|{_TERM})$", value)


def _is_odd_word(value: str) -> bool:
    """Where a word or a variable could stand too: only what has digits or symbols in it."""
    if len(value) < 6 or " " in value:
        return False
    has_oddity = _has(r"\d|[a-z][!@#$%^&*+]++[a-z]", value) and not _has(_VARIABLE, value)
    return (has_oddity or _is_random(value)) and _is_literal(value)


def _is_opaque(value: str) -> bool:
    """Like a generated key, and unlike a name such as `billing-creds-v2`."""
    is_name = _has(r"^[a-z]++\d?(?:[_.:/-](?:[a-z]++\d{0,2}|\d{1,4}))*+$|^\d{1,15}$", value)
    return len(value) >= 8 and (_is_random(value) or not is_name) and _is_odd_word(value)


def _is_generated(value: str) -> bool:
    return _is_random(value) and _is_filled_in(value)


def _is_scrambled(value: str) -> bool:
    """Like a password manager's output, whose brackets would otherwise pass for code."""
    pieces = len(_regex("[A-Z]?[a-z]+|[A-Z]+|[0-9]+|.").findall(value))
    return (
        len(value) / pieces < 2.2 and not _has(r"^[a-z_.]+[(\[].*[)\]][,;]?$", value) and _is_literal(value)
    )


def _is_base64_login(value: str) -> bool:
    try:
        login = a2b_base64(value).decode()
    except ValueError:
        return False
    return login.isprintable() and ":" in login


# Judges: each gives the kind of secret that a match and its value hold, or None.

_Judge = Callable[[re.Match[str], str], str | None]
_Test = Callable[[str], bool]


def _as(kind: str, test: _Test) -> _Judge:
    return lambda _match, value: kind if test(value) else None


def _named(*, password: _Test, key: _Test) -> _Judge:
    """People choose passwords and machines make keys, so each has its own test."""

    def judge(match: re.Match[str], value: str) -> str | None:
        name = _name_of(match)
        if not is_secret_name(name) or value.lower() in name.lower():
            return None
        if name in ("pass", "Pass") and match.string[match.end("noun")] in ": ":
            return None  # The verb.
        if _has(_PASSWORD_NAME, match["noun"]):
            return "password" if password(value) else None
        return "secret" if key(value) else None

    return judge


def _any_other_key(match: re.Match[str], value: str) -> str | None:
    """`STRIPE_KEY` may be a secret and `CACHE_KEY` is not; a bare `key` is, unless it holds a hash or id."""
    name = _name_of(match)
    is_hash = _has("^[0-9a-f-]+$", value) and not (name.isupper() and len(value) == 32)
    if _has(_HARMLESS_KEY_NAME, name) or is_hash or not _has(r"^[\w+=-]{20,}$", value):
        return None
    return "secret" if _is_generated(value) else None


def _name_of(match: re.Match[str]) -> str:
    """Patterns start at a name's last word, which is quick to find. This adds the words before it."""
    before = match.string[max(0, match.start() - _LONGEST_NAME) : match.start()]
    start = len(before.rstrip(string.ascii_letters + string.digits + "_.-"))
    return before[start:] + match["noun"]


# The table


class Rule(NamedTuple):
    """`pattern` captures the secret as `value` or `bare`. `example` marks its secret «so»."""

    hints: str
    pattern: str
    judge: _Judge
    example: str


def _token(kind: str, hints: str, pattern: str, prefix: str, length: int) -> Rule:
    """A known format. Its example is put together here, so that no scanner finds a key in this file."""
    # Not \b, which sees no boundary beside a Chinese character. A written-out \n counts as one too.
    bounded = rf"(?:(?<![A-Za-z0-9_-])|(?<=\\[nt])|(?<=[_-])(?=gh[pousr]_|A[KS]IA))(?P<value>{pattern})"
    example = f"«{prefix}{('A1B2C3D4' * 20)[:length]}»"
    return Rule(hints, bounded, _as(kind, _is_token), example)


def _is_token(value: str) -> bool:
    is_words = _regex(r"[a-z]++\d{0,2}(?:[_.-](?:[a-z]++\d{0,2}|\d{1,4}))*+").fullmatch(value)
    is_stand_in = _has("xxxxxx|00000000000|example|your[_-]|[_-]here$", value)
    return not is_words and not is_stand_in


def _option(command: str, flag: str) -> str:
    return rf"\b{command}(?>(?:(?!{command})[^\n|;&]){{0,200}}?\s{flag}){_VALUE}"


_NOUN_HINTS = "pass pwd secret token key credential " + _CHINESE_NOUNS.replace("|", " ")
_NOUNS = "pass(?:word|wd|phrase|code)?|pwd|secret|token|credentials?|key"
_NAME = (
    r"(?=[ACKLPSTacklpst密口秘金私令授])"  # Passes over most characters at a fraction of the cost.
    rf"(?P<noun>(?i:(?:(?:api|access|secret|private|license) key|{_NOUNS}){_STAGE}(?:_?\d)?)"
    rf"|{_CHINESE_NOUNS})"
)
_QUOTED = (
    r"""[bru]?(?P<quote>\\?["'`]|(?P<curly>[“‘「]))"""
    r"""(?P<value>(?(curly)[^\n“”‘’「」]++|(?:(?!(?P=quote))(?:\\.|[^\n]))++))(?(curly)[”’」]|(?P=quote))"""
)
_BARE = (
    r"(?![\[({<=>]|[\w.:$-]{1,80}+[(\[<])"  # not a call, an index or a type
    rf"(?![\w.-]{{0,40}}?(?i:{_NOUNS})[=:])"  # nor the next assignment
    r"(?P<bare>(?:(?![&;,][\w.-]{1,40}+=|\\[nr\"]|</)[!#-&(-_a-~¡-ԯ])++)"
)
_VALUE = f"(?:{_QUOTED}|{_BARE})"
_SPACE = r"[ \t　]{0,40}+"
_NAME_END = r"""(?:\\?["'`]\]?|\*\*)?"""
_ASSIGN = rf"{_NAME_END}{_SPACE}(?::=|=>|[:：](?!:)(?:\*\*)?|[=＝]){_SPACE}"
_TYPED = r": ?[\w&\[\]| ]{1,30}+= ?"
_IS = (
    rf"{_NAME_END}(?:(?i:(?: (?:for|of|to|on)(?: [\w.@'-]{{1,40}}+){{1,4}}?)?"
    r" (?:(?:is |was )?(?:set|changed|reset) to|is|was)(?: now| still| just)?:? )"
    rf"| ?(?:就?是|[为為]|已?(?:修改|改|设置|设|重置|换)[为成]了?)[:：]?{_SPACE})"
)
_PEM_LABEL = r"[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
_PEM_GAP = r"""(?:[\s"'>#,]|\\{1,2}[nr]){0,80}+"""
_PEM = (
    rf"(?P<value>-----BEGIN {_PEM_LABEL}"
    rf"(?:{_PEM_GAP}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{0,100}}+){{0,4}}"
    rf"(?:{_PEM_GAP}[A-Za-z0-9+/=]{{16,}}+)++"  # A paste may stop before the closing line.
    rf"(?:(?:{_PEM_GAP}[A-Za-z0-9+/=]++){{0,2}}{_PEM_GAP}-----END {_PEM_LABEL})?)"
)
_SAMPLE = "Zq7" + "Xw2Lp9" * 4

_quoted = _named(password=_is_literal, key=_is_opaque)
_unquoted = _named(password=_is_odd_word, key=_is_opaque)
_certain = _named(password=_is_literal, key=lambda value: len(value) >= 8 and _is_literal(value))
_unsure = _named(
    password=lambda value: _is_odd_word(value) and not _has(_ID, value),
    key=lambda value: _has(r"^(?![0-9a-f]{40}$)[\w+/=.-]{16,}$", value) and _is_generated(value),
)
_password = _as("password", _is_literal)


def _assigned(match: re.Match[str], value: str) -> str | None:
    """How odd a value must look depends on what else the syntax would allow in its place."""
    name = _name_of(match)
    is_setting = match["sign"] == "=" and (name.isupper() or name.startswith("--"))
    if match["value"]:
        is_key = _has("(?:key|.secret)$", name) and not is_secret_name(value)
        return (_certain if is_setting or is_key else _quoted)(match, value)
    return (_certain if is_setting else _unquoted)(match, value)


def _said(match: re.Match[str], value: str) -> str | None:
    return (_quoted if match["value"] else _unquoted)(match, value)


def _adjacent(match: re.Match[str], value: str) -> str | None:
    """What follows a flag is its value. What follows a word is most often just the next word."""
    if value.isalpha() and value.islower() and not match["value"]:
        return None
    is_flag = _name_of(match).startswith("--") and match.string[match.end("noun")] == " "
    return (_said if is_flag else _unsure)(match, value)


# fmt: off
RULES = (
    Rule("private key", _PEM, _as("private-key", bool),
         "«-----BEGIN {0}-----\n{1}\nAb==\n-----END {0}-----»".format("RSA PRIVATE KEY", _SAMPLE)),
    _token("private-key", "age-secret", r"AGE-SECRET-KEY-1[A-Za-z0-9]{50,}", "AGE-SECRET-KEY-1", 58),
    _token("jwt", "eyj", r"eyJ[\w-]{8,}+\.[\w-]{3,}+(?:\.[\w-]{8,}+){1,3}", "eyJ" + "hbGciOiJ9.e30.", 43),
    _token("aws-key", "akia asia", r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])", "AKIA", 16),
    _token("github-token", "ghp_ gho_ ghu_ ghs_ ghr_", r"gh[pousr]_[A-Za-z0-9]{20,}", "ghp_", 36),
    _token("github-token", "github_pat_", r"github_pat_\w{22,}", "github_pat_", 82),
    _token("gitlab-token", "glpat- gldt- glrt-", r"gl(?:pat|dt|rt)-[\w-]{20,}(?:\.\w\w\.\w{9})?",
           "glpat-", 20),
    _token("anthropic-key", "sk-ant-", r"sk-ant-[\w-]{20,}", "sk-ant-", 95),
    _token("api-key", "sk-", r"sk-[\w-]{20,}", "sk-", 48),  # OpenAI, DeepSeek, DashScope and many more
    _token("stripe-key", "k_live_ k_test_", r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}", "sk_live_", 24),
    _token("webhook-secret", "whsec_", r"whsec_[A-Za-z0-9+/=]{24,}", "whsec_", 32),
    _token("slack-token", "xox xapp-", r"(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{16,}", "xoxb-", 50),
    _token("google-key", "aiza gocspx-", r"AIza[\w-]{30,}|GOCSPX-[\w-]{24,}", "AIza", 35),
    _token("google-token", "ya29.", r"ya29\.(?:c\.)?[\w-]{24,}", "ya29.", 60),
    _token("npm-token", "npm_", r"npm_[A-Za-z0-9]{30,}", "npm_", 36),
    _token("pypi-token", "pypi-age", r"pypi-AgE[\w-]{40,}", "pypi-AgE", 70),
    _token("docker-token", "dckr_pat_", r"dckr_pat_[\w-]{20,}", "dckr_pat_", 27),
    _token("huggingface-token", "hf_", r"hf_[A-Za-z0-9]{30,}", "hf_", 34),
    _token("sendgrid-key", "sg.", r"SG\.[\w-]{20,}+\.[\w-]{30,}", f"SG.{_SAMPLE}.", 43),
    _token("vault-token", "hvs. hvb.", r"hv[sb]\.[\w-]{24,}", "hvs.", 90),
    _token("alibaba-key", "ltai", r"LTAI[A-Za-z0-9]{12,}", "LTAI", 20),
    _token("tencent-key", "akid", r"AKID[A-Za-z0-9]{32,}", "AKID", 32),
    _token("telegram-token", ":aa", r"(?:bot)?\d{8,10}:AA[\w-]{30,}", "1234567890:AA", 33),
    _token("api-key", "gsk_ xai- pplx- r8_ _v1_ shpat_ lin_api_ ntn_ sbp_ nfp_",
           r"(?:gsk_|xai-|pplx-|r8_|do[opr]_v1_|shpat_|lin_api_|ntn_|sbp_|nfp_)[A-Za-z0-9]{32,}", "gsk_", 52),
    Rule("hook", r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks|/bot/v2/hook)/"
         r"(?P<value>[\w/-]{24,})", _as("webhook-secret", _is_generated),
         f"https://hooks.slack.com/services/«T1/B2/{_SAMPLE}»"),
    Rule("://", r"""://[\w.%+@$-]{0,128}+:(?!\d{1,5}[?#,;)|\]])(?P<value>[!#-&(-.0-_a-~]+)@(?=[\w\[${<])""",
         _password, "postgres://app:«p@ss-w0rd»@db:5432/shop"),
    Rule("sig", r"(?i)[?&](?:sig|(?:x-amz-|x-goog-)?signature)=(?P<value>[\w%+/=-]{20,})",
         _as("signature", _is_generated), f"https://files.test/a.zip?sig=«{_SAMPLE}»&v=2"),
    Rule("authorization",
         rf"""(?i:authorization{_ASSIGN}(?:\\?["'`])?(?:(?:bearer|basic|token|bot|apikey) )?)"""
         r"(?P<bare>[\w.~+/=-]{8,}+)",
         _as("authorization", lambda value: _is_opaque(value) or _is_base64_login(value)),
         "curl -H 'Authorization: Basic «YWRhOnB3»'"),
    Rule("bearer ", r"(?i:bearer) (?P<bare>[\w.~+/=-]{16,}+)", _as("authorization", _is_opaque),
         f"send Bearer «{_SAMPLE}»."),
    Rule("cookie:",
         r"(?i:cookie): (?P<value>[\w.-]{1,64}+=[\w.%+/=:|-]++(?:; [\w.-]{1,64}+=[\w.%+/=:|-]++)*+)",
         _as("cookie", _is_generated), f"Cookie: «theme=dark; sid={_SAMPLE}»"),
    Rule("auth", r'(?:"auth": ?"|\b_auth ?= ?)(?P<value>[A-Za-z0-9+/=]{8,}+)',
         _as("authorization", _is_base64_login), '{"auth": "«YWRhOnB3»"}'),
    Rule("mysql mariadb", _option("(?:mysql|mariadb)", "-p"), _password, "mysqldump -u root -p«tiger» shop"),
    Rule("sshpass", rf"sshpass -p ?{_VALUE}", _password, "sshpass -p '«tiger»' ssh build"),
    Rule("redis-cli", _option("redis-cli", "-a "), _password, "redis-cli -h cache -a «tiger» ping"),
    Rule("login mongo",
         _option("(?:(?:docker|podman|az|oc|registry) login|mongo(?:sh|dump|restore)\\b)", "-p "),
         _password, "docker login -u ada -p «tiger»"),
    Rule("curl", _option("curl", r"""(?:-u ?|--user[ =])["']?[\w.@$-]{0,64}+:"""), _password,
         "curl -s -u ada:«tiger» localhost"),
    Rule("identified password",
         r"(?:(?:IDENTIFIED|' identified) (?i:(?:with \w{1,40} )?by)|(?i:with password)|PASSWORD)"
         rf" (?='){_VALUE}",
         _password, "ALTER USER app WITH PASSWORD '«tiger»';"),
    Rule("pass secret", r"(?m)(?P<noun>PASS(?:WORD)?|SECRET(?:_KEY)?)=(?P<value>[!#-&(-~]{12,128}+)\r?$",
         _named(password=_is_scrambled, key=_is_scrambled), "DB_PASSWORD=«k(7R;x=2[Qz<9»\n"),
    Rule(_NOUN_HINTS, rf"{_NAME}(?P<sign>{_TYPED}|{_ASSIGN}){_VALUE}", _assigned,
         "export DB_PASSWORD=«tiger»"),
    Rule(_NOUN_HINTS, rf"{_NAME}{_IS}{_VALUE}", _said, "数据库密码是«hunter2»，别外传"),
    Rule(_NOUN_HINTS, rf"""{_NAME}(?: |(?<![ -~])|["'], ?(?=["'])){_VALUE}""", _adjacent,
         "deploy --password «hunter2» --yes"),
    Rule("key", rf"(?P<noun>(?i:key))(?:{_ASSIGN}|{_IS}){_VALUE}", _any_other_key, f"MAPS_KEY=«{_SAMPLE}»"),
    Rule("password:", r"(?m)(?P<noun>password|PASSWORD): (?P<value>[a-z]{6,}+)(?<!ed|ly)(?<!ing)\r?$",
         _certain, "db:\n  password: «swordfish»\n"),
    Rule("value:", rf"{_NAME}\r?\n{_SPACE}value: {_VALUE}", _certain,
         "- name: DB_PASSWORD\n  value: «tiger»"),
    Rule("</", rf"{_NAME}>(?P<value>[^\s<>]++)</", _quoted, "<password>«tiger»</password>"),
)
# fmt: on
_HINTS = [(hint, rule) for rule in RULES for hint in rule.hints.split()]


# Scanning


def _apply(rule: Rule, text: str) -> str:
    pattern = _regex(rule.pattern)
    parts = []
    copied = position = 0
    while match := pattern.search(text, position):
        groups = match.groupdict()
        if bare := groups.get("bare"):
            start, value = match.start("bare"), bare.rstrip(".,;:?)]}\\")
        else:
            start, value = match.start("value"), groups["value"]
        if value and _MARK not in value and (kind := rule.judge(match, value)):
            parts += [text[copied:start], f"{_MARK}{kind}]"]
            copied = position = start + len(value)
        elif groups.get("quote"):
            position = start  # A harmless string may quote an assignment.
        else:
            position = max(match.start() + 1, start, match.end() - 16)  # It may end in the next name.
    return "".join([*parts, text[copied:]])


def _drop_private(text: str) -> str:
    if "<" not in text:
        return text
    kept = []
    depth = resume = 0
    for tag in _regex("(?i)<(/?)private>").finditer(text):
        if not tag[1]:
            if depth == 0:
                kept.append(text[resume : tag.start()])
            depth += 1
        elif depth:
            depth -= 1
            resume = tag.end()
    if depth == 0:
        kept.append(text[resume:])
    # The pieces may join into a new opening tag.
    return _regex("(?i)<private>").split("".join(kept), maxsplit=1)[0]


def _has(pattern: str, text: str) -> bool:
    return _regex(pattern, re.IGNORECASE).search(text) is not None


@cache
def _regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile(pattern, flags | re.ASCII)
