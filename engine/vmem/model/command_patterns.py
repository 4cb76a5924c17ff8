"""Matches command prefixes against shell command lines. Nothing here runs or expands anything."""

import re
from collections.abc import Iterator
from itertools import dropwhile

_LONGEST_LINE = 20_000
_ANCHOR_WORDS = 4
_HEREDOC = re.compile(r"""<<-?[ \t]*(['"]?)(\w{1,40})\1(.*)\n(?s:.*?)(?:^[ \t]*\2$|\Z)""", re.MULTILINE)
_TOKEN = re.compile(
    r"""(?:^|(?<=\s))#.*|\d?[<>]+&?|([;&|()`\n]|\$\()"""
    r"""|((?:\\.|"(?:\\.|[^"\\])*+"|'[^']*+'|\$(?!\()|[^\s;&|()`<>$])++)"""
)
_QUOTES = re.compile(r"""["']""")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_KEYWORDS = {"!", "{", "do", "elif", "else", "if", "then", "until", "while"}
_WRAPPERS = {"command", "env", "exec", "nice", "nohup", "npx", "sudo", "time", "timeout", "uvx", "xargs"}
_RUNNERS = {("uv", "run"), ("poetry", "run"), ("bundle", "exec"), ("pnpm", "exec"), ("python", "-m")}
_SHELLS = {"bash", "sh", "zsh"}

Words = tuple[str, ...]


def simple_commands(line: str) -> list[Words]:
    """Split a line into the commands that it runs, each with and without wrappers such as `env` or `sudo`."""
    commands: list[list[str]] = [[]]
    for separator, word in _TOKEN.findall(_HEREDOC.sub(r"\3", line[:_LONGEST_LINE].replace("\\\n", " "))):
        if separator:
            commands.append([])
        elif word:
            commands[-1].append(word)
    return list(dict.fromkeys(form for words in commands for form in _forms(words, depth=6)))


def command_anchor(prefix: str) -> str:
    """Return the key under which a prefix is indexed."""
    return _anchor(_words(prefix)[:_ANCHOR_WORDS])


def line_anchors(commands: list[Words]) -> set[str]:
    """Return the keys of every prefix that these commands could match."""
    return {_anchor(words[:length]) for words in commands for length in range(1, _ANCHOR_WORDS + 1)}


def starts(prefix: str, commands: list[Words]) -> bool:
    """Tell whether one of the commands starts with these whole words."""
    wanted = _words(prefix)
    return bool(wanted) and any(words[: len(wanted)] == wanted for words in commands)


def _words(prefix: str) -> Words:
    return next(iter(simple_commands(prefix.removesuffix("*"))), ())


def _anchor(words: Words) -> str:
    return f"$ {' '.join(words)[:200]}"


def _forms(words: list[str], depth: int) -> Iterator[Words]:
    words = list(dropwhile(lambda word: word in _KEYWORDS or _ASSIGNMENT.match(word), words))
    if not words or not depth:
        return
    program, *arguments = (_QUOTES.sub("", word) for word in words)
    program = re.sub(r"^python3[.\d]*$", "python", re.split(r"[/\\]", program)[-1].removesuffix(".exe"))
    yield program, *arguments
    if program in _WRAPPERS or (program, *arguments[:1]) in _RUNNERS:
        rest = words[1 if program in _WRAPPERS else 2 :]
        yield from _forms(list(dropwhile(lambda word: word[0] in "-0123456789", rest)), depth - 1)
    elif program in _SHELLS and len(words) > 2 and re.fullmatch(r"-\w*c", words[1]):
        yield from simple_commands(words[2][1:-1])
    elif program == "git" and arguments[:1] in (["-C"], ["-c"], ["--no-pager"]):
        yield from _forms(["git", *words[2 if arguments[0] == "--no-pager" else 3 :]], depth - 1)
