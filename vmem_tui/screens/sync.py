"""The Sync tab: exports, the review of an import, and the sync folders."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import PurePath

from msgspec.structs import replace
from textual.content import Content

from vmem.model.conflict import Choice as Side
from vmem.model.memory import MEMORY
from vmem.model.plan import Difference, ImportConflict, Imported, Item, Plan, Resolution, Review, SyncState
from vmem.presentation.words import local_time
from vmem.text.display import one_line
from vmem_tui import keys
from vmem_tui.dialogs.completion import PathMenu
from vmem_tui.dialogs.dialog import Notice, confirm
from vmem_tui.dialogs.editor import FormDialog
from vmem_tui.dialogs.form import Form
from vmem_tui.dialogs.menu import Choice, Menu
from vmem_tui.flows import sync
from vmem_tui.language import age, phrase, summary, things, tr, translated, trn
from vmem_tui.runtime.calls import RunningJob
from vmem_tui.screens.list_screen import ListScreen, ScopeIds
from vmem_tui.widgets.bars import Hint
from vmem_tui.widgets.diff import conflict_blocks, text_diff
from vmem_tui.widgets.reader import BLANK, Block, Labelled, quoted
from vmem_tui.widgets.text import heading, line, muted, own_words, plain, spread
from vmem_tui.widgets.triggers import trigger_facts
from vmem_tui.widgets.virtual_list import Whole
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
        phrase("Undecided: the ticked side wins, and the other waits in the Inbox."),
    ),
    "hold": (phrase("undecided"), phrase("Undecided: this record is not imported.")),
}
_MOST_REMARKS = 50


class SyncScreen(ListScreen[Item]):
    """The items of an import under review or, without one, the state of the sync folders."""

    BINDINGS = keys.bindings(keys.SYNC)
    KEY_GROUPS = (keys.SYNC,)
    LEGEND = tuple(DIFFERENCES.values())

    _plan: Plan | None = None
    _review = Review()
    _path = ""
    _mapping: Mapping[str, str] = {}
    _folders: Sequence[SyncState] = ()
    _purges: Sequence[Item] = ()
    _rule_files: Sequence[str] = ()
    _after_review: Callable[[], None] | None = None

    def reload(self, own: bool, go_to: str | None) -> None:
        if self.workbench.to_review:
            (path, self._after_review), self.workbench.to_review = self.workbench.to_review, None
            self._read(path, {})
        super().reload(own, go_to)

    def source(self, scope_ids: ScopeIds) -> Whole[Item]:
        def read() -> Sequence[Item]:
            folder_sync = self.workbench.engine.folder_sync
            self._folders, self._purges = folder_sync.states(), folder_sync.unconfirmed_purges()
            self._rule_files = [] if self._plan else self.workbench.engine.followed_files.on_offer()
            items = plan.items if (plan := self._plan) else ()
            return [item for item in items if self.is_sought(item.title, item.text, item.scope, item.source)]

        return Whole(read)

    def draw_row(self, row: Item, width: int) -> Content:
        return _item_row(row, width, self._resolutions(row), self._review)

    def at_a_glance(self, row: Item) -> Sequence[Block]:
        return list(detail(self.workbench, row, self._resolutions(row), self._review))

    def list_title(self) -> str:
        if not (plan := self._plan):
            return tr("Sync")
        tally = " ".join(f"{DIFFERENCES[kind][0]}{count:,}" for kind, count in plan.counts.items() if count)
        return f"{tally} · {PurePath(plan.incoming.source).name} · {plan.incoming.sender}"

    def when_empty(self) -> Sequence[Block]:
        return list(overview(self.workbench, self._folders, self._purges, self._rule_files))

    def banner(self) -> Content | None:
        if not self._holds_rule_files:
            return None
        if self._review.as_rules:
            undo = self.workbench.hint(keys.AS_RULES, tr("keeps them as reference"))
            return plain(f"✓ {tr('Approved as your rules.')}  ", "$success") + undo
        accept = self.workbench.hint(keys.AS_RULES, tr("approves them as your rules"))
        return muted(f"{tr('Reference material.')}  ") + accept

    def row_hints(self) -> Sequence[Hint]:
        if (plan := self._plan) is None:
            folder = (
                (keys.SYNC_NOW, keys.SET_UP_SYNC, keys.STOP_SYNC) if self._folders else (keys.SET_UP_SYNC,)
            )
            return keys.IMPORT, keys.RULE_FILES, keys.EXPORT, *folder, keys.UNDO
        deciding = (keys.KEEP_LEFT, tr("here")), (keys.KEEP_RIGHT, tr("incoming")), keys.KEEP_BOTH
        conflicting = self.rows.selected or ((item := self.rows.current) and item.conflicts)
        mapping = (keys.MAP_PROJECT,) if plan.incoming.projects else ()
        always = (keys.SEARCH, keys.SELECT_ALL, keys.BACK)
        return keys.APPLY, *(deciding if conflicting else ()), keys.LEAVE_OUT, *mapping, *always

    def action_import(self) -> None:
        PathMenu(self.workbench, tr("Import from"), lambda path: self._read(path, {})).open()

    def action_rule_files(self) -> None:
        self._read(str(self.workbench.engine.scopes.project_root()), {})

    def action_as_rules(self) -> None:
        if self._holds_rule_files:
            self._review = replace(self._review, as_rules=not self._review.as_rules)
            self.rows_changed()
        else:
            self.workbench.warn(tr("Only rule files can be approved as your rules."))

    def action_export(self) -> None:
        sync.export(self.workbench)

    def action_set_up_sync(self) -> None:
        sync.set_up(self.workbench)

    def action_sync_now(self) -> None:
        sync.sync_now(self.workbench)

    def action_stop_sync(self) -> None:
        if self._plan or not self._folders:
            self.workbench.warn(tr("There is nothing here for that key to act on."))
        else:
            sync.stop(self.workbench, self._folders)

    def action_confirm_purges(self) -> None:
        if not (purges := self._purges):
            self.workbench.warn(tr("No purge waits to be confirmed."))
            return
        erase = partial(self.workbench.engine.folder_sync.confirm_purges, [item.id for item in purges])
        erased = tr("Erased {what}", what=things(len(purges), "record"))
        sync.confirm_purges(self.workbench, purges, lambda: self.workbench.act(erase, erased))

    def action_keep(self, keep: Side) -> None:
        if ids := self._conflict_ids():
            texts = {id_: text for id_, text in self._review.texts.items() if id_ not in ids}
            self._decide(choices={**self._review.choices, **dict.fromkeys(ids, keep)}, texts=texts)

    def action_write_merged(self) -> None:
        self.rows.select(())
        if not (ids := self._conflict_ids()) or not (item := self.rows.current):
            return

        def written(form: Form) -> None:
            self._decide(texts={**self._review.texts, **dict.fromkeys(ids, form.text)})

        start, notice = Form(self._review.texts.get(ids[0], item.text)), self.at_a_glance(item)[2:3]
        FormDialog(self.workbench, tr("Write one text in place of both"), start, notice=notice).open(written)

    def action_leave_out(self) -> None:
        if ids := frozenset(self.targets()):
            left_out = self._review.left_out
            self._decide(left_out=left_out - ids if ids <= left_out else left_out | ids)

    def action_map_project(self) -> None:
        if not (self._plan and (projects := self._plan.incoming.projects)):
            self.workbench.warn(tr("Only another tool's projects can be mapped."))
            return
        choices = [
            Choice(name or tr("(no project)"), partial(self._map, name), f"→ {to}")
            for name, to in projects.items()
        ]
        Menu(self.workbench, tr("Which project?"), choices).open()

    def action_apply(self) -> None:
        if self.one() is None or (plan := self._plan) is None:
            return
        review = self._review

        def apply() -> None:
            def work(job: RunningJob) -> Imported:
                return self.workbench.engine.exchange.apply(plan, review, job.report_or_stop)

            self.workbench.run_job(tr("Importing"), work, self._applied)

        if purges := [item for item in plan.of("purged") if item.id not in review.left_out]:
            sync.confirm_purges(self.workbench, purges, apply)
        else:
            apply()

    def back_out(self) -> None:
        if self._review == Review():
            self._show(None)
        else:
            question = [plain(tr("Leave the review? Your decisions are dropped, and nothing is imported."))]
            confirm(self.workbench, tr("Import"), question, tr("leave"), partial(self._show, None))

    @property
    def _holds_rule_files(self) -> bool:
        return self._plan is not None and any(files.names for files in self._plan.incoming.files)

    def _read(self, path: str, mapping: Mapping[str, str]) -> None:
        def read(plan: Plan) -> str:
            self._path, self._mapping = path, mapping
            self._show(plan if plan.items else None)
            if warnings := remarks(plan):
                self.app.push_screen(Notice(self.workbench, PurePath(plan.incoming.source).name, warnings))
            return "" if plan.items else tr("It holds nothing new.")

        exchange = self.workbench.engine.exchange
        self.workbench.run_job(
            tr("Reading the file"), lambda job: exchange.plan(path, None, mapping, job.report_or_stop), read
        )

    def _map(self, project: str) -> None:
        def to(name: str, note: str = "") -> Choice:
            return Choice(name, partial(self._read, self._path, {**self._mapping, project: name}), note)

        def ask(names: list[str]) -> None:
            def new(typed: str) -> list[Choice]:
                return [] if typed in names else [to(typed, tr("a new scope"))]

            title, choices = tr("To which scope?"), list(map(to, names))
            Menu(self.workbench, title, choices, prompt=tr("Type a name"), from_typed=new).open()

        def read() -> list[str]:
            scopes = self.workbench.engine.scopes
            return list(dict.fromkeys([scopes.find().name, *(s.scope.name for s in scopes.summaries())]))

        self.workbench.fetch(read, ask)

    def _applied(self, done: Imported) -> str:
        self._show(None)
        outcome = [
            self.workbench.undoable(summary(done.action)) if done.action else tr("Nothing was imported.")
        ]
        outcome += [tr("Waiting in the Inbox: {count}", count=done.to_review)] if done.to_review else []
        outcome += [tr("Held back, undecided: {count}", count=done.held)] if done.held else []
        return "  ·  ".join(outcome)

    def _show(self, plan: Plan | None) -> None:
        self._plan, self._review = plan, Review()
        self.search.clear()
        self.set_focus(self.rows)
        self.start_over()
        if plan is None and (then := self._after_review):
            self._after_review = None
            then()

    def _resolutions(self, item: Item) -> list[Resolution]:
        return [
            self.workbench.engine.exchange.resolution(conflict, self._review) for conflict in item.conflicts
        ]

    def _conflict_ids(self) -> list[str]:
        wanted, items = set(self.targets()), self._plan.of("conflicting") if self._plan else []
        ids = [conflict.conflict.id for item in items if item.id in wanted for conflict in item.conflicts]
        if wanted and not ids:
            self.workbench.warn(tr("That is no conflict, so there is nothing to decide."))
        return ids

    def _decide(self, **changes: object) -> None:
        self._review, in_bulk = replace(self._review, **changes), bool(self.rows.selected)
        self.redraw_detail()
        self.rows.select(())
        self.rows.action_step(0 if in_bulk else 1)


def _item_row(item: Item, width: int, resolutions: Sequence[Resolution], review: Review) -> Content:
    mark, colour, _ = DIFFERENCES[item.difference]
    left_out = item.id in review.left_out
    if left_out:
        state = tr("left out")
    elif any(conflict.conflict.id in review.texts for conflict in item.conflicts):
        state = tr("merged")
    else:
        state = tr(_RESOLUTIONS[resolutions[0]][0]) if resolutions else ""
    right = line(state, "$warning") if state else line(item.source or item.scope, "$muted")
    right = right.truncate(max(width // 4, 10), ellipsis=True)
    words = own_words(item.text, item.title, width - right.cell_length - 3).stylize(
        "strike $muted" * left_out
    )
    kind = muted("" if item.type == MEMORY else f"{translated(item.type)} ")
    text = Content.assemble((f"{mark} ", f"bold {colour}"), kind, words)
    return spread(text, right, width)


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
            yield Labelled(tr("Guard"), plain(tr("not in force until you confirm it"), "$warning"))
        if item.source:
            yield Labelled(tr("Source"), plain(item.source))
        if item.fields:
            yield Labelled(tr("Fields"), plain(", ".join(item.fields)))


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
    yield Labelled(tr("Folder"), plain(state.folder))
    yield Labelled(tr("Scopes"), plain(", ".join(state.scopes) or tr("All scopes")))
    yield Labelled(tr("Synced"), plain(local_time(state.last_sync) if state.last_sync else tr("never")))
    yield from (BLANK, heading(tr("Last contact")))
    if not state.machines:
        yield muted(tr("No other machine has written there yet."))
    for machine in state.machines:
        contact = machine.last_contact
        when = f"{local_time(contact)} · {age(contact)}" if contact else ""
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
