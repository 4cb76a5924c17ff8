"""Runs each rule on the text that holds one of its hints."""

from vmem.text.secrets.patterns import regex
from vmem.text.secrets.rules import RULES, Rule

_MARK = "[redacted:"
_MAX_PASSES = 4
_HINTS = [(hint, rule) for rule in RULES for hint in rule.hints.split()]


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


def _drop_private(text: str) -> str:
    if "<" not in text:
        return text
    kept = []
    depth = resume = 0
    for tag in regex("(?i)<(/?)private>").finditer(text):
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
    return regex("(?i)<private>").split("".join(kept), maxsplit=1)[0]
