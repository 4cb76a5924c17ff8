"""A memory's fields as they are typed in the editor, and what the engine makes of them."""

import re
from collections.abc import Iterable
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict
from textual.app import SuspendNotSupported

from vmem.errors import VmemError
from vmem.model.candidate import Candidate
from vmem.model.clock import parse_expiry
from vmem.model.memory import LISTS, Edit, Memory
from vmem.model.trigger import TRIGGER_KINDS
from vmem.presentation.external_editor import edit_externally
from vmem.presentation.words import local_time
from vmem_tui.language import tr
from vmem_tui.workbench import Workbench

SEPARATORS = {"tags": ",，、", "cues": ";；"} | {kind.field: kind.separators for kind in TRIGGER_KINDS}
"""For each list, the marks that end an item. An item that holds one goes in double quotes."""


class Form(Struct, frozen=True):
    text: str = ""
    title: str = ""
    topic: str = ""
    tags: str = ""
    kind: str = "fact"
    importance: str = "3"
    expires: str = ""
    files: str = ""
    commands: str = ""
    errors: str = ""
    cues: str = ""
    guard: str = "no"
    source: str = ""

    @classmethod
    def of(cls, memory: Memory) -> "Form":
        return cls(
            memory.text,
            memory.title,
            memory.topic,
            kind=memory.kind,
            importance=str(memory.importance),
            expires=local_time(memory.expires_at) if memory.expires_at else "",
            guard="yes" if memory.guard else "no",
            source=memory.source,
            **{name: join_items(name, getattr(memory, name)) for name in SEPARATORS},
        )

    @classmethod
    def of_candidate(cls, candidate: Candidate) -> "Form":
        lists = {name: join_items(name, getattr(candidate, name)) for name in LISTS}
        return cls(candidate.text, kind=candidate.kind, importance=str(candidate.importance), **lists)

    def items(self, field: str) -> list[str]:
        return split_items(field, getattr(self, field))

    def changed_from(self, start: "Form") -> dict[str, Any]:
        """Return the fields that differ, under the names and in the types that a Draft takes."""
        given = {name: value for name, value in asdict(self).items() if value != getattr(start, name)}
        given |= {name: self.items(name) for name in SEPARATORS if name in given}
        if "importance" in given:
            given["importance"] = int(self.importance)
        if "guard" in given:
            given["guard"] = self.guard == "yes"
        if "expires" in given:
            given["ttl"] = parse_expiry(given.pop("expires").replace(tr("never"), "never"))
        return given

    def edit_from(self, start: "Form") -> Edit:
        given = self.changed_from(start)
        if "ttl" in given:
            given["ttl"] = given["ttl"] or "never"
        return Edit(**given)


def split_items(field: str, typed: str) -> list[str]:
    """Split a typed list. Quotes keep a separator in an item, and so do the braces of `*.{ts,tsx}`."""
    marks = SEPARATORS[field]
    item = re.compile(rf'\s*+"((?:[^"]|"")*+)"\s*(?=[{marks}]|$)|((?:\{{[^{{}}]*+\}}|[^{marks}])+)')
    found = (quoted.replace('""', '"') or bare.strip() for quoted, bare in item.findall(typed))
    return [each for each in found if each]


def join_items(field: str, items: Iterable[str]) -> str:
    def typed(item: str) -> str:
        is_plain = (
            split_items(field, item) == [item] and item[0] != '"' and item.rfind("{") <= item.rfind("}")
        )
        return item if is_plain else '"{}"'.format(item.replace('"', '""'))

    return f"{SEPARATORS[field][0]} ".join(map(typed, items))


def external_text(workbench: Workbench, text: str) -> str | None:
    """Hand the terminal to the person's own editor. Return the new text, or say why there is none."""
    outcome: str | VmemError | None
    try:
        with workbench.app.suspend():
            try:  # An error that leaves this block would keep the screen from coming back.
                outcome = edit_externally(text)
            except VmemError as error:
                outcome = error
            except KeyboardInterrupt:
                outcome = None
    except SuspendNotSupported:
        outcome = VmemError(tr("This terminal cannot be handed to an editor."))
    if isinstance(outcome, str):
        return outcome.replace("\r\n", "\n").strip()
    workbench.report(outcome or VmemError(tr("The editor gave up, so nothing was changed.")))
    return None
