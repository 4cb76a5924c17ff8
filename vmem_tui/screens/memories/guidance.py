"""Suggests the next step on the Memories tab."""

from collections.abc import Sequence

from vmem.model.query import Filters
from vmem_tui import keys
from vmem_tui.language import tr
from vmem_tui.language.engine_words import things
from vmem_tui.screens.memories.view import View
from vmem_tui.widgets.bars import Hint
from vmem_tui.widgets.reader import BLANK, Block
from vmem_tui.widgets.text import heading, muted, plain
from vmem_tui.workbench import Workbench


def hints_for(view: View, *, selecting: bool, tree_hidden: bool) -> Sequence[Hint]:
    if view.place.state != "live":
        return keys.RESTORE, keys.PURGE, keys.UNDO, keys.BACK, keys.SELECT, keys.SEARCH
    if selecting:
        return (
            keys.EDIT,
            keys.FORGET,
            keys.MOVE,
            keys.PIN,
            (keys.BACK, tr("deselect")),
            keys.SELECT_RANGE,
            keys.ADOPT,
            keys.SHARE,
            keys.COPY,
        )
    first: Hint = (keys.BACK, tr("clear")) if view.query or view.filters != Filters() else keys.SEARCH
    scopes = [keys.SCOPES] if tree_hidden else []
    return (
        *(first, keys.NEW, keys.EDIT, keys.FORGET, *scopes, keys.UNDO, keys.TRIGGERS, keys.PIN, keys.MOVE),
        *(keys.COPY, keys.FILTER, keys.SORT, keys.HISTORY),
    )


def when_empty(workbench: Workbench, view: View, stored: int) -> list[Block]:
    """Say what to do about an empty list. `stored` counts the live memories of every scope."""
    place = view.place
    widen = [
        workbench.hint(keys.WIDEN, tr("looks in all scopes ({things})", things=things(stored, "memory")))
    ]
    elsewhere = widen if place.scope and stored > place.count else []
    if view.query or view.filters != Filters():
        return [
            muted(tr("Nothing here matches.")),
            BLANK,
            workbench.hint(keys.BACK, tr("clears the search") if view.query else tr("clears the filters")),
            *elsewhere,
        ]
    if place.state != "live":
        nothing = tr("Nothing is forgotten.") if place.state == "forgotten" else tr("Nothing has expired.")
        return [muted(nothing), BLANK, workbench.hint(keys.BACK, tr("goes back"))]
    waiting = workbench.watcher.state.waiting.candidates if workbench.watcher.state else 0
    review = tr("reviews {things} in the Inbox", things=things(waiting, "candidate"))
    return [
        BLANK,
        heading(
            tr("No memories in {place} yet", place=place.title) if place.scope else tr("No memories yet")
        ),
        BLANK,
        workbench.hint(keys.GET_STARTED, tr("gets you started, in about a minute")).stylize_before("bold"),
        muted(tr("Connect agents, lend their model, import rule files, read past sessions.")),
        BLANK,
        workbench.hint(keys.NEW, tr("writes the first one")),
        workbench.hint(keys.INBOX_TAB, review)
        if waiting
        else workbench.hint(keys.BACKFILL, tr("reads this project's past sessions")),
        *elsewhere,
        BLANK,
        muted(tr("To look around with sample memories:")),
        plain("vmem-tui --demo", "$accent"),
    ]
