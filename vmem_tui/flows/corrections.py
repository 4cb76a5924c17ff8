"""Teaches vmem from a receipt: "this should have gone in", and "not here"."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from vmem.model.corrections import Correction, narrowings, widenings, with_trigger
from vmem.model.injection import Receipt, ReceiptLine, When
from vmem.model.memory import Edit, Memory
from vmem.model.query import Selection
from vmem.text.display import one_line
from vmem_tui import keys
from vmem_tui.dialogs.completion import PatternMenu
from vmem_tui.dialogs.menu import Choice, Menu
from vmem_tui.flows.candidates import edit_unreviewed
from vmem_tui.flows.changes import change
from vmem_tui.flows.edit import MemoryEdit
from vmem_tui.language import phrase, tr
from vmem_tui.widgets.text import flattened
from vmem_tui.workbench import Workbench

_WIDER = {
    "file": phrase("With the file {value}"),
    "folder": phrase("With any file in {value}"),
    "command": phrase("With the command {value}"),
    "error": phrase("With the error “{value}”"),
    "prompt": phrase("With prompts like “{value}”"),
    "always": phrase("Always, as a standing rule"),
}
_NARROWER = {
    "file": phrase("Not with the file {value}"),
    "folder": phrase("Not with any file in {value}"),
    "command": phrase("Not with the command {value}"),
    "trigger": phrase("Without the trigger {value}"),
}
_NOTES_OFFERED = 30


def should_have_gone_in(workbench: Workbench, memory: Memory | None, receipts: Sequence[Receipt]) -> None:
    """Offer triggers from these receipts for the memory or, without one, for any that a search finds."""
    if memory is None or memory.unreviewed:
        _find_memory(workbench, receipts)
        return
    offer = partial(_offer_widenings, workbench, memory, receipts)
    workbench.fetch(lambda: workbench.engine.triggers.describe(memory), offer)


def _offer_widenings(workbench: Workbench, memory: Memory, receipts: Sequence[Receipt], when: When) -> None:
    choices = [_choice(workbench, memory, each, _WIDER) for each in widenings(memory, when, receipts)]
    if memory.unhelpful:
        editor = workbench.engine.editor
        unmark = partial(change, workbench, lambda: editor.mark_unhelpful([memory.id], False))
        choices.insert(0, Choice(tr("Take back “unhelpful”"), unmark))
    choices += [
        _ask_for_files(workbench, memory, tr("With other files…")),
        _edit_triggers(workbench, memory),
        Choice(tr("Another memory…"), partial(_find_memory, workbench, receipts)),
    ]
    Menu(workbench, tr("Send “{text}”", text=flattened(memory.text, 36).plain), choices).open()


def not_here(workbench: Workbench, memory: Memory, line: ReceiptLine, receipt: Receipt) -> None:
    corrections = narrowings(memory, line.trigger, receipt) if line.trigger else []
    send_less(workbench, memory, [_choice(workbench, memory, each, _NARROWER) for each in corrections])


def send_less(workbench: Workbench, memory: Memory, narrower: Sequence[Choice] = ()) -> None:
    """Offer the ways to send a note less often, the mildest first."""
    forget = partial(change, workbench, lambda: workbench.engine.editor.forget([memory.id]))
    if memory.unreviewed:
        edit = partial(edit_unreviewed, workbench, memory, focus="files")
        choices = [Choice(tr("Edit its triggers, and approve it…"), edit), Choice(tr("Reject it"), forget)]
    else:
        choices = [*narrower, *_other_ways_to_narrow(workbench, memory), _edit_triggers(workbench, memory)]
        choices.append(Choice(tr("Forget it"), forget, workbench.key(keys.FORGET)))
    Menu(workbench, tr("Narrow “{text}”", text=flattened(memory.text, 36).plain), choices).open()


def _other_ways_to_narrow(workbench: Workbench, memory: Memory) -> Iterator[Choice]:
    editor, ids = workbench.engine.editor, [memory.id]
    if memory.pinned:
        yield Choice(tr("Unpin it"), partial(change, workbench, lambda: editor.pin(ids, False)))
    elif not memory.has_triggers:
        yield _ask_for_files(workbench, memory, tr("Only with certain files…"))
    if not memory.unhelpful:
        mark = partial(change, workbench, lambda: editor.mark_unhelpful(ids))
        yield Choice(tr("Only on a strong match: mark it unhelpful"), mark, workbench.key(keys.UNHELPFUL))


def _choice(workbench: Workbench, memory: Memory, correction: Correction, labels: dict[str, str]) -> Choice:
    label = tr(labels[correction.kind], value=correction.value)
    notes = {True: tr("then sent at the start"), False: tr("then not at the start"), None: ""}
    apply = partial(_apply, workbench, memory, lambda: correction.edit, label)
    return Choice(label, apply, notes[correction.at_start])


def _ask_for_files(workbench: Workbench, memory: Memory, label: str) -> Choice:
    def add(pattern: str) -> None:
        edit = partial(with_trigger, memory, "files", pattern)
        _apply(workbench, memory, edit, tr("With {value}", value=pattern))

    return Choice(label, lambda: PatternMenu(workbench, add).open())


def _edit_triggers(workbench: Workbench, memory: Memory) -> Choice:
    edit = partial(MemoryEdit.on(workbench, memory).open, focus="files")
    return Choice(tr("Edit its triggers…"), edit, workbench.key(keys.TRIGGERS))


def _apply(workbench: Workbench, memory: Memory, edit: Callable[[], Edit], label: str) -> None:
    workbench.act(
        lambda: workbench.engine.editor.edit(memory.id, edit(), base=memory.version),
        lambda changed: workbench.undoable(one_line(label, 60)) if changed.action else tr("Nothing changed."),
    )


def _find_memory(workbench: Workbench, receipts: Sequence[Receipt]) -> None:
    engine = workbench.engine

    def search(typed: str) -> list[Choice]:
        selection = Selection(engine.scopes.visible(receipts[0].scope))
        memories = (
            [hit.memory for hit in engine.searcher.as_you_type(typed, selection)[:_NOTES_OFFERED]]
            if typed
            else engine.catalog.list(selection, "newest", 0, _NOTES_OFFERED)
        )
        return [
            Choice(flattened(memory.text).plain, partial(should_have_gone_in, workbench, memory, receipts))
            for memory in memories
        ]

    title = tr("Which memory should have gone in?")
    Menu(workbench, title, prompt=tr("Search by word or meaning"), look_up=search).open()
