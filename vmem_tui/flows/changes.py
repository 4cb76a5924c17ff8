"""Changes to memories that need no editor, and undoing them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import pyperclip

from vmem.errors import VmemError
from vmem.model.action import Undone
from vmem.model.memory import Changed, Memory, Purged, Version
from vmem.model.revision import Actor
from vmem.model.scope import ScopeSummary
from vmem.text.display import one_line, visible
from vmem_tui.dialogs.history import Decision, History
from vmem_tui.dialogs.menu import Choice, Menu
from vmem_tui.dialogs.question import confirm
from vmem_tui.language import phrase, tr
from vmem_tui.language.engine_words import summary, things, translated
from vmem_tui.widgets.reader import BLANK
from vmem_tui.widgets.text import line, muted, plain
from vmem_tui.workbench import Workbench

_NAMED_IN_A_QUESTION = 5


def change(
    bench: Workbench, work: Callable[[], Changed], finished: Callable[[], None] = lambda: None
) -> None:
    def describe(changed: Changed) -> str:
        if changed.action is None:
            return tr("Nothing changed.")
        if len(changed.memories) > 1:
            return bench.undoable(summary(changed.action))
        return bench.undoable(
            f"{translated(changed.action.verb)} “{one_line(changed.memories[0].content, 24)}”"
        )

    bench.act(work, describe, finished=finished)


def undo(bench: Workbench, action_id: str | None = None, *, by: Actor = "person") -> None:
    def describe(undone: Undone) -> str:
        whose = (
            phrase("Undone: an agent {did}.") if undone.action.actor == "agent" else phrase("Undone: {did}.")
        )
        kept = tr("{count} changed again since, and stayed.", count=f"{len(undone.kept):,}")
        return " ".join([tr(whose, did=summary(undone.action)), *([kept] if undone.kept else [])])

    bench.act(
        lambda: bench.engine.actions.undo(action_id, by=by),
        describe,
        go_to=lambda undone: next(reversed(undone.record_ids), None),
    )


def purge(bench: Workbench, ids: Sequence[str], go_ahead: Callable[[], None]) -> None:
    def erase() -> None:
        go_ahead()
        bench.act(lambda: bench.engine.eraser.purge(ids), describe_purge)

    def ask(named: list[Memory]) -> None:
        more = (
            [muted(tr("and {count} more", count=f"{len(ids) - len(named):,}"))]
            if len(ids) > len(named)
            else []
        )
        warning = plain(tr("The text and all its history are erased. This cannot be undone."), "$warning")
        texts = [line(f"· {one_line(memory.content, 90)}") for memory in named]
        confirm(
            bench,
            tr("Purge {things}?", things=things(len(ids), "memory")),
            [warning, BLANK, *texts, *more],
            tr("purge"),
            erase,
        )

    bench.calls.read(
        purge, lambda: bench.engine.catalog.get_many(ids[:_NAMED_IN_A_QUESTION]), ask, hold_keys=True
    )


def describe_purge(purged: Purged, noun: str = "memory") -> str:
    places = "; ".join(map(translated, purged.out_of_reach))
    return tr("Purged {things}. Out of reach: {places}.", things=things(purged.count, noun), places=places)


def move(bench: Workbench, ids: Sequence[str], go_ahead: Callable[[], None], typed: str = "") -> None:
    engine = bench.engine

    def to(name: str, *, scope: str | None = None, topic: str | None = None) -> None:
        def failed(error: VmemError) -> None:
            bench.report(error)
            move(bench, ids, go_ahead, name)

        go_ahead()
        bench.act(
            lambda: engine.editor.move(ids, scope=scope, topic=topic),
            lambda moved: (
                bench.undoable(
                    tr("Moved {things} to {place}", things=things(moved.action.count, "memory"), place=name)
                )
                if moved.action
                else tr("Already there.")
            ),
            failed=failed,
        )

    def new_places(name: str) -> list[Choice]:
        return [
            Choice(name, partial(to, name, topic=name), tr("as a new topic")),
            Choice(name, partial(to, name, scope=name), tr("as a new scope")),
        ]

    def offer(found: tuple[Memory, list[ScopeSummary]]) -> None:
        memory, summaries = found
        topics = sorted(t for s in summaries if s.scope.id == memory.scope_id for t in s.topics if t)
        choices = [
            *(
                Choice(s.scope.name, partial(to, s.scope.name, scope=s.scope.name), tr("scope"))
                for s in summaries
            ),
            *(Choice(topic, partial(to, topic, topic=topic), tr("topic")) for topic in topics),
            Choice(tr("No topic"), partial(to, tr("no topic"), topic="")),
        ]
        title = tr("Move {things} to", things=things(len(ids), "memory"))
        Menu(
            bench, title, choices, prompt=tr("A scope or a topic"), typed=typed, from_typed=new_places
        ).open()

    bench.calls.read(
        move, lambda: (engine.catalog.get(ids[0]), engine.scopes.summaries()), offer, hold_keys=True
    )


def copy(bench: Workbench, read: Callable[[], str], what: str) -> None:
    def to_system_clipboard() -> str:
        # It may be pasted into a terminal.
        text = visible(read())
        with suppress(pyperclip.PyperclipException, OSError):  # Headless; the terminal's own way follows.
            pyperclip.copy(text)
        return text

    def through_terminal(text: str) -> None:
        bench.app.copy_to_clipboard(text)
        bench.toast(tr("Copied {things}.", things=what))

    bench.calls.read(copy, to_system_clipboard, through_terminal)


def show_history(bench: Workbench, memory_id: str) -> None:
    def decided(decision: Decision | None) -> None:
        match decision:
            case "revert", version:
                change(bench, lambda: bench.engine.editor.revert(memory_id, version.revision.id))
            case "undo", version:
                undo(bench, version.revision.action)

    def show(history: list[Version]) -> None:
        bench.app.push_screen(History(bench, history), decided)

    bench.calls.read(show_history, lambda: bench.engine.catalog.history(memory_id), show, hold_keys=True)
