"""The table of patterns, and the judges that decide on what they match.

To keep time linear, a repeat is bounded, or cannot fail once it has run, or stops before the next place where
its pattern starts.
"""

import re
import string
from collections.abc import Callable
from typing import NamedTuple

from vmem.text.secrets.names import CHINESE_NOUNS, STAGE, is_secret_name
from vmem.text.secrets.patterns import has
from vmem.text.secrets.values import (
    is_base64_login,
    is_generated,
    is_literal,
    is_odd_word,
    is_opaque,
    is_scrambled,
    is_token,
)

_LONGEST_NAME = 48
_PASSWORD_NAME = "pass|pwd|密码|密碼|口令"
_HARMLESS_KEY_NAME = r"pub|cache|primary|foreign|sort|partition|idempot|object|row|routing|dedup|gpg|host|s3"
_ID = r"[_./:-]|^#|^(?=.*[a-f])(?-i:[0-9a-f]+)$"  # a name, a date, an issue or a commit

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
        if has(_PASSWORD_NAME, match["noun"]):
            return "password" if password(value) else None
        return "secret" if key(value) else None

    return judge


def _any_other_key(match: re.Match[str], value: str) -> str | None:
    """`STRIPE_KEY` may be a secret and `CACHE_KEY` is not; a bare `key` is, unless it holds a hash or id."""
    name = _name_of(match)
    is_hash = has("^[0-9a-f-]+$", value) and not (name.isupper() and len(value) == 32)
    if has(_HARMLESS_KEY_NAME, name) or is_hash or not has(r"^[\w+=-]{20,}$", value):
        return None
    return "secret" if is_generated(value) else None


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
    return Rule(hints, bounded, _as(kind, is_token), example)


def _option(command: str, flag: str) -> str:
    return rf"\b{command}(?>(?:(?!{command})[^\n|;&]){{0,200}}?\s{flag}){_VALUE}"


_NOUN_HINTS = "pass pwd secret token key credential " + CHINESE_NOUNS.replace("|", " ")
_NOUNS = "pass(?:word|wd|phrase|code)?|pwd|secret|token|credentials?|key"
_NAME = (
    r"(?=[ACKLPSTacklpst密口秘金私令授])"  # Passes over most characters at a fraction of the cost.
    rf"(?P<noun>(?i:(?:(?:api|access|secret|private|license) key|{_NOUNS}){STAGE}(?:_?\d)?)"
    rf"|{CHINESE_NOUNS})"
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

_quoted = _named(password=is_literal, key=is_opaque)
_unquoted = _named(password=is_odd_word, key=is_opaque)
_certain = _named(password=is_literal, key=lambda value: len(value) >= 8 and is_literal(value))
_unsure = _named(
    password=lambda value: is_odd_word(value) and not has(_ID, value),
    key=lambda value: has(r"^(?![0-9a-f]{40}$)[\w+/=.-]{16,}$", value) and is_generated(value),
)
_password = _as("password", is_literal)


def _assigned(match: re.Match[str], value: str) -> str | None:
    """How odd a value must look depends on what else the syntax would allow in its place."""
    name = _name_of(match)
    is_setting = match["sign"] == "=" and (name.isupper() or name.startswith("--"))
    if match["value"]:
        is_key = has("(?:key|.secret)$", name) and not is_secret_name(value)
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
         r"(?P<value>[\w/-]{24,})", _as("webhook-secret", is_generated),
         f"https://hooks.slack.com/services/«T1/B2/{_SAMPLE}»"),
    Rule("://", r"""://[\w.%+@$-]{0,128}+:(?!\d{1,5}[?#,;)|\]])(?P<value>[!#-&(-.0-_a-~]+)@(?=[\w\[${<])""",
         _password, "postgres://app:«p@ss-w0rd»@db:5432/shop"),
    Rule("sig", r"(?i)[?&](?:sig|(?:x-amz-|x-goog-)?signature)=(?P<value>[\w%+/=-]{20,})",
         _as("signature", is_generated), f"https://files.test/a.zip?sig=«{_SAMPLE}»&v=2"),
    Rule("authorization",
         rf"""(?i:authorization{_ASSIGN}(?:\\?["'`])?(?:(?:bearer|basic|token|bot|apikey) )?)"""
         r"(?P<bare>[\w.~+/=-]{8,}+)",
         _as("authorization", lambda value: is_opaque(value) or is_base64_login(value)),
         "curl -H 'Authorization: Basic «YWRhOnB3»'"),
    Rule("bearer ", r"(?i:bearer) (?P<bare>[\w.~+/=-]{16,}+)", _as("authorization", is_opaque),
         f"send Bearer «{_SAMPLE}»."),
    Rule("cookie:",
         r"(?i:cookie): (?P<value>[\w.-]{1,64}+=[\w.%+/=:|-]++(?:; [\w.-]{1,64}+=[\w.%+/=:|-]++)*+)",
         _as("cookie", is_generated), f"Cookie: «theme=dark; sid={_SAMPLE}»"),
    Rule("auth", r'(?:"auth": ?"|\b_auth ?= ?)(?P<value>[A-Za-z0-9+/=]{8,}+)',
         _as("authorization", is_base64_login), '{"auth": "«YWRhOnB3»"}'),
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
         _named(password=is_scrambled, key=is_scrambled), "DB_PASSWORD=«k(7R;x=2[Qz<9»\n"),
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
