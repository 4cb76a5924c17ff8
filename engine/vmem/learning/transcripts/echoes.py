"""Recognises what came from vmem itself, so that it is never learnt a second time."""

import re
import shlex
from collections.abc import Iterator

from vmem.learning.transcripts.rows import MalformedError, parse
from vmem.model.injection import CLOSING, OPENING
from vmem.ports.hosts import ToolCall

# A block that was cut short runs to the end. The bare tag in a sentence is only a mention.
_BLOCK = re.compile(
    rf"{OPENING}(?:(?:(?!{OPENING}).)*?{CLOSING}|(?=\n|\\n)(?:(?!{OPENING}).)*+)", re.DOTALL | re.IGNORECASE
)
_ESCAPED_BLOCK = re.compile(_BLOCK.pattern.replace("<", "&lt;").replace(">", "&gt;"), _BLOCK.flags)
_LINE = re.compile(
    r"^- \[[0-9a-f]{8,32}(?:, (?!withdrawn)[^\]\n]{0,200})?\] ?(.*(?:\n {4}.*)*)", re.MULTILINE
)
# Outside a block, only its date tells a note from a line of a git log.
_NOTE = re.compile(
    r"^(?:- )?\[[0-9a-z]{6,32}, \d{4}-\d\d-\d\d[^\]\n]{0,200}\] ?(.*(?:\n {4}.*)*)", re.MULTILINE
)
_LISTED = re.compile(
    r"^[0-9a-f]{8,32}  (?:[^\[\n]{1,12}  \[[^\]\n]{1,200}\] |\(global\) )?(?:★ )?(.+)", re.MULTILINE
)
# `vmem show` prints a table of fields, an empty line and then the text.
_SHOWN_FIELDS = re.compile(r"^id {2,}[0-9a-f]{32}\n(?:.+\n)*+", re.MULTILINE)
_TOOLS = "memory_(?:save|recall|get|edit|forget|list|search)"
_OWN_TOOL = re.compile(rf"(?:^|[_.:/-])(?:{_TOOLS}$|vmem[_.:/-])")
_OWN_TOOL_IN_CODE = re.compile(rf"\btools\b[\w.\[\]\"']{{0,60}}?(?:vmem|{_TOOLS})")
_STRING = re.compile(r"""(["'`])((?:\\.|(?!\1)[^\\])*+)\1?""")
_LAUNCHER = (
    r"(?:\w{1,60}=\S{0,300}+|sudo|env|time|exec|command|xargs|then|do|timeout \w+|uvx|(?:uv|pipx|poetry) run"
    r"|\S{0,200}python[\d.]{0,6} -m|(?:ba|z)?sh -l?c|--from \S{1,200}+)"
)
_OWN_COMMAND = re.compile(
    rf"""(?:^|[;&|(`\n])[ \t]{{0,40}}+(?:{_LAUNCHER} +){{0,8}}["']?(?:[^\s;&|(`]{{0,200}}[/\\])?"""
    r"""vmem(?:\.exe)?["']?(?=[\s;|)]|$)"""
)
_OWN_SLASH_COMMAND = re.compile(
    r"(?:^|<command-name>)/?(?:vmem:\w|(?<=/)memory-\w)|^vmem \$999$|^\$memory-\w"
)
_TEXT_FIELDS = ("text", "content", "excerpt", "new")
_JSON_TEXT = re.compile(r'"(?:text|excerpt)": ?("(?:\\.|[^"\\])*+")')


def without_notes(text: str) -> tuple[str, list[str]]:
    """Return the text with no injected block or pasted note in it, and those notes."""
    text = _ESCAPED_BLOCK.sub(lambda block: block[0].replace("&lt;", "<").replace("&gt;", ">"), text)
    rest = _BLOCK.sub("", text)
    notes = [*(note for block in _BLOCK.findall(text) for note in _LINE.findall(block)), *_NOTE.findall(rest)]
    return _NOTE.sub("", rest), [note.replace("\n    ", "\n") for note in notes]


def is_own_slash_command(text: str) -> bool:
    return _OWN_SLASH_COMMAND.search(text) is not None


def is_own_call(call: ToolCall) -> bool:
    """Check whether it is one of vmem's tools, also in opencode's Code Mode, or its command in a shell."""
    return bool(
        _OWN_TOOL.search(call.tool)
        or _OWN_TOOL_IN_CODE.search(call.argument("code"))
        or _OWN_COMMAND.search(call.argument("command"))
    )


def notes_in_call(call: ToolCall) -> list[str]:
    """Return what one of vmem's own calls saved or returned."""
    saved = [call.argument(*_TEXT_FIELDS)]
    if re.search("memory_(?:save|edit)", code := call.argument("code")):
        saved += [text for _, text in _STRING.findall(code)]
    if re.search(r"\b(?:save|remember|edit)\b", command := call.argument("command")):
        saved += [word for word in _words(command) if " " in word or not word.isascii()]
    return [] if call.failed else [*saved, *_returned(call.output)]


def listed_notes(output: str) -> list[str]:
    """Return the memories in a block, or in a list that a command printed."""
    return without_notes(output)[1] + _LISTED.findall(output)


def _returned(output: str) -> list[str]:
    try:
        return list(_texts(parse(output)))
    except (MalformedError, RecursionError):
        in_cut_json = [text for string in _JSON_TEXT.findall(output) for text in _unescaped(string)]
        return listed_notes(output) or in_cut_json or _SHOWN_FIELDS.split(output)[1:]


def _unescaped(string: str) -> list[str]:
    try:
        return [parse(string)]
    except MalformedError:
        return []


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield from without_notes(value)[1]
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif isinstance(value, dict):
        for name, item in value.items():
            if name in _TEXT_FIELDS and isinstance(item, str):
                yield from without_notes(item)[1] or [item]
            else:
                yield from _texts(item)


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command[:20_000])
    except ValueError:
        return command.splitlines()
