"""Finds the notes whose triggers an agent's action meets. It needs no model."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from vmem.injection.cache import cached
from vmem.injection.checkout import CheckoutFiles
from vmem.model.command_patterns import COMMAND_ANCHOR, commands_in, line_anchors, may_run, named_files, runs
from vmem.model.file_patterns import folded, matches
from vmem.model.injection import AgentAction
from vmem.model.memory import Memory
from vmem.model.query import Filters, Selection
from vmem.model.trigger import (
    ERROR_ANCHOR,
    Trigger,
    comparable_output,
    file_keys,
    governed_folder,
    mentioned_paths,
)
from vmem.ports.storage import VectorBackend
from vmem.retrieval.gate import rare_words
from vmem.text.terms import query_terms

MAX_PATHS = 200

_WORDS_TRIED_AS_FILES = 40
_NAMED_FILES = 10
_ATTACHED = re.compile(r'(?<!\S)@(?:"([^"\n]{1,500})"|([^\s，。；：？！#]{1,500}))')
_UP_TO_EXTENSION = re.compile(r"[^ \n]{1,100}?\.[A-Za-z]\w*+(?![\]/]|\.\w)", re.ASCII)
_TERMINAL_CODES = re.compile(r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b]*+(?:\x07|\x1b\\)|\(B)")
_HIDES_FAILURE = re.compile(r"[|;\n]")
_SEARCHED_FOR_ERRORS = 40_000
_SEARCHED_FOR_WORDS = 1500
_BY_WORDS = 20
_CODE = re.compile(r"[A-Z]{2}|[a-z][A-Z_]|[A-Za-z]\d|\w{11}")
_IN_ANY_FAILURE = (
    "error errors fail failed failure failing fatal exit exited code status warning line file traceback "
    "exception call last recent test tests run running found cannot expected command fix fixed use "
    "错误 失败 报错 警告 文件 测试"
)


class Match(Struct, frozen=True):
    memory: Memory
    triggers: tuple[Trigger, ...]
    """Those of its triggers that were met."""
    subject: str
    """The file that met them, if one did."""
    rare_words: float = 0
    """What its text shares with the path, the command or the output, as a number of rare words."""
    is_central: bool = False
    """The task is plainly about the file: it is edited, or the prompt names it."""


class Matcher:
    def __init__(
        self, backend: VectorBackend, scope_ids: tuple[str, ...], checkout: CheckoutFiles, folder: str
    ) -> None:
        """`folder` is where the agent's commands run."""
        self._backend = backend
        self._selection = Selection(scope_ids)
        self._checkout = checkout
        self._folder = folder

    def at_action(self, action: AgentAction, named: Iterable[str], visited: Iterable[str]) -> list[Match]:
        """`named` are the files that its command names, and `visited` all that the agent has worked on.

        Like `action.files`, they are relative to the project's root.
        """
        found = []
        # In `make | tail`, the status is not make's, so the errors that a note names count all the same.
        if action.output and (action.failed or _HIDES_FAILURE.search(action.command)):
            found += self.at_errors(output := without_colours(action.output))
            found += self.fixes_for(output) if action.failed else []
        if by_command := action.command and self.at_command(action.command):
            shared = self._sharing_words(_ends(action.command, _SEARCHED_FOR_WORDS), self._selection)
            found += [replace(m, rare_words=shared.get(m.memory.id, m).rare_words) for m in by_command]
        places = [*visited, *self._checkout.relative([self._folder])] if found else []
        return [
            *(match for match in found if _is_at_home(match, places, action.command)),
            *(replace(m, is_central=action.editing) for path in action.files for m in self.at_file(path)),
            *(match for path in named for match in self.at_file(path)),
        ]

    def named_files(self, line: str) -> list[str]:
        return list(dict.fromkeys(self._checkout.relative(self._named_by(line))))

    def at_prompt(self, prompt: str) -> list[Match]:
        """Find the notes of a prompt's files and pasted errors. A missing file meets only given triggers."""
        attached = [quoted or bare.rstrip(".,;:?!)") for quoted, bare in _ATTACHED.findall(prompt)]
        for run in _UP_TO_EXTENSION.findall(prompt[:_SEARCHED_FOR_WORDS])[:_NAMED_FILES]:
            if not run.isascii() or re.search(r"[)\]]/", run):  # In Chinese, no space marks a path's start.
                attached += islice(self._existing(("", run[n:].lstrip("/")) for n in range(len(run))), 1)
        names = [*attached, *(path.removeprefix("@") for path in mentioned_paths(prompt))][:_NAMED_FILES]
        there = [*dict.fromkeys(self._checkout.relative(self._existing(("", name) for name in names)))]
        missing = [p for p in self._checkout.relative(n for n in names if "*" not in n) if p not in there]
        return [
            *(match for match in self.at_errors(without_colours(prompt)) if _is_at_home(match, there)),
            *(replace(match, is_central=True) for path in there for match in self.at_file(path)),
            *(
                match
                for path in missing
                for match in self.at_file(path)
                if any(not t.derived and ("/" in path or t.pattern == path) for t in match.triggers)
            ),
        ]

    def at_file(self, path: str) -> list[Match]:
        return self._live(
            cached(self._backend, ("file", self._selection, path), partial(self._at_file, path))
        )

    def at_command(self, line: str) -> list[Match]:
        commands = commands_in(line) if may_run(line, self._anchors(COMMAND_ANCHOR)) else ()

        def met(memory: Memory) -> tuple[Trigger, ...]:
            excluded = [prefix[1:] for prefix in memory.commands if prefix.startswith("!")]
            left = [command for command in commands if not any(runs(prefix, command) for prefix in excluded)]
            own = (trigger for trigger in memory.triggers if trigger.kind == "command")
            return tuple(trigger for trigger in own if any(runs(trigger.pattern, each) for each in left))

        found = (Match(memory, met(memory), "") for memory in self._anchored(line_anchors(commands)))
        return self._live(match for match in found if match.triggers)

    def places(self, action: AgentAction, *, has_run: bool) -> list[str]:
        """Return the files and folders that an action works in. A guard asks before it has run."""
        found = [
            self._folder,
            *(self._path(str(self._checkout.root), file) for file in action.files[:MAX_PATHS]),
        ]
        if action.command and (has_run or may_run(action.command, self._anchors(COMMAND_ANCHOR))):
            found += [self._path(command.folder) for command in commands_in(action.command)]
        return [*found, *(self._named_by(action.command) if has_run else ())]

    def at_errors(self, output: str) -> list[Match]:
        text = comparable_output(_ends(output, _SEARCHED_FOR_ERRORS))
        present = {each for each in self._anchors(ERROR_ANCHOR) if each.removeprefix(ERROR_ANCHOR) in text}
        return self._live(
            Match(memory, tuple(t for t in memory.triggers if t.kind == "error" and t.anchors <= present), "")
            for memory in self._anchored(present)
        )

    def fixes_for(self, output: str) -> list[Match]:
        """Find the fixes that share uncommon words with a failure's output."""
        fixes = replace(self._selection, filters=Filters(kinds=("fix",)))
        if not cached(self._backend, fixes, partial(self._backend.memories.count, fixes)):
            return []
        text = _ends(output, _SEARCHED_FOR_WORDS)
        codes = {word.casefold() for word in re.findall(r"\w+", text, re.ASCII) if _CODE.search(word)}
        return self._live(
            match
            for match in self._sharing_words(text, fixes, _IN_ANY_FAILURE).values()
            # One word of prose in common is a coincidence. An identifier or an error code is not.
            if ", " in (words := match.triggers[0].pattern) or words.casefold() in codes
        )

    def _at_file(self, path: str) -> list[Match]:
        """Find the notes whose triggers cover a file, and those without given ones that share its words."""
        folder, _, name = path.rpartition("/")
        shared = self._sharing_words(f"{folder} {name.rpartition('.')[0] or name}", self._selection)
        found = {
            id_: replace(match, subject=path)
            for id_, match in shared.items()
            if not match.memory.has_triggers or match.memory.triggers_by == "model"
        }
        for memory in self._anchored(file_keys(path)):
            if met := tuple(trigger for trigger in memory.triggers if trigger.covers(path)):
                words = shared[memory.id].rare_words if memory.id in shared else 0
                found[memory.id] = Match(memory, met, path, words)
        return [
            match
            for match in found.values()
            if _is_at_home(match, [path])
            and not any(matches(item[1:], path) for item in match.memory.files if item.startswith("!"))
        ]

    def _sharing_words(self, text: str, selection: Selection, ignored: str = "") -> dict[str, Match]:
        """Find the notes that share most with a text, by their ids."""
        terms, common = query_terms(text), query_terms(ignored)
        wanted = [term for term in terms if term not in common and len(term) > 1 + term.isascii()]
        found = self._backend.keywords.search(wanted, selection, _BY_WORDS)
        population = self._backend.keywords.population(self._selection.scope_ids) if found else 0
        return {
            id_: Match(
                memory,
                (Trigger("words", ", ".join(terms[term] for term in found[id_].terms[:4]), derived=True),),
                "",
                rare_words(found[id_].bm25, population),
            )
            for id_, memory in self._backend.memories.get(found).items()
            if not memory.awaits_approval
        }

    def _named_by(self, line: str) -> Iterator[str]:
        return self._existing(islice(named_files(line) if line else (), _WORDS_TRIED_AS_FILES))

    def _existing(self, names: Iterable[tuple[str, str]]) -> Iterator[str]:
        """Find files, each by its name and the folder that `cd` had led to."""
        for folder, name in names:
            paths = [self._path(folder, name), self._path(str(self._checkout.root), folder, name)]
            # Some hosts tell where the shell is once the line has run.
            if folder and self._folder.endswith(os.sep + os.path.normpath(folder)):
                paths.append(self._path(name))
            yield from islice(filter(os.path.isfile, paths), 1)

    def _path(self, *parts: str) -> str:
        spelled = [os.path.expanduser(part.replace("\\", "/")) for part in parts]  # noqa: PTH111
        if os.name == "nt":  # Git Bash writes C:/Work as /c/Work.
            spelled = [re.sub(r"^/([A-Za-z])(?:/|$)", r"\1:/", part) for part in spelled]
        return os.path.normpath(Path(self._folder, *spelled))

    def _anchors(self, start: str) -> Sequence[str]:
        return cached(self._backend, start, partial(self._backend.memories.anchors_starting, start))

    def _anchored(self, anchors: set[str]) -> list[Memory]:
        return self._backend.memories.anchored_at(anchors, self._selection) if anchors else []

    @staticmethod
    def _live(found: Iterable[Match]) -> list[Match]:
        return [match for match in found if not match.memory.expired]


def without_colours(output: str) -> str:
    return _TERMINAL_CODES.sub("", output)


def _is_at_home(match: Match, places: Iterable[str], command: str = "") -> bool:
    """Tell whether a note of a folder's rule file is met in that folder. What it names cannot widen that."""
    memory = match.memory
    folder = memory.rule_folder or governed_folder(memory.source)
    if not folder or (memory.triggers_by != "model" and not match.triggers[0].derived):
        return True
    return folder in command or any(folded(f"{place}/").startswith(folded(f"{folder}/")) for place in places)


def _ends(text: str, length: int) -> str:
    return text if len(text) <= 2 * length else f"{text[:length]}\n{text[-length:]}"
