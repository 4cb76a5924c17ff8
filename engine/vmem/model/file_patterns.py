"""Matches a memory's paths, folders and globs against files.

An anchor is a key under which a pattern is indexed. A path has only a few anchors, so the patterns that might
match it can be looked up, however many there are.
"""

import re
import unicodedata
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import takewhile

_WILDCARD = re.compile(r"[*?\[]")
_LINES = re.compile(r"(?::\d+(?:[-:]\d+)?|#L\d+(?:-L?\d+)?)$")
_ALTERNATIVES = re.compile(r"(?<!\\)\{([^{}]*,[^{}]*|(?<=\.\{)\w+)\}")
_ESCAPED = re.compile(r"\\([\[\]{}()*?!# ])")
_MOST_ALTERNATIVES = 64


def folded(path: str) -> str:
    """Return one spelling for all that a disk on macOS or Windows takes for the same name.

    Notes travel between systems, so they match alike on all of them.
    """
    return unicodedata.normalize("NFC", path).lower()


def with_slashes(pattern: str) -> str:
    """Turn Windows' separators into slashes. A backslash that plainly escapes, as in `a/\\[id\\]`, stays."""
    escapes = "/" in pattern or "\\]" in pattern
    return re.sub(r"\\(?![\[\]{}()*?!# ])" if escapes else r"\\", "/", pattern)


def pattern_fault(pattern: str) -> str:
    """Say what is wrong with a path or glob, or return an empty string."""
    bare = _ESCAPED.sub("", pattern)
    if bare.count("[") != bare.count("]") or bare.count("{") != bare.count("}"):
        return "its brackets do not pair up"
    if ".." in pattern.split("/"):
        return "it leads out of the project"
    if len(_spelled_out(pattern)) > _MOST_ALTERNATIVES:
        return f"it has more than {_MOST_ALTERNATIVES} alternatives"
    return "" if pattern.strip("!") else "it names no file"


def pattern_anchors(pattern: str) -> set[str]:
    return {_anchor(each) for each in _spelled_out(pattern)}


def path_anchors(path: str) -> set[str]:
    parts = folded(path).split("/")
    folders = ["/".join(parts[:depth]) for depth in range(len(parts) + 1)]
    endings = {"", _extension(parts[-1])}
    globs = (f"{folder}/*{ending}" for folder in folders for ending in endings)
    return {*folders[1:], *globs, *(f"**/{part}" for part in parts)}


def matches(pattern: str, path: str) -> bool:
    """Match as in .gitignore: `*` stays in a name, `**` crosses folders, and `*.sql` fits any depth."""
    path = folded(path)
    return any(_matches(each, path) for each in _spelled_out(pattern))


def may_overlap(one: str, other: str) -> bool:
    """Return False only if the patterns' literal starts or extensions show that no path fits both."""
    return any(_may_overlap(a, b) for a in _spelled_out(one) for b in _spelled_out(other))


def _may_overlap(*patterns: str) -> bool:
    short, long = sorted((_WILDCARD.split(pattern)[0] for pattern in patterns), key=len)
    endings = {_extension(_WILDCARD.split(pattern)[-1]) if "*" in pattern else "" for pattern in patterns}
    return long.startswith(short) and len(endings - {""}) < 2


def literal_part(pattern: str) -> str:
    """Return the longest piece of text that every matching path holds, once it is `folded`."""
    return max(re.split(r"\*\*/|/\*\*|\[.*\]|\{.*\}|[*?\\]", folded(_LINES.sub("", pattern))), key=len)


def fixed_start(pattern: str) -> str:
    """Return the steps of a pattern that come before its first wildcard."""
    return "/".join(takewhile(lambda step: not re.search(r"[*?\[{]", step), pattern.split("/")))


def _matches(pattern: str, path: str) -> bool:
    # Checked literally first: `app/[id]/page.tsx` is a file's name.
    if path == pattern or path.startswith(f"{pattern}/"):
        return True
    if not _WILDCARD.search(pattern):
        return False
    parts = path.split("/")
    # The depths that the steps so far can reach. Nothing backtracks, so no pattern is slow.
    depths = {0}
    steps = pattern.rstrip("/").split("/")
    for step in steps if len(steps) > 1 else ("**", *steps):
        if step == "**":
            depths = set(range(min(depths), len(parts) + 1))
        elif not (depths := {n + 1 for n in depths if n < len(parts) and _fits(parts[n], step)}):
            return False
    if pattern.endswith("/"):
        return min(depths) < len(parts)
    return len(parts) in depths or _may_name_folders(pattern)


def _may_name_folders(pattern: str) -> bool:
    """`services/*/migrations` covers what those folders hold, and `src/*` or `src/*.py` only files."""
    last = pattern.rpartition("/")[2]
    return last != "*" and not (_WILDCARD.search(last) and "." in last)


def _fits(name: str, step: str) -> bool:
    return name == step or (_WILDCARD.search(step) is not None and fnmatchcase(name, step))


def _anchor(pattern: str) -> str:
    if not _WILDCARD.search(pattern):
        return pattern
    parts = pattern.rstrip("/").split("/")
    folder = fixed_start(pattern)
    if not folder and (names := [part for part in parts if not _WILDCARD.search(part)]):
        return f"**/{names[-1]}"
    ending = "" if _may_name_folders(pattern) else _extension(parts[-1])
    return f"{folder}/*{ending if ending[1:].isalnum() else ''}"


def _extension(name: str) -> str:
    return name[name.rindex(".") :] if "." in name else ""


@lru_cache(maxsize=4096)
def _spelled_out(pattern: str) -> list[str]:
    """Return one folded pattern for each choice in `*.{ts,tsx}`, as fnmatch reads it. Drop a line number."""
    done: list[str] = []
    waiting = [re.sub(r"\*\*(?=\.)", "**/*", folded(_LINES.sub("", pattern))).replace("[^", "[!")]
    while waiting and len(done) <= _MOST_ALTERNATIVES:
        each = waiting.pop()
        if choice := _ALTERNATIVES.search(each):
            items = map(str.strip, choice[1].split(","))
            waiting += [each[: choice.start()] + item + each[choice.end() :] for item in items]
        else:
            each = _ESCAPED.sub(lambda mark: f"[{mark[1]}]" if mark[1] in "[*?" else mark[1], each)
            done.append(each if _WILDCARD.search(each) else each.rstrip("/"))
    return done
