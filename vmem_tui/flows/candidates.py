"""The answers to a candidate that take more than one key."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from vmem.errors import StaleEditError
from vmem.model.candidate import Candidate
from vmem.model.memory import LISTS, Memory
from vmem.model.scope import ScopeSummary
from vmem_tui.dialogs.form import Form
from vmem_tui.dialogs.menu import Choice, Menu
from vmem_tui.flows.changes import confirm_purge
from vmem_tui.flows.edit import TextEdit
from vmem_tui.language import things, tr
from vmem_tui.widgets.text import flattened, plain
from vmem_tui.workbench import Workbench

_OFFERED_FOR_MERGING = 30
_FIELDS = ("kind", "guard", *LISTS)


def edit_and_approve(
    workbench: Workbench, candidate: Candidate, *, focus: str = "", guard: bool = False
) -> None:
    start = Form.of_candidate(candidate)

    def approve(form: Form) -> None:
        workbench.engine.inbox.approve([candidate.id], text=form.text, edit=form.edit_from(start))

    title = candidate.sets.get("title")
    keeps = tr("The memory is kept, with this text.") if candidate.effect == "forget" else ""
    TextEdit(
        workbench,
        tr("Edit and approve"),
        start,
        approve,
        tr("Approved with your changes"),
        notice=[plain(words, "$muted") for words in (title, keeps) if words],
        verb=tr("approve"),
        fields=_FIELDS,
    ).open(replace(start, guard="yes") if guard else start, focus=focus)


def edit_unreviewed(workbench: Workbench, note: Memory, *, focus: str) -> None:
    read = partial(workbench.engine.inbox.get, note.id)
    workbench.fetch(read, partial(edit_and_approve, workbench, focus=focus))


def merge_into(workbench: Workbench, ids: Sequence[str]) -> None:
    engine = workbench.engine

    def read() -> tuple[list[Candidate], list[Memory]]:
        chosen = [engine.inbox.get(id_) for id_ in ids]
        return chosen, [hit.memory for hit in engine.inbox.nearest(chosen[0], _OFFERED_FOR_MERGING)]

    def offer(found: tuple[list[Candidate], list[Memory]]) -> None:
        chosen, nearest = found
        write = partial(_write_merged, workbench, chosen)

        def by_id(typed: str) -> list[Choice]:
            fetch = partial(workbench.fetch, partial(engine.catalog.get, typed), write)
            return [Choice(tr("The memory with the id {id}", id=typed), fetch)]

        choices = [Choice(flattened(m.text).plain, partial(write, m), m.short_id) for m in nearest]
        prompt = tr("Nearest first. Type to narrow, or give an id")
        Menu(workbench, tr("Merge into which memory?"), choices, prompt=prompt, from_typed=by_id).open()

    workbench.fetch(read, offer)


def _write_merged(workbench: Workbench, chosen: Sequence[Candidate], memory: Memory) -> None:
    engine, seen = workbench.engine, memory.text

    def save(form: Form) -> None:
        nonlocal seen
        before, seen = seen, engine.catalog.get(memory.id).text
        if seen != before:
            raise StaleEditError(
                tr("Someone changed it meanwhile. Saving again replaces this: {text}", text=seen)
            )
        engine.inbox.merge_into([candidate.id for candidate in chosen], memory.id, form.text)

    start = "\n".join([memory.text, *(candidate.text for candidate in chosen)])
    title = tr("Merge into {name}", name=memory.short_id)
    outcome = tr("Merged into {name}", name=memory.short_id)
    TextEdit(workbench, title, Form(start), save, outcome, verb=tr("merge")).open()


def rescope(workbench: Workbench, ids: Sequence[str]) -> None:
    what = things(len(ids), "candidate")

    def to(name: str) -> None:
        outcome = workbench.undoable(tr("Moved {things} to {place}", things=what, place=name))
        workbench.act(lambda: workbench.engine.inbox.rescope(ids, name), outcome)

    def offer(summaries: list[ScopeSummary]) -> None:
        Menu(
            workbench,
            tr("Move {things} to", things=what),
            [Choice(each.scope.name, partial(to, each.scope.name)) for each in summaries],
            prompt=tr("A scope"),
            from_typed=lambda name: [Choice(name, partial(to, name), tr("as a new scope"))],
        ).open()

    workbench.fetch(workbench.engine.scopes.summaries, offer)


def purge(workbench: Workbench, ids: Sequence[str]) -> None:
    warning = tr("The text and its evidence are erased. This cannot be undone.")
    erase = partial(workbench.engine.eraser.purge_records, ids, "candidate")
    confirm_purge(workbench, len(ids), "candidate", warning, erase)
