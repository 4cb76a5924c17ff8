"""Adds and removes one entry in a user's JSONC text, and leaves every other character as it was."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

Sections = Sequence[Any]
"""The way to a value: a name for each object on it, and a position for each array."""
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
    """Raise ValueError unless the text is an object in JSON with comments and trailing commas."""
    if not _tokens(text):
        return {}

    import json5  # Every hook imports this module, and few parse anything.

    value = json5.loads(text.lstrip("\ufeff"), allow_duplicate_keys=False)
    if not isinstance(value, dict):
        raise ValueError("it does not hold a JSON object")
    return value


def with_entry(text: str, sections: Sections, key: str | None, value: Any, old: Any = None) -> str:
    """Set `key` in the object at `sections`, or with no key, put `value` in that array in place of `old`."""
    expected = parse(text)
    entries = _section(expected, sections, [] if key is None else {})
    if value in entries if key is None else entries.get(key) == value:
        return text
    place = list(entries).index(key or old) if (key or old) in entries else None
    if key is None and place is None:
        entries.append(value)  # Codex knows the hooks that its user trusts by their positions.
    else:
        entries[key or place] = value

    if not _tokens(text):
        text += f"\n{EMPTY}" if text.strip() else EMPTY
    *_, holder = nodes = _descend(text, sections)
    depth = len(nodes)
    if depth < len(sections):
        outer = _inserted(text, holder, _empty(text, sections[depth - 1], depth), depth)
        return _checked(with_entry(outer, sections, key, value), expected)
    if depth == len(sections):
        edited = _inserted(text, holder, _written(sections[-1], entries), depth)
    elif place is not None:
        edited = (
            text[: holder.children[place].start] + _written(key, value) + text[holder.children[place].end :]
        )
    else:
        edited = _inserted(text, holder, _written(key, value), depth, last=key is None)
    return _checked(edited, expected)


def without_entry(text: str, sections: Sections, key: str | None, value: Any = None) -> str:
    """Undo `with_entry`. The sections that it wrote go too, if nobody has touched them since."""
    expected = parse(text)
    entries = entries_at(expected, sections)
    if not isinstance(entries, list if key is None else dict) or (key or value) not in entries:
        return text
    *outer, holder = _descend(text, sections)
    if len(entries) == 1 and text[holder.start : holder.end] == _written(sections[-1], entries):
        del entries_at(expected, sections[:-1])[sections[-1]]
        text = _removed(text, outer[-1], holder)
        for depth in range(len(sections) - 1, 0, -1):
            *outer, holder = _descend(text, sections[:depth])
            if text[holder.start : holder.end] == _empty(text, sections[depth - 1], depth):
                del entries_at(expected, sections[: depth - 1])[sections[depth - 1]]
                text = _removed(text, outer[-1], holder)
        return _checked(text, expected)
    place = list(entries).index(key or value)
    del entries_at(expected, sections)[place if key is None else key]
    return _checked(_removed(text, holder, holder.children[place]), expected)


def entries_at(document: Any, sections: Sections) -> Any:
    for name in sections:
        if isinstance(name, int):
            document = document[name]
        else:
            document = document.get(name) if isinstance(document, dict) else None
    return document


def _section(document: Any, sections: Sections, empty: Any) -> Any:
    for depth, name in enumerate(sections, 1):
        default = empty if depth == len(sections) else {}
        if depth < len(sections) and isinstance(sections[depth], int):
            default = []
        document = document[name] if isinstance(name, int) else document.setdefault(name, default)
        if type(document) is not type(default):
            raise ValueError(f'"{name}" is not {"a list" if default == [] else "an object"}')
    return document


def _descend(text: str, sections: Sections) -> list[_Node]:
    """Return the root, and each section below it for as long as they exist."""
    nodes = [_tree(text)]
    for name in sections:
        children = enumerate(nodes[-1].children)
        if not (child := next((child for place, child in children if name in (child.key, place)), None)):
            break
        nodes.append(child)
    return nodes


def _written(key: str | None, value: Any) -> str:
    return ("" if key is None else f"{json.dumps(key)}: ") + json.dumps(value, ensure_ascii=False)


def _empty(text: str, key: str, depth: int) -> str:
    return f"{json.dumps(key)}: {{{_new_line(text, depth)}}}"


def _new_line(text: str, depth: int) -> str:
    return ("\r\n" if "\r\n" in text else "\n") + "  " * depth


def _inserted(text: str, parent: _Node, entry: str, depth: int, *, last: bool = False) -> str:
    line = _new_line(text, depth) + entry
    if last and parent.children:
        at = parent.children[-1].end
        return f"{text[:at]},{line}{text[at:]}"
    at = parent.value_start + 1
    return f"{text[:at]}{line}{',' if parent.children else ''}{text[at:]}"


def _removed(text: str, parent: _Node, node: _Node) -> str:
    start = len(text[: node.start].rstrip())
    if _TOKEN.findall(text, 0, start)[-1].startswith("//"):  # That line break ends a comment.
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


def _tokens(text: str) -> list[re.Match[str]]:
    return [token for token in _TOKEN.finditer(text) if not token[0].startswith("/")]


def _tree(text: str) -> _Node:
    """Find where each value lies, in text that `parse` has accepted."""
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
