"""Adding and removing one entry in a user's JSONC text, leaving every other character as it was."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

import json5

EMPTY = "{\n}\n"
_TOKEN = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:[^"\\]|\\.)*"|[{}\[\],:]|[^\s\ufeff{}\[\],:"/]+', re.DOTALL)


@dataclass
class _Node:
    """A value. `start` is that of its key, if it has one."""

    key: str | None
    start: int
    value_start: int
    end: int
    children: list["_Node"] = field(default_factory=list)
    comma: int | None = None


def parse(text: str) -> dict[str, Any]:
    """Raises ValueError unless the text is an object in JSON with comments and trailing commas."""
    if not _tokens(text):
        return {}
    value = json5.loads(text.lstrip("\ufeff"), allow_duplicate_keys=False)
    if not isinstance(value, dict):
        raise ValueError("it does not hold a JSON object")
    return value


def with_entry(text: str, section: str, key: str | None, value: Any) -> str:
    """Set `key` in the object named `section`, or with no key, add `value` to the array of that name."""
    expected = parse(text)
    empty: Any = [] if key is None else {}
    entries = expected.setdefault(section, empty)
    if type(entries) is not type(empty):
        raise ValueError(f'"{section}" is not {"a list" if key is None else "an object"}')
    if value in entries if key is None else entries.get(key) == value:
        return text
    if key is None:
        entries.insert(0, value)
    else:
        entries[key] = value

    if not _tokens(text):
        text += f"\n{EMPTY}" if text.strip() else EMPTY
    root = _tree(text)
    holder = _child(root, section)
    if holder is None:
        edited = _inserted(text, root, _written(section, entries), "  ")
    elif key is not None and (old := _child(holder, key)):
        edited = text[: old.start] + _written(key, value) + text[old.end :]
    else:
        edited = _inserted(text, holder, _written(key, value), "    ")
    return _checked(edited, expected)


def without_entry(text: str, section: str, key: str | None, value: Any = None) -> str:
    """The reverse of `with_entry`. A section that it wrote goes too, if nobody has touched it since."""
    expected = parse(text)
    entries: Any = expected.get(section)
    if not isinstance(entries, list if key is None else dict) or (key or value) not in entries:
        return text
    root = _tree(text)
    holder = _child(root, section)
    assert holder
    if len(entries) == 1 and text[holder.start : holder.end] == _written(section, entries):
        del expected[section]
        return _checked(_removed(text, root, holder), expected)
    place = list(entries).index(key or value)
    del expected[section][place if key is None else key]
    return _checked(_removed(text, holder, holder.children[place]), expected)


def _written(key: str | None, value: Any) -> str:
    return ("" if key is None else f"{json.dumps(key)}: ") + json.dumps(value, ensure_ascii=False)


def _inserted(text: str, parent: _Node, entry: str, indent: str) -> str:
    """As the first child, where it needs no comma after anyone else's entry."""
    at, newline = parent.value_start + 1, "\r\n" if "\r\n" in text else "\n"
    return f"{text[:at]}{newline}{indent}{entry}{',' if parent.children else ''}{text[at:]}"


def _removed(text: str, parent: _Node, node: _Node) -> str:
    start = len(text[: node.start].rstrip())
    if "//" in text[text.rfind("\n", 0, start) + 1 : start]:  # That line break may end a comment.
        start = node.start
    if node.comma is not None:
        return text[:start] + text[node.end : node.comma] + text[node.comma + 1 :]
    if len(parent.children) > 1 and (comma := parent.children[-2].comma) is not None:
        return text[:comma] + text[comma + 1 : start] + text[node.end :]
    return text[:start] + text[node.end :]


def _checked(edited: str, expected: dict[str, Any]) -> str:
    if parse(edited) != expected:
        raise ValueError("its layout cannot be edited safely")
    return edited


def _child(parent: _Node, key: str) -> _Node | None:
    return next((child for child in parent.children if child.key == key), None)


def _tokens(text: str) -> list[re.Match[str]]:
    return [token for token in _TOKEN.finditer(text) if not token[0].startswith("/")]


def _tree(text: str) -> _Node:
    """Where each value lies, in text that `parse` has accepted."""
    stack = [_Node(None, 0, 0, 0)]
    label: _Node | None = None
    for token in _tokens(text):
        siblings = stack[-1].children
        if token[0] == ":":
            label = siblings.pop()
        elif token[0] == ",":
            siblings[-1].comma = token.start()
        elif token[0] in "}]":
            stack.pop().end = token.end()
        else:
            key = json.loads(text[label.start : label.end]) if label else None
            siblings.append(_Node(key, label.start if label else token.start(), token.start(), token.end()))
            label = None
            if token[0] in "{[":
                stack.append(siblings[-1])
    return stack[0].children[0]
