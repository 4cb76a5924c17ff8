"""What the Memories tab suggests doing next."""

from collections.abc import Sequence

from vmem.model.action import counted
from vmem.model.query import Filters
from vmem_tui import keys
from vmem_tui.screens.memories.view import View
from vmem_tui.widgets.bars import Hint
from vmem_tui.widgets.reader import BLANK, Block
from vmem_tui.widgets.text import heading, muted, plain
from vmem_tui.workbench import Workbench


def hints_for(view: View, *, selecting: bool, tree_hidden: bool) -> Sequence[Hint]:
    if view.place.state != "live":
        return keys.RESTORE, keys.PURGE, keys.UNDO, keys.BACK, keys.SELECT, keys.SEARCH
    if selecting:
        return keys.FORGET, keys.MOVE, keys.PIN, (keys.BACK, "deselect"), keys.COPY, keys.SELECT
    first: Hint = (keys.BACK, "clear") if view.query or view.filters != Filters() else keys.SEARCH
    scopes = [keys.SCOPES] if tree_hidden else []
    return (
        *(first, keys.NEW, keys.EDIT, keys.FORGET, *scopes, keys.UNDO, keys.PIN, keys.MOVE),
        *(keys.COPY, keys.FILTER, keys.SORT, keys.HISTORY),
    )


def when_empty(bench: Workbench, view: View, stored: int) -> list[Block]:
    """`stored` counts the live memories of every scope."""
    place = view.place
    widen = [bench.hint(keys.WIDEN, f"looks in all scopes ({counted(stored, 'memory')})")]
    elsewhere = widen if place.scope and stored > place.count else []
    if view.query or view.filters != Filters():
        what = "search" if view.query else "filters"
        return [
            muted("Nothing here matches."),
            BLANK,
            bench.hint(keys.BACK, f"clears the {what}"),
            *elsewhere,
        ]
    if place.state != "live":
        return [muted(f"Nothing is {place.state}."), BLANK, bench.hint(keys.BACK, "goes back")]
    return [
        BLANK,
        heading(f"No memories in {place.title} yet" if place.scope else "No memories yet"),
        BLANK,
        bench.hint(keys.NEW, "writes the first one"),
        *elsewhere,
        BLANK,
        muted("Or, from a shell:"),
        plain('vmem remember "We use pnpm, not npm"', "$accent"),
        BLANK,
        muted("To look around with sample memories:"),
        plain("vmem-tui --demo", "$accent"),
    ]
