"""Runs each rule on the text that holds one of its hints."""

from vmem.text.secrets.patterns import Span, regex
from vmem.text.secrets.private import private_spans
from vmem.text.secrets.rules import RULES, Rule

_MARK = "[redacted:"
_MAX_PASSES = 4
_HINTS = [(hint, rule) for rule in RULES for hint in rule.hints.split()]


def redact(text: str, *, keep_lines: bool = False) -> str:
    """`text` without its private spans, and with `[redacted:<kind>]` in place of each secret."""
    for _ in range(_MAX_PASSES):  # A replacement can bare a secret that touched it.
        before, text = text, _without(private_spans(text), text, keep_lines)
        lowered = text.lower()
        for rule in dict.fromkeys(rule for hint, rule in _HINTS if hint in lowered):
            text = _apply(rule, text)
        if text == before:
            break
    return text


def _apply(rule: Rule, text: str) -> str:
    pattern = regex(rule.pattern)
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


def _without(spans: list[Span], text: str, keep_lines: bool) -> str:
    parts, copied = [], 0
    for start, end, kind in sorted(spans, key=lambda span: span.start):
        if start >= copied:
            parts += [text[copied:start], f"{_MARK}{kind}]" if kind else ""]
        if keep_lines:
            parts.append("\n" * text.count("\n", max(start, copied), end))
        copied = max(copied, end)
    return "".join([*parts, text[copied:]])
