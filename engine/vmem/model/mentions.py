"""Finds the paths, file names and commands that a note names, from which its triggers are derived."""

import re
from itertools import islice, takewhile

_READ_CHARACTERS = 4000
_MOST = 40
_URL = re.compile(r"\w{2,10}://\S+")
_PLACEHOLDER = re.compile(r"<[\w-]{1,40}>|\{[\w-]{0,40}\}")
_WORD = re.compile(r"[\w.@*/-]++", re.ASCII)
_FILE_NAME = re.compile(r"(?:[\w*@-][\w*.@-]*)?\.[A-Za-z][A-Za-z0-9]{0,11}|[A-Z]\w*file")
_ABBREVIATION = re.compile(r"(?:\w\.)+\w")
_IDENTIFIER = re.compile(r"[A-Z][a-z0-9]+(?:[A-Z]+[a-z0-9]*)+|[a-z][a-z0-9]+(?:[A-Z_][a-z0-9]+)+")
_CODE = re.compile(r"`([^`\n]{1,200})`")
_FENCED = re.compile(r"```(?:bash|sh|shell|console|zsh)?\n([^`]*)")
_PROGRAM = re.compile(r"(?:\./)?[a-z][\w./-]*")
_SUBCOMMAND = re.compile(r"[a-z][a-z0-9:_-]*")
# Outside code marks, only these are taken for commands: none of them is also an English word.
_IN_PROSE = re.compile(
    r"\b(?:cargo|docker|dotnet|gh|git|gradle|helm|kubectl|mvn|npm|pip|pnpm|terraform|uv|yarn)"
    r" (?:run )?[a-z][a-z0-9:_-]*[a-z0-9]",
    re.ASCII,
)


def mentioned_paths(text: str) -> list[str]:
    """Return the paths, globs and file names in a text. Each may lie at any depth of the checkout."""
    text = _PLACEHOLDER.sub("*", _URL.sub(" ", text[:_READ_CHARACTERS]))
    text = re.sub(r"(?<=[\w.])\\", "/", text)  # As in db\migrations\.
    in_code = " ".join(_CODE.findall(text))
    found = []
    for word in _WORD.findall(text.replace("**", " ") if "**/" not in text and "/**" not in text else text):
        path = word.rstrip(".").removeprefix("./").lstrip("/")
        if path.isalnum() and not path.endswith("file"):  # Nearly every word.
            continue
        name = path.rpartition("/")[2]
        is_file = _FILE_NAME.fullmatch(name) and not _ABBREVIATION.fullmatch(name)
        # In prose, one slash between two words is mostly "or".
        is_folder = "/" in path and (path.endswith("/") or path.count("/") > 1 or path in in_code)
        if (is_file or is_folder) and ".." not in path and re.search("[A-Za-z]", path):
            found.append(path.rstrip("/"))
    return list(dict.fromkeys(found))[:_MOST]


def mentioned_names(text: str) -> list[str]:
    """Return the identifiers in a text, since a class or module often has a file of that name."""
    words = re.findall(r"\w+", text[:_READ_CHARACTERS], re.ASCII)
    return list(dict.fromkeys(word for word in words if _IDENTIFIER.fullmatch(word)))[:_MOST]


def name_key(name: str) -> str:
    """Return the same key for `OrderState`, `order_state` and `src/order-state.ts`."""
    return re.sub(r"[\W_]", "", name.rpartition("/")[2].lstrip(".").partition(".")[0]).lower()


def mentioned_commands(text: str) -> list[str]:
    """Return each command in a text, as its program and up to two subcommands."""
    text = text[:_READ_CHARACTERS]
    lines = [*_CODE.findall(text), *(line for code in _FENCED.findall(text) for line in code.splitlines())]
    found = []
    for words in (piece.split() for line in lines for piece in line.removeprefix("$ ").split("&&")):
        if len(words) > 1 and _PROGRAM.fullmatch(words[0]) and words[1][0] not in "=:{(+<>":
            found.append(" ".join([words[0], *islice(takewhile(_SUBCOMMAND.fullmatch, words[1:]), 2)]))
    return list(dict.fromkeys([*found, *_IN_PROSE.findall(_CODE.sub(" ", text))]))[:_MOST]
