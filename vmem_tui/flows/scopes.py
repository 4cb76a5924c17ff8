"""Renames, merges and purges a scope, and renames a topic."""

from collections.abc import Callable, Sequence
from functools import partial

from vmem.errors import VmemError
from vmem.model.scope import Extent
from vmem_tui.dialogs.dialog import confirm
from vmem_tui.dialogs.menu import Choice, Menu
from vmem_tui.flows.changes import describe_purge
from vmem_tui.language import things, tr
from vmem_tui.widgets.text import plain
from vmem_tui.workbench import Workbench


def rename(workbench: Workbench, name: str, work: Callable[[str], object], typed: str = "") -> None:
    """Ask for a new name, and give it to `work`. A name that is refused comes back to be corrected."""

    def chosen(new_name: str) -> None:
        def failed(error: VmemError) -> None:
            workbench.report(error)
            rename(workbench, name, work, new_name)

        if new_name == name:
            workbench.toast(tr("Nothing changed."))
            return
        outcome = workbench.undoable(tr("Renamed {name} to {new_name}", name=name, new_name=new_name))
        workbench.act(partial(work, new_name), outcome, failed=failed)

    def from_typed(new_name: str) -> list[Choice]:
        return [Choice(tr("Rename to {name}", name=new_name), partial(chosen, new_name))]

    title = tr("Rename {name}", name=name)
    Menu(workbench, title, prompt=tr("The new name"), typed=typed or name, from_typed=from_typed).open()


def merge_scope(workbench: Workbench, name: str, others: Sequence[str]) -> None:
    def merge(into: str) -> None:
        outcome = workbench.undoable(tr("Merged {name} into {other}", name=name, other=into))
        workbench.act(lambda: workbench.engine.scopes.merge(name, into), outcome)

    if others:
        choices = [Choice(other, partial(merge, other)) for other in others]
        Menu(workbench, tr("Merge {name} into", name=name), choices, prompt=tr("A scope")).open()
    else:
        workbench.warn(tr("There is no other project's scope to merge it into."))


def purge_scope(workbench: Workbench, name: str) -> None:
    eraser = workbench.engine.eraser

    def ask(extent: Extent) -> None:
        warning = tr(
            "This erases {things}, counting forgotten ones, with all history and receipts. "
            "It cannot be undone.",
            things=things(extent.memories, "memory"),
        )
        erase = partial(workbench.act, lambda: eraser.purge_scope(name, agreed=extent), describe_purge)
        title = tr("Purge the whole of {name}?", name=extent.scope.name)
        confirm(workbench, title, [plain(warning, "$warning")], tr("purge"), erase)

    workbench.fetch(lambda: eraser.extent(name), ask)


def join_scope(workbench: Workbench) -> None:
    if not (workbench.watcher.state and (scope := workbench.watcher.state.to_join)):
        workbench.warn(tr("This folder's config asks to join no scope."))
        return
    question = tr(
        "This folder's config names {name}, another project's scope. If you join it, agents here "
        "are sent its memories and can change them.",
        name=scope.name,
    )
    joined = workbench.undoable(tr("Joined {name}", name=scope.name))
    join = partial(workbench.act, workbench.engine.scopes.join, joined)
    confirm(workbench, tr("Join {name}?", name=scope.name), [plain(question)], tr("join"), join)
