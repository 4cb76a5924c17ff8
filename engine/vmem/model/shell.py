"""Reads a command line with bash's or PowerShell's grammar. Nothing here runs or expands anything."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

if TYPE_CHECKING:
    from tree_sitter import Language, Node

Dialect = Literal["bash", "powershell"]
Words = tuple[str, ...]

_SUBSHELLS = {"subshell", "command_substitution", "process_substitution"}
_ONLY_IN_BASH = {"heredoc_start", "variable_assignment", "do_group", "fi", "esac"}
_CHANGE_FOLDER = {"cd", "chdir", "pushd", "push-location", "set-location", "sl"}
_QUOTED = {
    "bash": re.compile(r"""\\(.)|\$?'([^']*+)'|\$?"((?:\\.|[^"\\])*+)\"""", re.DOTALL),
    "powershell": re.compile(r"""`(.)|'([^']*+)'|"((?:`.|[^"`])*+)\"""", re.DOTALL),
}
_ESCAPED_IN_QUOTES = {"bash": re.compile(r'\\([\\"$`])'), "powershell": re.compile(r"`(.)")}
_AFTER_DELIMITER = re.compile(r"""(<<-?[ \t]*+['"]?[A-Za-z_][\w-]*+['"]?)(?:[ \t]*+(;)|(?=[|&>]))""")
# Bash's grammar takes these without complaint: C:\x, .\x, `src\;`, a\b, a block as an argument, `$x = …`.
_POWERSHELL_WORD = re.compile(r"(?:[A-Za-z]:|\.\.?)\\|[\w.-]++\\[\w;]|\{$")
_POWERSHELL_START = re.compile(r"\$[\w:]++(?:, ?\$\w++)*+\s*\+?=|[A-Z][a-z]+-[A-Z]\w+(?:\s|$)")


class Command(Struct, frozen=True):
    words: Words
    """The program and its arguments, without their quotes."""
    folder: str = ""
    """Where the `cd`s before it lead, from where the line starts."""
    redirected: Words = ()
    """The files that it reads or writes through `<` and `>`."""
    input: str = ""
    """Its here-document or here-string."""


def parse(line: str, dialect: Dialect | None = None) -> list[Command]:
    """Return the commands that a line runs, in order. Hosts do not name their shell, so the line decides."""
    if dialect == "powershell":
        return list(_commands(_tree(line, dialect), dialect))
    bash = _tree(line, "bash")
    found = list(_commands(bash, "bash"))
    if dialect or not _may_be_powershell(bash):
        return found
    powershell = _tree(line, "powershell")
    return [
        *(() if bash.has_error and not powershell.has_error else found),
        *_commands(powershell, "powershell"),
    ]


def joined(folder: str, path: str) -> str:
    """Return a path as seen from where `folder` starts. It may be in the style of any system."""
    return path if not folder or re.match(r"[/\\~]|[A-Za-z]:", path) else f"{folder}/{path}"


def _tree(line: str, dialect: Dialect) -> Node:
    from tree_sitter import Parser

    if dialect == "powershell":
        line = re.sub(r"(\s--?[\w-]++)=", r"\1 ", line)  # Its grammar lacks --option=value.
    else:  # Its grammar takes what follows `<<END` at once for part of the name, and allows no `;` there.
        line = _AFTER_DELIMITER.sub(lambda found: f"{found[1]} {'&&' * bool(found[2])}", line)
    return Parser(_language(dialect)).parse(f"{line}\n".encode(errors="replace")).root_node


@cache
def _language(dialect: Dialect) -> Language:
    from importlib import import_module

    from tree_sitter import Language

    return Language(import_module(f"tree_sitter_{dialect}").language())


def _may_be_powershell(bash: Node) -> bool:
    suspect, waiting = bash.has_error, [bash]
    while waiting:
        node = waiting.pop()
        if node.type in _ONLY_IN_BASH:
            return False
        if node.type == "command" and not suspect:
            words = (_text(word) for word in node.named_children)
            suspect = bool(_POWERSHELL_START.match(_text(node))) or any(map(_POWERSHELL_WORD.match, words))
        waiting += node.children
    return suspect


def _commands(root: Node, dialect: Dialect) -> Iterator[Command]:
    # Each node comes with the folders that its shell has entered, and the redirections that apply to it.
    waiting: list[tuple[Node, list[str], list[Node]]] = [(root, [""], [])]
    while waiting:
        node, folders, redirects = waiting.pop()
        children = node.named_children
        if node.type in _SUBSHELLS:
            folders = folders[-1:]
        if node.type == "command" and (command := _command(node, redirects, folders[-1], dialect)).words:
            yield command
            _follow(command.words, folders)
        # The grammar hangs the redirections of `a && b > c` on the whole list, and they are b's.
        heir = children[-1] if node.type in ("list", "pipeline", "negated_command") and children else None
        if node.type == "redirected_statement":
            heir, redirects = node.child_by_field_name("body"), node.children_by_field_name("redirect")
        waiting += [(child, folders, redirects if child == heir else []) for child in reversed(children)]


def _command(node: Node, redirects: list[Node], folder: str, dialect: Dialect) -> Command:
    name = node.child_by_field_name("name" if dialect == "bash" else "command_name")
    words, files, given = [name] if name else [], [], ""
    words += node.children_by_field_name("argument")
    for elements in node.children_by_field_name("command_elements"):
        for element in elements.named_children:
            if element.type == "redirection":
                files += element.named_children[1:]
            elif element.type != "command_argument_sep":
                words.append(element)
    parts = [*node.children_by_field_name("redirect"), *redirects]
    for part in parts:
        # In `git 2>&1 push`, the grammar takes the later arguments for more destinations.
        targets = part.children_by_field_name("destination")
        files += targets[:1]
        words += [*targets[1:], *part.children_by_field_name("argument")]
        parts += part.children_by_field_name("redirect")
        if part.type == "herestring_redirect" and part.named_children:
            given = _unquoted(part.named_children[-1], dialect)
        given = next((_text(child) for child in part.children if child.type == "heredoc_body"), given)
    spelled, redirected = (tuple(_unquoted(each, dialect) for each in nodes) for nodes in (words, files))
    return Command(spelled, folder, redirected, given)


def _follow(words: Words, folders: list[str]) -> None:
    """Keep track of `cd`. The last of `folders` is the current one."""
    program = words[0].lower()
    targets = [word for word in words[1:] if not word.startswith("-") and word.lower() != "/d"]
    if program in ("popd", "pop-location") or words == ("cd", "-"):
        del folders[max(len(folders) - 1, 1) :]
    elif program in _CHANGE_FOLDER:
        folders.append(joined(folders[-1], targets[0] if targets else "~")[:1024])


def _unquoted(node: Node, dialect: Dialect) -> str:
    def bare(quoted: re.Match[str]) -> str:
        return quoted[1] or quoted[2] or _ESCAPED_IN_QUOTES[dialect].sub(r"\1", quoted[3] or "")

    return _QUOTED[dialect].sub(bare, _text(node).strip())


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
