"""The words for each kind of trigger, and for when a memory is sent and as whose words."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from textual.content import Content

from vmem.model.injection import When
from vmem.model.memory import Memory
from vmem.model.trigger import TRIGGER_KINDS, Triggers
from vmem_tui import keys
from vmem_tui.language import phrase, tr
from vmem_tui.widgets.reader import Labelled
from vmem_tui.widgets.text import muted, plain
from vmem_tui.workbench import Workbench


class TriggerWords(Struct, frozen=True):
    label: str
    noun: str
    add: str
    example: str
    explanation: str
    moment: str


TRIGGER_WORDS = {
    "files": TriggerWords(
        phrase("Files"),
        phrase("file"),
        phrase("Add a file or a glob…"),
        phrase("such as shop/money.py, api/**/*.py"),
        phrase("Sent when the agent reads or edits these. A pattern that starts with ! excludes."),
        phrase("on reading or editing"),
    ),
    "commands": TriggerWords(
        phrase("Commands"),
        phrase("command"),
        phrase("Add a command…"),
        phrase("such as git push; make deploy"),
        phrase("Sent when a command starts with one of these. One that starts with ! excludes."),
        phrase("on running"),
    ),
    "errors": TriggerWords(
        phrase("Errors"),
        phrase("error"),
        phrase("Add an error…"),
        phrase("such as pg_config executable not found"),
        phrase("Sent when the output of a failed command holds one of these."),
        phrase("on the error"),
    ),
}


_AT_THE_START = {
    "pinned": phrase("first in every session, since it is pinned"),
    "standing": phrase("at the start of every session"),
    "if there is room": phrase("at the start of a session, if there is room"),
}
_SET_BY = {"file": phrase("(set by its rule file)"), "model": phrase("(set by the chat model)")}


def trigger_facts(holder: Triggers) -> list[Labelled]:
    """Describe the triggers that were given, for a record that is not stored yet or is not looked up."""
    lines = list(_given(holder))
    return [Labelled(tr("Sent"), Content("\n").join(lines))] if lines else []


def when_facts(workbench: Workbench, memory: Memory, when: When) -> Iterator[Labelled]:
    lines = [plain(tr(_AT_THE_START[when.start]))] if when.start in _AT_THE_START else []
    lines += _given(memory)
    if memory.has_triggers and memory.triggers_by in _SET_BY:
        lines.append(muted(tr(_SET_BY[memory.triggers_by])))
    if guessed := [trigger.pattern.removeprefix("**/") for trigger in when.triggers if trigger.derived]:
        lines.append(_listed(tr("with"), guessed) + muted(f" {tr('(guessed from its text)')}"))
    if not memory.cues and when.start not in ("pinned", "standing"):
        lines.append(plain(tr("with a prompt that clearly matches")))
    is_live = not (memory.forgotten or memory.expired)
    yield Labelled(tr("Sent"), Content("\n").join(lines) if is_live else muted(tr("never")))
    approve = workbench.hint(keys.ADOPT, tr("makes it your rule"))
    if memory.unreviewed:
        words = plain(tr("your words, summarised and unreviewed"), "$warning")
        yield Labelled(tr("As"), words + "\n" + approve + "  " + workbench.hint(keys.REJECT))
    elif when.rule:
        yield Labelled(tr("As"), plain(tr("your rule"), "$success"))
    else:
        is_offered = is_live and when.guarding == memory.guard
        yield Labelled(tr("As"), plain(tr("reference material")) + ("  " + approve if is_offered else ""))
    if when.guarding:
        yield Labelled(tr("Guard"), plain(tr("refuses its commands once a session"), "$warning"))
    elif memory.guard:
        confirm = workbench.hint(keys.ADOPT, tr("confirms it"))
        yield Labelled(tr("Guard"), plain(tr("from elsewhere, so not in force"), "$warning") + "  " + confirm)


def _given(holder: Triggers) -> Iterator[Content]:
    for kind in TRIGGER_KINDS:
        if patterns := [trigger.pattern for trigger in holder.given_triggers if trigger.kind == kind.name]:
            yield _listed(tr(TRIGGER_WORDS[kind.field].moment), patterns)
    if excluded := [item[1:] for k in TRIGGER_KINDS for item in getattr(holder, k.field) if k.excludes(item)]:
        yield _listed(tr("but not with"), excluded)
    if cues := getattr(holder, "cues", ()):
        yield _listed(tr("with prompts like"), cues)


def _listed(lead: str, items: Sequence[str]) -> Content:
    return plain(f"{lead} ") + muted(", ").join(plain(item, "$accent") for item in items)
