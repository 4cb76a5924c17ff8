"""Exporting, and the sync folder."""

import os
from collections.abc import Callable, Sequence
from functools import partial

from vmem.model.clock import now
from vmem.model.plan import Exported, Item, Synced, SyncState
from vmem.model.scope import GLOBAL
from vmem_tui.dialogs.completion import PathMenu
from vmem_tui.dialogs.dialog import confirm
from vmem_tui.dialogs.menu import Choice, Menu
from vmem_tui.language import things, tr, translated
from vmem_tui.runtime.calls import RunningJob
from vmem_tui.widgets.reader import BLANK, quoted
from vmem_tui.widgets.text import line, plain
from vmem_tui.workbench import Workbench


def export(workbench: Workbench) -> None:
    def write(path: str, scopes: Sequence[str], overwrite: bool) -> None:
        def work(job: RunningJob) -> Exported:
            return workbench.engine.exchange.export(
                path, scopes, overwrite=overwrite, on_progress=job.report_or_stop
            )

        def describe(done: Exported) -> str:
            return tr("Exported {what} to {path}", what=things(done.memories, "memory"), path=done.path)

        workbench.run_job(tr("Writing the export"), work, describe)

    def chosen(scopes: Sequence[str], path: str) -> None:
        if os.path.lexists(path):
            question = [plain(tr("{path} exists. Replace it?", path=path))]
            confirm(workbench, tr("Export"), question, tr("replace"), partial(write, path, scopes, True))
        else:
            write(path, scopes, False)

    def ask_path(scopes: Sequence[str]) -> None:
        title = tr("Export to a .memdb, a .json, a .md or a folder")
        suggested = f"~/vmem-{now().astimezone():%Y%m%d}.memdb"
        PathMenu(workbench, title, partial(chosen, scopes), suggested).open()

    _choose_scopes(workbench, tr("Export"), ask_path)


def set_up(workbench: Workbench) -> None:
    def chosen(scopes: Sequence[str], folder: str) -> None:
        sync_now(workbench, partial(workbench.engine.folder_sync.set_up, folder, scopes))

    def ask_folder(scopes: Sequence[str]) -> None:
        PathMenu(workbench, tr("Sync folder"), partial(chosen, scopes), "~/Sync/vmem").open()

    _choose_scopes(workbench, tr("Sync"), ask_folder)


def stop(workbench: Workbench, folders: Sequence[SyncState]) -> None:
    def ask(folder: str) -> None:
        work = partial(workbench.engine.folder_sync.stop, folder)
        question = plain(tr("Stop syncing through {folder}? The files stay.", folder=folder))
        go_ahead = partial(workbench.act, work, tr("Stopped syncing."))
        confirm(workbench, tr("Sync folder"), [question], tr("stop"), go_ahead)

    if len(folders) == 1:
        ask(folders[0].folder)
    else:
        Menu(
            workbench, tr("Which folder?"), [Choice(f.folder, partial(ask, f.folder)) for f in folders]
        ).open()


def sync_now(workbench: Workbench, first: Callable[[], None] = lambda: None) -> None:
    def work(job: RunningJob) -> Synced:
        first()
        return workbench.engine.folder_sync.run(job.report_or_stop)

    def describe(synced: Synced) -> str:
        count = sum(synced.counts.values())
        came_in = tr("Synced: {what} came in.", what=things(count, "record"))
        return " ".join([came_in if count else tr("Synced: nothing new."), *map(translated, synced.remarks)])

    workbench.run_job(tr("Syncing"), work, describe)


def confirm_purges(workbench: Workbench, purges: Sequence[Item], go_ahead: Callable[[], object]) -> None:
    what = things(len(purges), "record")
    question = tr("Another machine purged {what}. Erase them here too? This cannot be undone.", what=what)
    named = [quoted(line(item.text)) for item in purges]
    confirm(workbench, tr("Purge"), [plain(question), BLANK, *named], tr("erase"), go_ahead)


def _choose_scopes(workbench: Workbench, title: str, chosen: Callable[[Sequence[str]], object]) -> None:
    own = workbench.watcher.state.scope.name if workbench.watcher.state else GLOBAL
    some = dict.fromkeys([tuple(dict.fromkeys((own, GLOBAL))), (own,), (GLOBAL,)])
    choices = [Choice(" + ".join(names), partial(chosen, names)) for names in some]
    Menu(workbench, title, [Choice(tr("All scopes"), partial(chosen, ())), *choices]).open()
