"""An import's items, and the state of the sync folder."""

from collections.abc import Iterator, Sequence

from textual.content import Content

from vmem.model.memory import MEMORY
from vmem.model.plan import Difference, ImportConflict, Item, Plan, Resolution, Review, SyncState
from vmem.presentation.words import local_time
from vmem.text.display import one_line
from vmem_tui import keys
from vmem_tui.language import phrase, tr, trn
from vmem_tui.language.engine_words import age, things, translated
from vmem_tui.widgets.conflict import conflict_blocks
from vmem_tui.widgets.diff import text_diff
from vmem_tui.widgets.reader import BLANK, Block, Fact, quoted
from vmem_tui.widgets.text import heading, line, muted, plain, spread
from vmem_tui.widgets.triggers import trigger_facts
from vmem_tui.workbench import Workbench

DIFFERENCES: dict[Difference, tuple[str, str, str]] = {
    "conflicting": ("⇄", "$warning", phrase("Changed in both places")),
    "purged": ("✗", "$error", phrase("Purged there: it is erased here for good")),
    "forgotten": ("-", "$error", phrase("Forgotten there")),
    "changed": ("~", "$accent", phrase("Changed there")),
    "new": ("+", "$success", phrase("New")),
}
_RESOLUTIONS: dict[Resolution, tuple[str, str]] = {
    "left": (phrase("here"), phrase("The side here stays.")),
    "right": (phrase("incoming"), phrase("The incoming side takes its place.")),
    "both": (phrase("both"), phrase("Both are kept.")),
    "review": (
        phrase("undecided"),
        phrase("Undecided: the ticked side wins, and the other waits in Conflicts."),
    ),
    "hold": (phrase("undecided"), phrase("Undecided: this record is not imported.")),
}
_MOST_REMARKS = 50


def row(item: Item, width: int, resolutions: Sequence[Resolution], review: Review) -> Content:
    mark, colour, _ = DIFFERENCES[item.difference]
    left_out = item.id in review.left_out
    merged = any(conflict.conflict.id in review.texts for conflict in item.conflicts)
    state = (
        tr("left out")
        if left_out
        else tr("merged")
        if merged
        else tr(_RESOLUTIONS[resolutions[0]][0])
        if resolutions
        else ""
    )
    words = f"{item.title}: {item.text}" if item.title else item.text
    kind = muted("" if item.type == MEMORY else f"{translated(item.type)} ")
    text = Content.assemble((f"{mark} ", f"bold {colour}"), kind, line(words, "strike $muted" * left_out))
    return spread(
        text, line(state, "$warning") if state else line(item.source or item.scope, "$muted"), width
    )


def detail(
    workbench: Workbench, item: Item, resolutions: Sequence[Resolution], review: Review
) -> Iterator[Block]:
    if item.id in review.left_out:
        yield plain(tr("Left out: nothing of it is imported."), "$warning")
    for conflict, resolution in zip(item.conflicts, resolutions, strict=True):
        yield from _import_conflict(workbench, conflict, resolution, review.texts.get(conflict.conflict.id))
    if not item.conflicts:
        mark, colour, meaning = DIFFERENCES[item.difference]
        yield plain(f"{mark} {tr(meaning)}", colour) + muted(f"  {item.scope}")
        if item.title:
            yield plain(item.title, "bold")
        yield quoted(
            text_diff(item.before, item.text) if item.before not in ("", item.text) else plain(item.text)
        )
        yield from trigger_facts(item)
        if item.guard:
            yield Fact(tr("Guard"), plain(tr("not in force until you confirm it"), "$warning"))
        if item.source:
            yield Fact(tr("Source"), plain(item.source))
        if item.fields:
            yield Fact(tr("Fields"), plain(", ".join(item.fields)))


def tally(plan: Plan) -> str:
    return " ".join(f"{DIFFERENCES[kind][0]}{count:,}" for kind, count in plan.counts.items() if count)


def remarks(plan: Plan) -> list[Block]:
    """Return the warnings that a person should read before the list."""
    blocks: list[Block] = [plain(translated(warning), "$warning") for warning in plan.warnings]
    if plan.skipped:
        blocks.append(plain(tr("Skipped: {count}", count=f"{len(plan.skipped):,}"), "$warning"))
    return [*blocks, *(muted(translated(reason)) for reason in plan.skipped[:_MOST_REMARKS])]


def overview(
    workbench: Workbench, folders: Sequence[SyncState], purges: Sequence[Item], rule_files: Sequence[str]
) -> Iterator[Block]:
    if rule_files:
        offer = trn(
            "reviews {count} rule file: {names}",
            "reviews {count} rule files: {names}",
            len(rule_files),
            names=one_line(", ".join(rule_files), 80),
        )
        yield workbench.hint(keys.RULE_FILES, offer).stylize_before("$success")
    yield workbench.hint(keys.IMPORT, tr("reviews an export, or another tool's memories"))
    yield workbench.hint(keys.EXPORT, tr("exports to .memdb, JSON or Markdown"))
    if purges:
        what = things(len(purges), "record")
        yield workbench.hint(
            keys.CONFIRM_PURGES, tr("erases {what} purged elsewhere", what=what)
        ).stylize_before("$warning")
    if not folders:
        yield from (BLANK, heading(tr("Sync folder")))
        yield plain(tr("Machines merge through a folder that Syncthing, Dropbox or git carries."))
        yield workbench.hint(keys.SET_UP_SYNC, tr("sets one up"))
    for state in folders:
        yield from _folder(state)


def _folder(state: SyncState) -> Iterator[Block]:
    yield from (BLANK, heading(tr("Sync folder")))
    yield Fact(tr("Folder"), plain(state.folder))
    yield Fact(tr("Scopes"), plain(", ".join(state.scopes) or tr("All scopes")))
    yield Fact(tr("Synced"), plain(local_time(state.last_sync) if state.last_sync else tr("never")))
    yield from (BLANK, heading(tr("Last contact")))
    if not state.machines:
        yield muted(tr("No other machine has written there yet."))
    for machine in state.machines:
        when = (
            f"{local_time(machine.last_contact)} · {age(machine.last_contact)}"
            if machine.last_contact
            else ""
        )
        yield line(machine.name or machine.file, "bold") + muted(f"  {when}")
        if machine.trouble:
            yield plain(translated(machine.trouble), "$warning")


def _import_conflict(
    workbench: Workbench, conflict: ImportConflict, resolution: Resolution, text: str | None
) -> Iterator[Block]:
    ticks = {"left": (True, False), "right": (False, True), "both": (True, True), "hold": (False, False)}
    chosen = ticks.get("hold" if text else resolution, (not conflict.incoming_wins, conflict.incoming_wins))
    yield from conflict_blocks(workbench, conflict.conflict, (tr("Here"), tr("Incoming")), chosen)
    yield from (BLANK, quoted(plain(text), "$success") if text else muted(tr(_RESOLUTIONS[resolution][1])))
