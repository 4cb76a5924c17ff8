"""Approves memories as the person's rules, confirms a guard from elsewhere, and shares memories."""

from collections.abc import Callable, Sequence
from functools import partial

from vmem.model.bundle import SHARED_FILE
from vmem.model.memory import Edit, Memory
from vmem_tui import keys
from vmem_tui.dialogs.question import confirm
from vmem_tui.flows.changes import describe_change
from vmem_tui.language import phrase, tr
from vmem_tui.language.engine_words import things
from vmem_tui.widgets.reader import BLANK, quoted
from vmem_tui.widgets.text import plain
from vmem_tui.workbench import Workbench


def approve_as_rule(workbench: Workbench, ids: Sequence[str], under_way: Callable[[], None]) -> None:
    """Approve the memories. For a single one whose guard is not confirmed, ask about that first."""
    engine = workbench.engine

    def unconfirmed_guard() -> Memory | None:
        memory = engine.catalog.get(ids[0])
        return (
            memory
            if len(ids) == 1 and memory.guard and not engine.triggers.describe(memory).guarding
            else None
        )

    def go_on(guard: Memory | None) -> None:
        if guard:
            _confirm_guard(workbench, guard)
            return
        under_way()
        workbench.act(
            lambda: engine.editor.approve(ids),
            lambda changed: (
                describe_change(workbench, changed) if changed.action else tr("It is your rule already.")
            ),
        )

    workbench.calls.read(approve_as_rule, unconfirmed_guard, go_on, hold_keys=True)


def toggle_shared(workbench: Workbench, ids: Sequence[str]) -> None:
    """Write the memories into the repository's shared file or, if they are all there, take them out."""
    engine = workbench.engine

    def work() -> str:
        if all(memory.source == SHARED_FILE for memory in engine.catalog.get_many(ids)):
            outcome, done = (
                phrase("Took {things} out of {file}  ·  {key} shares again"),
                engine.sharing.unshare(ids),
            )
        else:
            outcome, done = (
                phrase("Wrote {things} into {file}, for you to commit  ·  {key} takes it back"),
                engine.sharing.share(ids),
            )
        return tr(
            outcome, things=things(done.count, "memory"), file=SHARED_FILE, key=workbench.key(keys.SHARE)
        )

    workbench.act(work, str)


def _confirm_guard(workbench: Workbench, memory: Memory) -> None:
    edit = partial(workbench.engine.editor.edit, memory.id, Edit(guard=True), base=memory.version)
    blocks = [
        plain(tr("It will refuse these commands once a session:")),
        plain("\n".join(memory.commands), "$accent"),
        BLANK,
        plain(tr("The agent is given this as the reason:")),
    ]
    confirm(
        workbench,
        tr("Confirm this guard?"),
        [*blocks, quoted(plain(memory.content))],
        tr("confirm"),
        partial(workbench.act, edit, lambda _: tr("The guard is in force.")),
    )
