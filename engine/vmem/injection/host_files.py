"""Works out which rule files a host has loaded by itself, so that their notes are not sent to it again.

Where that is unsure, a note is sent: a duplicate costs little, and a missing rule a lot.
"""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import filterfalse
from pathlib import Path, PurePath

from vmem.errors import InvalidInputError
from vmem.files import MEGABYTE, read_text
from vmem.model.bundle import CLAUDE_MEMORY
from vmem.model.file_patterns import matches
from vmem.model.injection import AgentAction, Turn
from vmem.model.memory import Memory
from vmem.ports.hosts import Host, RuleFiles, find_host
from vmem.sessions.trails import Contact, Trail

_CODE = re.compile(r"(?ms)^ *(```|~~~).*?(?:^ *\1|\Z)|`[^`\n]*`|<!--.*?(?:-->|\Z)")
_INCLUDE = re.compile(r"(?<!\S)@((?:\\ |[^\s#])+)")
_SCOPED = re.compile(r"\A---\s(?:(?!\n---).){0,4000}?^(?:paths|applyTo):", re.DOTALL | re.MULTILINE)
_DEEPEST_INCLUDE = 4
_TELLING_LENGTH = 25


class HostFiles:
    """What one agent's requests hold of the project's rule files."""

    def __init__(self, host: str, root: PurePath, turn: Turn, trail: Callable[[], Trail]) -> None:
        self._trail = trail
        self._name = host
        self._host = find_host(host) or Host()
        self._root = Path(root)
        self._turn = turn

    def has(self, memory: Memory) -> bool:
        if isinstance(folder := memory.metadata.get(CLAUDE_MEMORY), str) and memory.written_by == "agent":
            # Another machine's Claude Code has its own folder, and a subagent is not given it.
            return self._name == "claude-code" and not self._turn.agent and os.path.isdir(folder)  # noqa: PTH112
        if not (memory.source or memory.origin == "Markdown"):  # A global note cites no file.
            return False
        path = os.path.realpath(self._root / memory.source)
        own = _text(path) if self._is_rule_in_force(memory, path) else self._loaded.get(path)
        if own is not None and own == _text(path) and not memory.reworded_at:
            return True
        # The file was cut off, the note was reworded in vmem, or another file has the same words.
        lines = [_squeezed(line) for line in memory.text.splitlines()]
        texts = [own, *self._loaded.values()] if sum(map(len, lines)) >= _TELLING_LENGTH else [own]
        return any(all(line in _squeezed_file(text) for line in lines) for text in texts if text)

    def met_in(self, action: AgentAction, named: Collection[str]) -> Iterator[tuple[str, Contact]]:
        """Say how an action meets each of its files, and each that its command names."""
        yield from ((path, Contact.OPENED | Contact.SHOWN) for path in action.files)
        only_reads = (line := self._host.rule_files.reading_line) and re.fullmatch(line, action.command)
        for path in named:
            text = _text(str(self._root / path)) if action.output and path.endswith((".md", ".mdc")) else ""
            is_shown = text and _squeezed(text) in _squeezed(action.output)
            yield path, Contact((Contact.OPENED if only_reads else 0) | (Contact.SHOWN if is_shown else 0))

    @cached_property
    def _rules(self) -> RuleFiles:
        return self._host.rule_files_in(self._root)

    @cached_property
    def _loaded(self) -> dict[str, str]:
        """The text that the agent has of each file, by the file's real path."""
        rules, room = self._rules, self._rules.max_bytes
        is_bare = self._turn.agent_type in rules.bare_agents
        personal = _present(self._host.home(), rules.personal)[:1] if rules.personal and not is_bare else ()
        loaded = {path: _text(path) for path in personal}
        began_in = Path(os.path.realpath(self._turn.began_in))
        chain = [
            folder for folder in (*reversed(began_in.parents), began_in) if folder.is_relative_to(self._root)
        ]
        opened = (self._root / path for path in self._met(Contact.OPENED) if rules.nested)
        below = [folder for path in opened for folder in path.parents if began_in in folder.parents]
        names = rules.names
        if rules.falls_back_as_a_whole and any(
            _present(up, names[0]) for up in (began_in, *began_in.parents)
        ):
            names = names[:1]
        for folder in dict.fromkeys(below if is_bare else [*chain, *below]):
            present = next(filter(None, (_present(folder, group) for group in names)), [])
            for path in filterfalse(self._is_excluded, present):
                text = _text(path)
                if room is not None:
                    text, room = (
                        text.encode()[:room].decode(errors="ignore"),
                        max(room - len(text.encode()), 0),
                    )
                loaded[os.path.realpath(path)] = text
                loaded |= _included(path, began_in, _DEEPEST_INCLUDE) if path.endswith(rules.includes) else {}
        sources = (os.path.realpath(self._root / path) for path in self._met(Contact.SHOWN))
        return loaded | {
            path: text for path in sources if path.endswith((".md", ".mdc")) and (text := _text(path))
        }

    def _is_rule_in_force(self, memory: Memory, path: str) -> bool:
        """Tell whether a note's file is in one of the host's folders of rules, and applies by now."""
        is_ours = memory.source.startswith(self._rules.folders) and not self._is_excluded(path)
        if not (is_ours and (text := _text(path))):
            return False
        if not _SCOPED.search(text):
            is_bare = self._turn.agent_type in self._rules.bare_agents
            return not is_bare and not memory.source.endswith(".instructions.md")
        # The file's globs are the note's triggers, until someone changes those.
        globs = memory.given_triggers if memory.triggers_by == "file" else ()
        return any(glob.covers(opened) for glob in globs for opened in self._met(Contact.OPENED))

    def _is_excluded(self, path: str) -> bool:
        return any(matches(glob, Path(path).as_posix()) for glob in self._rules.excluded)

    def _met(self, how: Contact) -> list[str]:
        return list(self._trail().within(self._root, how))


def _present(folder: Path, names: Iterable[str]) -> list[str]:
    """Return the files of these names in a folder. What a host keeps in the home folder is no project's."""
    own = (name for name in names if "/" not in name or folder != Path.home())
    return [path for name in own if os.path.isfile(path := str(folder / name))]  # noqa: PTH113


def _included(path: str, within: Path, depth: int) -> dict[str, str]:
    """Return the files that this one takes in with `@path`. One from outside may need a yes that it lacks."""
    found: dict[str, str] = {}
    for name in _include_names(_text(path)) if depth else ():
        target = os.path.realpath(Path(path).parent / name)
        if target not in found and Path(target).is_relative_to(within) and (text := _text(target)):
            found |= {target: text, **_included(target, within, depth - 1)}
    return found


@lru_cache(maxsize=64)
def _include_names(text: str) -> list[str]:
    names = _INCLUDE.findall(_CODE.sub("", text)) if "@" in text else ()
    return list(dict.fromkeys(name.replace("\\ ", " ") for name in names if "\0" not in name))[:20]


def _text(path: str) -> str:
    """Return a file's text, or nothing if it cannot be read."""
    with suppress(OSError, ValueError, InvalidInputError):
        status = os.stat(path)  # noqa: PTH116
        return _read(path, status.st_mtime_ns, status.st_size)
    return ""


@lru_cache(maxsize=64)
def _read(path: str, *_version: int) -> str:
    return read_text(Path(path), MEGABYTE)


def _squeezed(text: str) -> str:
    return "".join(text.split())


_squeezed_file = lru_cache(maxsize=64)(_squeezed)
