"""Works out which notes an agent's action, or a prompt that names files, has earned."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from vmem.injection.checkout import Checkout
from vmem.injection.matcher import Match, Matcher, named_files
from vmem.injection.planner import Verdicts
from vmem.injection.ranking import COMMAND, EDIT, READ, Allowance, Ranker
from vmem.model.injection import AgentAction
from vmem.model.memory import Memory
from vmem.model.mentions import mentioned_paths
from vmem.sessions.sent import Conversation

MAX_PATHS = 200

_WORDS_TRIED_AS_FILES = 40
_NAMED_FILES = 10
_ATTACHED = re.compile(r'(?<!\S)@(?:"([^"\n]{1,500})"|([^\s，。；：？！#]{1,500}))')
_HIDES_FAILURE = re.compile(r"[|;\n]")


class Actions:
    def __init__(
        self,
        matcher: Matcher,
        checkout: Checkout,
        folder: str,
        shift: float,
        host_has: Callable[[Memory], bool],
    ) -> None:
        """`folder` is where the agent's commands run."""
        self._matcher = matcher
        self._checkout = checkout
        self._folder = folder
        self._shift = shift
        self._host_has = host_has

    def at_action(self, action: AgentAction, conversation: Conversation) -> Verdicts:
        """`action.files` are relative to the project's root."""
        groups: list[tuple[Sequence[Match], Allowance]] = []
        # In `make | tail`, the status is not make's, so the errors that a note names count all the same.
        if action.output and (action.failed or _HIDES_FAILURE.search(action.command)):
            fixes = self._matcher.fixes_for(action.output) if action.failed else []
            groups += [(self._matcher.at_errors(action.output), COMMAND), (fixes, Allowance(2, bar=-99))]
        if action.command:
            groups.append((self._matcher.at_command(action.command), COMMAND))
        groups += [(self._matcher.at_file(path), EDIT if action.editing else READ) for path in action.files]
        named = self._existing(islice(named_files(action.command), _WORDS_TRIED_AS_FILES))
        groups += [(self._matcher.at_file(path), READ) for path in named]
        return self._choose(groups, conversation, most=2 * EDIT.notes)

    def at_prompt(self, prompt: str, conversation: Conversation) -> Verdicts:
        """Treat the files that a prompt names as read. A missing one meets only given triggers."""
        attached = [quoted or bare.rstrip(".,;:?!)") for quoted, bare in _ATTACHED.findall(prompt)]
        names = [*attached, *(path.removeprefix("@") for path in mentioned_paths(prompt))][:_NAMED_FILES]
        there = self._existing(names)
        groups = [(self._matcher.at_file(path), READ) for path in there]
        for path in self._checkout.relative(name for name in names if "*" not in name):
            if path not in there:
                found = self._matcher.at_file(path)
                given = [
                    m
                    for m in found
                    if any(not t.derived and ("/" in path or t.pattern == path) for t in m.triggers)
                ]
                groups.append((given, READ))
        return self._choose(groups, conversation, most=EDIT.notes)

    def _choose(
        self, groups: Iterable[tuple[Sequence[Match], Allowance]], conversation: Conversation, most: int
    ) -> Verdicts:
        ranker = Ranker(self._checkout, conversation.task if conversation.prompted else None, self._shift)
        has = {id_ for id_, sent in conversation.sent.items() if sent.in_full or sent.strong}
        verdicts, chosen = [], 0
        for matches, allowance in groups:
            wanted = [m for m in matches if not (m.memory.demoted or self._host_has(m.memory))]
            for hit, reason in ranker.choose(wanted, allowance, has):
                verdicts.append((hit, reason or ("over the limit" if chosen >= most else None)))
                if not verdicts[-1][1]:
                    has.add(hit.memory.id)
                    chosen += 1
        return verdicts

    def _existing(self, names: Iterable[str]) -> list[str]:
        def found() -> Iterator[str]:
            for name in names:
                paths = (os.path.join(base, name) for base in (self._folder, self._checkout.root))  # noqa: PTH118
                yield from islice(filter(os.path.isfile, paths), 1)

        return list(dict.fromkeys(self._checkout.relative(found())))
