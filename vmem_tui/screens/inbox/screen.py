from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content

from vmem.chat.consent import LENDERS, Offer
from vmem.model.candidate import Candidate, Source
from vmem.model.corrections import STANDING
from vmem.model.memory import Changed
from vmem.text.display import one_line
from vmem_tui import keys
from vmem_tui.dialogs.menu import Choice, Menu
from vmem_tui.flows import candidates
from vmem_tui.flows.changes import copy
from vmem_tui.flows.get_started import choose_lender
from vmem_tui.language import tr
from vmem_tui.language.engine_words import summary, things, translated
from vmem_tui.screens.inbox import render
from vmem_tui.screens.review import ReviewScreen, ScopeIds
from vmem_tui.widgets.bars import Hint
from vmem_tui.widgets.reader import BLANK, Block, Fact
from vmem_tui.widgets.text import heading, muted, plain
from vmem_tui.widgets.virtual_list import Whole


class InboxScreen(ReviewScreen[Candidate]):
    BINDINGS: ClassVar[list[BindingType]] = keys.INBOX.bindings
    KEY_GROUPS = (keys.INBOX,)

    _only: Source | None = None
    _archived = False
    _offers: Sequence[Offer] = ()

    def legend(self) -> Sequence[Fact]:
        return render.legend()

    def source(self, scope_ids: ScopeIds) -> Whole[Candidate]:
        engine, only, archived = self.workbench.engine, self._only, self._archived

        def read() -> list[Candidate]:
            self._offers = [] if self.workbench.demo else engine.chat_models.offers()
            return [
                each
                for each in engine.inbox.list(scope_ids, source=only, archived=archived)
                if self.is_sought(each.text, each.id, *each.files, *each.commands, *each.errors)
            ]

        return Whole(read)

    def banner(self) -> Content | None:
        if not self._offers:
            return None
        words = tr("lends {host}'s model, which learns far more", host=LENDERS[self._offers[0].host])
        return self.workbench.hint(keys.LEND, words)

    def draw_row(self, row: Candidate, width: int) -> Content:
        state = self.workbench.watcher.state
        elsewhere = self.all_scopes or state is None or row.scope_id != state.scope.id
        return render.row(row, width, with_scope=elsewhere)

    def at_a_glance(self, row: Candidate) -> Sequence[Block]:
        return render.detail(row)

    def looked_up(self, row: Candidate) -> Sequence[Block]:
        engine = self.workbench.engine
        targets = [memory for memory in engine.catalog.existing(row.targets).values() if not memory.forgotten]
        nearest = engine.inbox.nearest(row) if row.effect == "add" else ()
        around = partial(engine.conversations.around, each_side=1)
        return render.detail(row, targets, nearest, lambda quote: around(quote.session, quote.message))

    def list_title(self) -> str:
        filters = (self._only and tr(render.SOURCES[self._only]), self._archived and tr("Archived"))
        return " · ".join([self.where, *(words for words in filters if isinstance(words, str))])

    def detail_title(self, row: Candidate) -> str:
        return tr(render.SOURCES.get(row.source, row.source))

    def when_empty(self) -> Sequence[Block]:
        workbench, state = self.workbench, self.workbench.watcher.state
        if self._only or self._archived:
            return [
                muted(tr("Nothing here matches.")),
                BLANK,
                workbench.hint(keys.BACK, tr("clears the filters")),
            ]
        elsewhere = state.waiting_anywhere.candidates if state and not self.all_scopes else 0
        widen = tr("shows {count} in other scopes", count=f"{elsewhere:,}")
        return [
            BLANK,
            heading(tr("Nothing to review")),
            plain(tr("What vmem finds worth keeping in your sessions waits here until you approve it.")),
            BLANK,
            workbench.hint(keys.BACKFILL, tr("reads this project's past sessions")),
            *([workbench.hint(keys.WIDEN, widen)] if elsewhere else []),
        ]

    def row_hints(self) -> Sequence[Hint]:
        if not self.rows.total:
            return keys.BACKFILL, keys.UNDO, keys.FILTER, self.widen_hint
        if self.rows.selected:
            return keys.APPROVE, keys.REJECT, keys.RESCOPE, (keys.BACK, tr("deselect")), keys.MERGE_INTO
        return (
            *(
                keys.APPROVE,
                keys.REJECT,
                keys.EDIT_AND_APPROVE,
                keys.APPROVE_AS,
                keys.UNDO,
                keys.RESCOPE,
                keys.MERGE_INTO,
            ),
            *(keys.SEARCH, keys.SELECT, keys.FILTER, self.widen_hint),
        )

    def action_approve(self) -> None:
        self._answer(self.workbench.engine.inbox.approve)

    def action_reject(self) -> None:
        self._answer(self.workbench.engine.inbox.reject)

    def action_edit_and_approve(self) -> None:
        if candidate := self.one():
            candidates.edit_and_approve(self.workbench, candidate)

    def action_triggers(self) -> None:
        if candidate := self.one():
            candidates.edit_and_approve(self.workbench, candidate, focus="files")

    def action_approve_as(self) -> None:
        if (candidate := self.one()) is None:
            return
        as_rule = partial(self._answer, partial(self.workbench.engine.inbox.approve, edit=STANDING))
        as_guard = partial(
            candidates.edit_and_approve, self.workbench, candidate, focus="commands", guard=True
        )
        choices = [Choice(tr("A standing rule"), as_rule, tr("sent at the start of every session"))]
        if not self.rows.selected:
            choices.append(Choice(tr("A guard…"), as_guard, tr("refuses its commands once")))
        Menu(self.workbench, tr("Approve as"), choices).open()

    def action_lend(self) -> None:
        choose_lender(self.workbench)

    def action_merge_into(self) -> None:
        if ids := self.targets():
            candidates.merge_into(self.workbench, ids)

    def action_rescope(self) -> None:
        if ids := self.targets():
            candidates.rescope(self.workbench, ids)

    def action_purge_candidate(self) -> None:
        if ids := self.targets():
            candidates.purge(self.workbench, ids)

    def action_copy(self) -> None:
        inbox = self.workbench.engine.inbox
        if ids := self.targets():
            copy(
                self.workbench,
                lambda: "\n\n".join(inbox.get(id_).text for id_ in ids),
                things(len(ids), "candidate"),
            )

    def action_filter(self) -> None:
        only, archived = self._only, self._archived
        choices = [
            Choice(tr("From any source"), partial(self._filter, None, archived), ticked=only is None),
            *(
                Choice(tr(label), partial(self._filter, source, archived), source, source == only)
                for source, label in render.SOURCES.items()
            ),
            Choice(
                tr("Archived"),
                partial(self._filter, only, not archived),
                tr("minor, or left for 30 days"),
                archived,
            ),
            Choice(tr("All scopes"), self.action_widen, self.workbench.key(keys.WIDEN), self.all_scopes),
        ]
        Menu(self.workbench, tr("Filter"), choices).open()

    def back_out(self) -> None:
        if self._only or self._archived:
            self._filter(None, False)

    def _filter(self, only: Source | None, archived: bool) -> None:
        self._only, self._archived = only, archived
        self.start_over()

    def _answer(self, answer: Callable[[list[str]], Changed]) -> None:
        candidate, ids = self.rows.current, self.targets()

        def describe(changed: Changed) -> str:
            assert changed.action
            if candidate is None or ids != [candidate.id]:
                return self.workbench.undoable(summary(changed.action))
            verb = translated(changed.action.verb)
            if candidate.effect == "forget" and changed.action.verb == "approved":
                verb = translated("forgot")
            return self.workbench.undoable(f"{verb} “{one_line(candidate.text, 24)}”")

        if ids:
            self.answer(ids, partial(answer, ids), describe)
