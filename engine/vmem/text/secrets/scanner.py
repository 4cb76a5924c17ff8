"""Runs the rules, and takes out what they find."""

from vmem.text.secrets.formats import formatted_secrets
from vmem.text.secrets.named import named_secrets
from vmem.text.secrets.patterns import Span
from vmem.text.secrets.private import private_spans
from vmem.text.secrets.private_keys import private_keys

# The most exact come first, since the first to find a secret names its kind.
_FINDERS = (private_spans, private_keys, formatted_secrets, named_secrets)
_MAX_PASSES = 8


def redact(text: str, *, keep_lines: bool = False) -> str:
    """Return `text` without its private spans, and with `[redacted:<kind>]` in place of each secret.

    With `keep_lines`, every line that is left keeps its number.
    """
    for _ in range(_MAX_PASSES):  # A replacement can bare a secret that touched it.
        before = text
        for find in _FINDERS:
            text = _without(sorted(find(text), key=lambda span: span.start), text, keep_lines)
        if text == before:
            break
    return text


def _without(spans: list[Span], text: str, keep_lines: bool) -> str:
    parts, copied = [], 0
    for start, end, kind in spans:
        if start >= copied:
            parts += [text[copied:start], f"[redacted:{kind}]" if kind else ""]
        if keep_lines:
            parts.append("\n" * text.count("\n", max(start, copied), end))
        copied = max(copied, end)
    return "".join([*parts, text[copied:]])
