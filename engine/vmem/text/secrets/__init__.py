"""Takes credentials and <private> spans out of text.

A wrong match destroys what someone wrote, so a value goes only if its format gives it away, or if its
context names a secret and it is no placeholder, reference or ordinary word.
"""

import re
from typing import NamedTuple
from urllib.parse import unquote

from vmem.text.secrets.formats import formatted_secrets, private_keys
from vmem.text.secrets.named import REACH_AFTER, heads_secret_column, is_secret_name, named_secrets
from vmem.text.secrets.private import private_spans, unclosed_notice
from vmem.text.secrets.values import Span

__all__ = [
    "Removed",
    "is_secret_name",
    "redact",
    "redact_under",
    "redacted_ends",
    "unclosed_notice",
    "without_password",
    "without_private",
]

# The most exact come first, since the first to find a secret names its kind.
_FINDERS = (private_spans, private_keys, formatted_secrets, named_secrets)
_MAX_PASSES = 8
_LONGEST_REACH = 500
"""How far a name or a format reaches, but for private spans, private keys, tables and single words."""


class Removed(NamedTuple):
    text: str
    kind: str
    """Empty for what a private span held."""


def redact(text: str, *, keep_lines: bool = False, removed: list[Removed] | None = None) -> str:
    """Return `text` without its private spans, and with `[redacted:<kind>]` in place of each secret.

    With `keep_lines`, every line that is left keeps its number. What is taken out is added to `removed`.
    """
    for _ in range(_MAX_PASSES):  # A replacement can bare a secret that touched it.
        before = text
        for find in _FINDERS:
            text = _without(sorted(find(text), key=lambda span: span.start), text, keep_lines, removed)
        if text == before:
            break
    return text


def redact_under(label: str, text: str, removed: list[Removed] | None = None) -> str:
    """Redact a text whose secret may be named in a label, such as its title or the question before it."""
    text, lead = redact(text, removed=removed), f"{label[-REACH_AFTER:]}\n"
    found = named_secrets(lead + text[:_LONGEST_REACH]) if label else ()
    spans = [
        Span(start - len(lead), end - len(lead), kind) for start, end, kind in found if start >= len(lead)
    ]
    return _without(sorted(spans), text, False, removed)


def without_private(text: str, name: str) -> tuple[str, tuple[str, ...]]:
    """Blank a page's private spans, which may cover several notes. Also return what to tell the person.

    Secrets are redacted note by note, since the page's own ids would be taken for some.
    """
    notice = unclosed_notice(text, name)
    return _without(sorted(private_spans(text)), text, True, None), (notice,) if notice else ()


def redacted_ends(text: str, length: int, removed: list[Removed] | None = None) -> str:
    """Return a text's first and last `length` characters, redacted as if all of it had been read."""
    if _may_hide_ends(text, length):
        text = redact(text, removed=removed)
    return text if len(text) <= 2 * length else f"{text[:length]}\n…\n{text[-length:]}"


def _may_hide_ends(text: str, length: int) -> bool:
    """Check for a secret near either end, or for something in the middle that reaches that far."""
    reach = length + _LONGEST_REACH
    # The cuts fall between words, so that a long token is seen whole.
    start = reach + len("".join(text[reach:].split(maxsplit=1)[:1]))
    end = len("".join(text[:-reach].rsplit(maxsplit=1)[:-1]))
    ends = f"{text[:start]}\n{text[end:]}"
    return bool(
        start >= end
        or private_spans(text)
        or any(private_keys(text))
        or any(map(heads_secret_column, text.split("\n")))
        or redact(ends) != ends
    )


def _without(spans: list[Span], text: str, keep_lines: bool, removed: list[Removed] | None) -> str:
    parts, copied = [], 0
    for start, end, kind in spans:
        if removed is not None:
            taken = text[start:end]
            removed.append(Removed(taken if kind else re.sub(r"(?i)<[\s/]*private[^>]*>", " ", taken), kind))
        if start >= copied:
            parts += [text[copied:start], f"[redacted:{kind}]" if kind else ""]
        if keep_lines:
            parts.append("\n" * text.count("\n", max(start, copied), end))
        copied = max(copied, end)
    return "".join([*parts, text[copied:]])


def without_password(message: str, url: str) -> str:
    """Take the URL's password out of a message, and each piece of it, since a parser may quote only one."""
    passwords = re.findall(r"://[^:/]*:(.*)@", url) + re.findall(r"password\s*=\s*('[^']*'|[^&\s]+)", url)
    pieces = {
        piece for whole in passwords for piece in (whole, unquote(whole), *re.split(r"[@/:?#&' ]", whole))
    }
    for piece in sorted(filter(None, pieces), key=len, reverse=True):
        message = re.sub(rf"(?<![^\W_]){re.escape(piece)}(?![^\W_])", "***", message)
    return redact(message)
