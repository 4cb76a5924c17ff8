"""Renames, merges and purges a scope, and renames a topic."""

from collections.abc import Callable, Sequence
from functools import partial

from vmem.errors import VmemError
from vmem.model.scope import Extent
from vmem_tui.dialogs.dialog import confirm
from vmem_tui.dialogs.menu import Choice, Menu
from vmem_tui.flows.changes import describe_purge
from vmem_tui.language import tr
from vmem_tui.language.engine_words import things
from vmem_tui.widgets.text import plain
from vmem_tui.workbench import Workbench


def rename_scope(workbench: Workbench, name: str) -> None:
    _rename(workbench, name, partial(workbench.engine.scopes.rename, name))


def rename_topic(workbench: Workbench, scope: str, topic: str) -> None:
    _rename(workbench, topic, partial(workbench.engine.editor.rename_topic, scope, topic))


def _rename(workbench: Workbench, name: str, work: Callable[[str], object], typed: str = "") -> None:
    def rename(new_name: str) -> None:
        def failed(error: VmemError) -> None:
            workbench.report(error)
            _rename(workbench, name, work, new_name)

        if new_name == name:
            workbench.toast(tr("Nothing changed."))
            return
        workbench.act(
            partial(work, new_name),
            lambda _: workbench.undoable(tr("Renamed {name} to {new_name}", name=name, new_name=new_name)),
            failed=failed,
        )

    def from_typed(new_name: str) -> list[Choice]:
        return [Choice(tr("Rename to {name}", name=new_name), partial(rename, new_name))]

    Menu(
        workbench,
        tr("Rename {name}", name=name),
        (),
        prompt=tr("The new name"),
        typed=typed or name,
        from_typed=from_typed,
    ).open()


def merge_scope(workbench: Workbench, name: str, others: Sequence[str]) -> None:
    def merge(into: str) -> None:
        workbench.act(
            lambda: workbench.engine.scopes.merge(name, into),
            lambda _: workbench.undoable(tr("Merged {name} into {other}", name=name, other=into)),
        )

    if others:
        choices = [Choice(other, partial(merge, other)) for other in others]
        Menu(workbench, tr("Merge {name} into", name=name), choices, prompt=tr("A scope")).open()
    else:
        workbench.toast(tr("There is no other project's scope to merge it into."), "warning")


def purge_scope(workbench: Workbench, name: str) -> None:
    eraser = workbench.engine.eraser

    def ask(extent: Extent) -> None:
        warning = tr(
            "This erases {things}, counting forgotten ones, with all history and receipts. "
            "It cannot be undone.",
            things=things(extent.memories, "memory"),
        )
        erase = partial(workbench.act, lambda: eraser.purge_scope(name, agreed=extent), describe_purge)
        confirm(
            workbench,
            tr("Purge the whole of {name}?", name=extent.scope.name),
            [plain(warning, "$warning")],
            tr("purge"),
            erase,
        )

    workbench.calls.read(purge_scope, lambda: eraser.extent(name), ask, hold_keys=True)


def join_scope(workbench: Workbench) -> None:
    if not (workbench.watcher.state and (scope := workbench.watcher.state.to_join)):
        workbench.toast(tr("This folder's config asks to join no scope."), "warning")
        return
    question = tr(
        "This folder's config names {name}, another project's scope. If you join it, agents here "
        "are sent its memories and can change them.",
        name=scope.name,
    )
    joined = workbench.undoable(tr("Joined {name}", name=scope.name))
    join = partial(workbench.act, workbench.engine.scopes.join, lambda _: joined)
    confirm(workbench, tr("Join {name}?", name=scope.name), [plain(question)], tr("join"), join)
