"""Which files a memory is about: those that it cites, and those that its folders and globs cover.

An anchor is a key under which a pattern is indexed. A path has only a few anchors, so the patterns that might
match it can be looked up, however many there are.
"""

import re
from fnmatch import fnmatchcase
from functools import cache
from itertools import takewhile

_WILDCARD = re.compile(r"[*?\[]")
_LINES = re.compile(r"(?::\d+(?:[-:]\d+)?|#L\d+(?:-L?\d+)?)$")
_ALTERNATIVES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MOST_ALTERNATIVES = 64


def pattern_fault(pattern: str) -> str:
    """Say what is wrong with a path or glob, or return an empty string."""
    if pattern.count("[") != pattern.count("]") or pattern.count("{") != pattern.count("}"):
        return "its brackets do not pair up"
    if ".." in pattern.split("/"):
        return "it leads out of the project"
    if len(_spelled_out(pattern)) > _MOST_ALTERNATIVES:
        return f"it has more than {_MOST_ALTERNATIVES} alternatives"
    return "" if pattern.strip("!") else "it names no file"


def pattern_anchors(pattern: str) -> set[str]:
    return {_anchor(each) for each in _spelled_out(pattern)}


def path_anchors(path: str) -> set[str]:
    parts = path.split("/")
    folders = ["/".join(parts[:depth]) for depth in range(len(parts) + 1)]
    endings = {"", _extension(parts[-1])}
    return {*folders[1:], *(f"{folder}/*{ending}" for folder in folders for ending in endings)}


def matches(pattern: str, path: str) -> bool:
    """As in .gitignore, `*` stays within a name, `**` crosses folders, and `*.sql` matches at any depth."""
    return any(_matches(each, path) for each in _spelled_out(pattern))


def _matches(pattern: str, path: str) -> bool:
    # Checked literally first: `app/[id]/page.tsx` is a file's name.
    if path == pattern or path.startswith(f"{pattern}/"):
        return True
    if not _WILDCARD.search(pattern):
        return False
    wanted, parts = pattern.split("/") if "/" in pattern else ["**", pattern], path.split("/")

    @cache
    def fits(step: int, depth: int) -> bool:
        if step == len(wanted):
            return depth == len(parts)
        if wanted[step] == "**":
            return any(fits(step + 1, deeper) for deeper in range(depth, len(parts) + 1))
        return (
            depth < len(parts)
            and (parts[depth] == wanted[step] or fnmatchcase(parts[depth], wanted[step]))
            and fits(step + 1, depth + 1)
        )

    return fits(0, 0)


def _anchor(pattern: str) -> str:
    if not _WILDCARD.search(pattern):
        return pattern
    parts = pattern.split("/")
    folder = "/".join(takewhile(lambda part: not _WILDCARD.search(part), parts))
    ending = _extension(parts[-1])
    return f"{folder}/*{ending if ending[1:].isalnum() else ''}"


def _extension(name: str) -> str:
    return name[name.rindex(".") :] if "." in name else ""


def _spelled_out(pattern: str) -> list[str]:
    """Without a line number, and one pattern for each choice in `*.{ts,tsx}`."""
    done: list[str] = []
    waiting = [_LINES.sub("", pattern)]
    while waiting and len(done) <= _MOST_ALTERNATIVES:
        each = waiting.pop()
        if choice := _ALTERNATIVES.search(each):
            waiting += [each[: choice.start()] + item + each[choice.end() :] for item in choice[1].split(",")]
        else:
            done.append(each)
    return done
