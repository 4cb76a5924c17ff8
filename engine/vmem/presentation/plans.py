"""Plans and their outcomes in words, for the command line and the slash commands."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from vmem.model.document import Staged
from vmem.model.ids import short_id
from vmem.model.memory import MEMORY
from vmem.model.plan import DIFFERENCES, Difference, Imported, Item, Plan
from vmem.model.revision import counted
from vmem.text.display import one_line

_HEADINGS: dict[Difference, str] = {
    "new": "New",
    "changed": "Changed",
    "forgotten": "Forgotten",
    "conflicting": "Changed in both places",
    "purged": "Purged there, and erased here for good",
}


def tally(counts: Mapping[Difference, int]) -> str:
    return ", ".join(f"{count:,} {difference}" for difference, count in counts.items() if count)


def plan_document(plan: Plan) -> dict[str, Any]:
    return {
        "from": plan.incoming.sender,
        "counts": plan.counts,
        **{
            difference: msgspec.to_builtins(plan.of(difference), enc_hook=str)
            for difference in reversed(DIFFERENCES)
        },
        "absent": plan.absent,
        "files": [name for files in plan.incoming.files for name in files.names],
        "projects": dict(plan.incoming.projects),
        "skipped": plan.skipped,
        "warnings": plan.warnings,
    }


def plan_lines(plan: Plan, most: int | None) -> Iterator[str]:
    """Yield the plan, with at most `most` of each kind. Purges are always listed in full."""
    names = [name for files in plan.incoming.files for name in files.names]
    sender = one_line(", ".join(names), 300) or plan.incoming.sender
    yield f"From {sender}: {tally(plan.counts) or 'nothing new'}."
    for difference, heading in _HEADINGS.items():
        if items := plan.of(difference):
            shown = items if difference == "purged" else items[:most]
            yield f"{heading}:"
            yield from (line for item in shown for line in item_lines(item))
            if len(shown) < len(items):
                path = shlex.quote(source) if Path(source := plan.incoming.source).exists() else "PATH"
                yield f"  … and {len(items) - len(shown):,} more, which `vmem diff {path}` lists."
    for project, scope in plan.incoming.projects.items():
        if project != scope:
            rest = "Notes of no project go" if len(plan.incoming.projects) > 1 else "The notes go"
            yield f'{f"The project {project!r} goes" if project else rest} to "{scope}".'
    if plan.absent:
        yield f"Not in the file, and left alone: {counted(plan.absent, MEMORY)}."
    yield from plan.warnings
    yield from skipped_lines(plan.skipped, most)


def item_lines(item: Item) -> Iterator[str]:
    kind = "" if item.type == MEMORY else f"({item.type}) "
    scope = f"[{item.scope}] " if item.scope else ""
    title = f" ({one_line(item.title, 60)})" if item.title else ""
    yield f"  {short_id(item.id)}  {scope}{kind}{one_line(item.text, 200)}{title}"
    if triggers := ", ".join(item.trigger_items):
        yield f"{'':12}sent with: {one_line(triggers, 200)}"
    if item.guard:
        yield f"{'':12}a guard, which acts once you confirm it: vmem edit ID --guard"
    if item.difference == "changed":
        what = f"was: {one_line(item.before, 200)}" if item.before != item.text else ", ".join(item.fields)
        yield f"{'':12}{what}"
    for conflict in item.conflicts:
        for place, (name, side) in enumerate(zip(("here", "there"), conflict.conflict.sides, strict=True)):
            remarks = ", ".join(filter(None, (side.note, "wins" if place == conflict.incoming_wins else "")))
            yield f"{'':12}{name}: {one_line(side.text, 200)}{f'  ({remarks})' if remarks else ''}"


def imported_lines(done: Imported) -> Iterator[str]:
    if counts := tally(done.counts):
        undone = "all but the purges" if done.counts["purged"] else "it"
        yield f"Imported {counts}. `vmem undo` takes {undone} back."
    elif done.action and done.action.count:
        yield f"Approved {counted(done.action.count, 'note')} as your rules."
    elif not done.held:
        yield "Nothing new to import."
    if done.to_review:
        yield f"Edits that lost wait in `vmem conflicts list`: {done.to_review:,}."
    if done.held:
        yield f"Held back until you decide: {counted(done.held, MEMORY)}. Use --keep, or vmem-tui FILE."
    yield from (f"Copies may remain in {place}." for place in done.out_of_reach)


def staged_lines(staged: Staged, most: int | None) -> Iterator[str]:
    passages = counted(sum(document.passages for document in staged.documents), "passage")
    unchanged = f" {staged.unchanged:,} unchanged." if staged.unchanged else ""
    yield f"Staged {counted(len(staged.documents), 'document')} ({passages}).{unchanged}"
    if deleted := [document.source for document in staged.documents if document.state == "deleted"]:
        yield f"Gone from the folder: {one_line(', '.join(deleted), 400)}"
    if staged.conflicts:
        yield f"Open conflicts with documents: {staged.conflicts:,}. See `vmem conflicts list`."
    yield from skipped_lines(staged.skipped, most)


def skipped_lines(reasons: Sequence[str], most: int | None) -> Iterator[str]:
    yield from (f"Skipped: {reason}" for reason in reasons[:most])
    if most is not None and len(reasons) > most:
        yield f"Skipped {len(reasons) - most:,} more, which --json lists."
