"""Finds the secrets that their format, or their place in a URL or a command, gives away.

To keep time linear, a repeat is bounded, or cannot fail once it has run, or stops before the next place where
its pattern starts.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from vmem.text.secrets.values import (
    VALUE,
    Span,
    is_chosen,
    is_filled_in,
    is_generated,
    is_literal,
    is_token,
    randomness,
    regex,
    value_span,
)


class Rule(NamedTuple):
    """`pattern` captures the secret as `value` or `bare`. `example` marks its secret «so»."""

    hints: str
    pattern: str
    kind: str
    test: Callable[[str], bool]
    example: str


def formatted_secrets(text: str) -> Iterator[Span]:
    lowered = text.lower()
    for rule in dict.fromkeys(rule for hint, rule in _HINTS if hint in lowered):
        for match in regex(rule.pattern).finditer(text):
            start, value = value_span(match)
            if rule.test(value):
                yield Span(start, start + len(value), rule.kind)


def _token(kind: str, hints: str, pattern: str, prefix: str, length: int) -> Rule:
    """Describe a known format. Its example is put together here, so that no scanner finds a key in it."""
    # Not \b, which sees no boundary beside a Chinese character. A written-out \n counts as one too.
    bounded = rf"(?:(?<![A-Za-z0-9_-])|(?<=\\[nt])|(?<=[_-])(?=gh[pousr]_|A[KS]IA))(?P<value>{pattern})"
    example = f"«{prefix}{('A1B2C3D4' * 20)[:length]}»"
    return Rule(hints, bounded, kind, is_token, example)


def _option(command: str, flag: str) -> str:
    return rf"\b{command}(?>(?:(?!{command})[^\n|;&]){{0,200}}?\s{flag}){VALUE}"


def _is_key(value: str) -> bool:
    return is_filled_in(value) and is_token(value) and randomness(value) > 8


def _is_piped_secret(value: str) -> bool:
    return is_chosen(value) or is_generated(value, 7)


_SAMPLE = "Zq7" + "Xw2Lp9" * 4

# fmt: off
RULES = (
    _token("private-key", "age-secret", r"AGE-SECRET-KEY-1[A-Za-z0-9]{50,}", "AGE-SECRET-KEY-1", 58),
    _token("private-key", "ls0tls1crudjti",
           r"LS0tLS1CRUdJTi(?=[\w+/]{0,24}(?:UFJJVkFU|BSSVZBV|QUklWQV))[\w+/]{40,}=*",
           "LS0tLS1CRUdJTi" + "BQUklWQVRF", 60),  # A PEM file in base64, as in a kubeconfig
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
         r"(?P<value>[\w/-]{24,})", "webhook-secret", _is_key,
         f"https://hooks.slack.com/services/«T1/B2/{_SAMPLE}»"),
    Rule("://", r"""://[\w.%+@$-]{0,128}+:(?!\d{1,5}[?#,;)|\]])(?P<value>[!#-&(-.0-_a-~]+)@(?=[\w\[${<])""",
         "password", is_literal, "postgres://app:«p@ss-w0rd»@db:5432/shop"),
    Rule("://", r"://[\w.%+-]{1,128}+:(?!\d{1,5}/)(?P<value>[\w+=%-]{1,99}+/[\w+=%/-]{0,99}+)@(?=[\w\[])",
         "password", is_literal, "amqp://app:«Zq7/Xw2Lp9»@queue"),
    Rule("://", r"://(?P<value>[\w-]{20,200}+)@(?=\w)", "token", _is_key, f"https://«{_SAMPLE}»@errors.test/1"),
    Rule("@", r"""(?<![\w.:/@%+$\[-])(?!mailto:)[\w.-]{1,64}+:(?P<value>[!#-&(-.0-?A-_a-~]{4,128}+)@"""
         r"(?=(?:tcp|unix)\(|(?!sha\d)[\w.-]{1,128}+(?::\d{2,5}\b|/\w)|localhost|\d+\.\d+\.\d+\.\d)",
         "password", is_literal, "app:«tiger»@tcp(db:3306)/shop"),
    Rule("pin",
         r"(?<![\w-])PIN(?: code| number|码)?(?: is|是|为)?[ :=：]{0,3}(?P<value>\d{4,8})(?![\w-]|\.\d)",
         "password", is_filled_in, "The door's PIN is «4821»."),
    Rule("value",
         rf"""\bvalue["']?[ ]?[:=][ ]?{VALUE}(?=[,\s]{{1,40}}+["']?(?:name|key)["']?[ ]?[:=][ ]?["']?"""
         r"[\w.-]{0,40}?(?i:password|secret|token|key)\b)",
         "secret", _is_piped_secret, '{"value": "«hunter2»", "name": "DB_PASSWORD"}'),
    Rule("sig", r"(?i)[?&](?:sig|(?:x-amz-|x-goog-)?signature)=(?P<value>[\w%+/=-]{20,})",
         "signature", _is_key, f"https://files.test/a.zip?sig=«{_SAMPLE}»&v=2"),
    Rule("mysql mariadb", _option("(?:mysql|mariadb)", "-p"),
         "password", is_literal, "mysqldump -u root -p«tiger» shop"),
    Rule("echo printf",
         rf"\b(?:echo|printf)(?: -n| '?%s'?)? {VALUE} ?\|"
         r"(?=[^\n|]{0,80}?(?i:passw|secret|token|key|cred|sudo -S))",
         "secret", _is_piped_secret, "echo '«hunter2»' | docker login --password-stdin"),
    Rule("sshpass", rf"sshpass -p ?{VALUE}", "password", is_literal, "sshpass -p '«tiger»' ssh build"),
    Rule("redis-cli", _option("redis-cli", "-a "), "password", is_literal,
         "redis-cli -h cache -a «tiger» ping"),
    Rule("login mongo",
         _option("(?:(?:docker|podman|az|oc|registry) login|mongo(?:sh|dump|restore)\\b)", "-p "),
         "password", is_literal, "docker login -u ada -p «tiger»"),
    Rule("curl", _option("curl", r"""(?:-u ?|--user[ =])["']?[\w.@$-]{0,64}+:"""), "password", is_literal,
         "curl -s -u ada:«tiger» localhost"),
    Rule("identified password",
         r"(?:(?:IDENTIFIED|' identified) (?i:(?:with \w{1,40} )?by)|(?i:with password)|PASSWORD)"
         rf" (?='){VALUE}",
         "password", is_literal, "ALTER USER app WITH PASSWORD '«tiger»';"),
)
# fmt: on
_HINTS = [(hint, rule) for rule in RULES for hint in rule.hints.split()]


_EDGE = r"-{4,5} ?(?:(BEGIN)|END) [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)? ?-{4,5}|(Private-Lines): \d+"
_BODY_LINE = r"[A-Za-z0-9+/]{16,}+={0,2}"
_LONGEST_GAP = 200
"""Between two lines of a key: a header, a line number, a diff's mark or a log's prefix."""


def private_keys(text: str) -> Iterator[Span]:
    """Find private keys, however a tool has indented, numbered, quoted or cut their lines."""
    if "PRIVATE KEY" not in text and "Private-Lines" not in text:
        return
    edges = list(regex(_EDGE).finditer(text))
    for before, edge, after in zip([None, *edges], edges, [*edges[1:], None], strict=False):
        if edge[1] or edge[2]:
            lines = _body(text, edge.end(), after.start() if after else len(text))
            end = edge.end()
            for line_start, line_end in lines:
                if line_start - end > _LONGEST_GAP:
                    break
                end = line_end
            if end > edge.end():
                is_closed = after and not (after[1] or after[2]) and after.start() - end <= _LONGEST_GAP
                yield Span(edge.start(), after.end() if after and is_closed else end, "private-key")
        else:  # The start may be cut off, as by `tail`.
            start = edge.start()
            for line_start, line_end in reversed(_body(text, before.end() if before else 0, start)):
                if start - line_end > _LONGEST_GAP:
                    break
                start = line_start
            if start < edge.start():
                yield Span(start, edge.end(), "private-key")


def _body(text: str, start: int, end: int) -> list[tuple[int, int]]:
    return [line.span() for line in regex(_BODY_LINE).finditer(text, start, end) if randomness(line[0]) > 8]
