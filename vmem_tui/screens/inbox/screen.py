"""One list of all that waits for a decision, and one set of keys to answer it with."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from msgspec.structs import replace
from textual.content import Content

from vmem.chat.consent import ConsentOffer
from vmem.model.candidate import Candidate
from vmem.model.conflict import Choice as Side
from vmem.model.conflict import Conflict
from vmem.model.corrections import STANDING
from vmem.model.health import Finding
from vmem.model.memory import Changed, Memory
from vmem.model.revision import Action
from vmem.text.display import one_line
from vmem_tui import keys
from vmem_tui.dialogs.form import Form
from vmem_tui.dialogs.menu import Choice, Menu
from vmem_tui.flows import candidates
from vmem_tui.flows.changes import copy, describe_change
from vmem_tui.flows.edit import TextEdit
from vmem_tui.flows.get_started import choose_lender
from vmem_tui.language import phrase, summary, things, tr, translated
from vmem_tui.runtime.store_watcher import Waiting, few_or_many, one_for_each_note
from vmem_tui.screens.inbox import render
from vmem_tui.screens.list_screen import ListScreen, ScopeIds
from vmem_tui.widgets.bars import Hint
from vmem_tui.widgets.diff import conflict_blocks, side_names
from vmem_tui.widgets.reader import BLANK, Block
from vmem_tui.widgets.text import heading, plain
from vmem_tui.widgets.virtual_list import Whole

W = TypeVar("W", bound=Waiting)

_VIEWS = {
    "": phrase("Everything"),
    "candidates": phrase("Candidates"),
    "conflicts": phrase("Conflicts"),
    "tidy": phrase("To tidy"),
    **render.SOURCES,
    "archived": phrase("Archived"),
}
_TIDYING = [binding for binding in keys.TO_TIDY.members if binding is not keys.FIX]
_ONLY_ON = {
    **{binding.action.partition("(")[0]: Conflict for binding in keys.ON_A_CONFLICT.members},
    **{binding.action: Finding for binding in _TIDYING},
}
"""Actions that share a key with a candidate's, which gets it on any other row."""
_MOST_CONFLICTS = 1000
_REST_FOR_EACH_SECOND = 5


class InboxScreen(ListScreen[Waiting]):
    KEY_GROUPS = (keys.INBOX, keys.ON_A_CONFLICT, keys.TO_TIDY)
    BINDINGS = keys.bindings(keys.ON_A_CONFLICT, *_TIDYING, keys.INBOX, keys.FIX)
    LEGEND = render.LEGEND

    _view = ""
    _offers: Sequence[ConsentOffer] = ()
    _findings: Sequence[Finding] = ()
    _rested_at = 0.0
    _will_look = False

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in _ONLY_ON or isinstance(self.rows.current, _ONLY_ON[action])

    def reload(self, own: bool, go_to: str | None) -> None:
        if view := self.workbench.view_wanted:
            self.workbench.view_wanted = ""
            self._filter(view)
        # Finding what to tidy reads every memory, so keys wait for it only where they are about to need it.
        if own and (self._view == "tidy" or self.rows.is_empty or isinstance(self.rows.current, Finding)):
            self._find_untidy(go_to, urgent=True)
            return
        super().reload(own, go_to)
        if not self._will_look:
            self._will_look = True
            self.set_timer(max(self._rested_at - time.monotonic(), 0.01), self._find_untidy)

    def _find_untidy(self, go_to: str | None = None, *, urgent: bool = False) -> None:
        self._will_look, started = False, time.monotonic()

        def found(findings: Sequence[Finding]) -> None:
            ended = time.monotonic()
            self._findings, self._rested_at = findings, ended + (ended - started) * _REST_FOR_EACH_SECOND
            ListScreen.reload(self, urgent, go_to)

        self.workbench.calls.read(Finding, self.workbench.engine.tidy.list, found, hold_keys=urgent)

    def source(self, scope_ids: ScopeIds) -> Whole[Waiting]:
        engine, view = self.workbench.engine, self._view

        def read() -> list[Waiting]:
            self._offers = [] if self.workbench.demo else engine.chat_models.offers()
            items: list[Waiting] = []
            if view not in ("conflicts", "tidy"):
                proposed = engine.inbox.list(scope_ids, archived=view == "archived")
                if not engine.config.settings.learning.use_unreviewed:
                    proposed = [replace(each, usable=False) for each in proposed]
                items += (each for each in proposed if view not in render.SOURCES or each.source == view)
            if view in ("", "conflicts"):
                items += engine.conflicts.list(scope_ids, 0, _MOST_CONFLICTS)
            if view in ("", "tidy"):
                items += self._findings
            return one_for_each_note(item for item in items if self.is_sought(*render.searched(item)))

        return Whole(read)

    def banner(self) -> Content | None:
        if not self._offers:
            return None
        words = tr("lends {host}'s model, which learns far more", host=self._offers[0].title)
        return self.workbench.hint(keys.LEND, words)

    def draw_row(self, row: Waiting, width: int) -> Content:
        state = self.workbench.watcher.state
        return render.row(row, width, home=state.scope.name if state and not self.all_scopes else "")

    def at_a_glance(self, row: Waiting) -> Sequence[Block]:
        if isinstance(row, Conflict):
            return conflict_blocks(self.workbench, row)
        return render.candidate_detail(row) if isinstance(row, Candidate) else render.finding_detail(row)

    def looked_up(self, row: Waiting) -> Sequence[Block] | None:
        if not isinstance(row, Candidate):
            return None
        engine = self.workbench.engine
        targets = [memory for memory in engine.catalog.existing(row.targets).values() if not memory.forgotten]
        found = engine.inbox.nearest(row) if row.effect == "add" else ()
        nearest = [hit for hit in found if hit.strength == "strong"]  # One shared word is a possible match.
        around = partial(engine.conversations.around, each_side=1)
        return render.candidate_detail(row, targets, nearest, lambda said: around(said.session, said.message))

    def list_title(self) -> str:
        return f"{self.where} · {tr(_VIEWS[self._view])}" if self._view else self.where

    def detail_title(self, row: Waiting) -> str:
        if isinstance(row, Candidate):
            return tr(render.SOURCES.get(row.source, row.source))
        return tr("A conflict") if isinstance(row, Conflict) else tr("To tidy")

    def when_empty(self) -> Sequence[Block]:
        workbench, state = self.workbench, self.workbench.watcher.state
        if self._view:
            return self.no_match()
        elsewhere = state.waiting_anywhere if state and not self.all_scopes else 0
        widen = tr("shows {count} in other scopes", count=few_or_many(elsewhere))
        return [
            BLANK,
            heading(tr("Nothing to review")),
            plain(tr("What vmem learns waits here, with memories that disagree or need tidying.")),
            BLANK,
            workbench.hint(keys.BACKFILL, tr("reads this project's past sessions")),
            *([workbench.hint(keys.WIDEN, widen)] if elsewhere else []),
        ]

    def row_hints(self) -> Sequence[Hint]:
        if (item := self.rows.current) is None:
            return keys.BACKFILL, keys.UNDO, keys.FILTER, self.widen_hint
        yes, no = render.answers(item)
        answers: Sequence[Hint] = ((keys.APPROVE, yes), (keys.REJECT, no))
        if self.rows.selected:
            answers = (
                answers if isinstance(item, Conflict) else ((keys.APPROVE, tr("yes to all")), keys.REJECT)
            )
            moving = (keys.RESCOPE, keys.MERGE_INTO) if isinstance(item, Candidate) else ()
            return *answers, (keys.BACK, tr("deselect")), *moving
        more: Sequence[Hint] = (keys.EDIT, keys.UNDO, keys.FILTER, keys.FORGET, keys.HISTORY)
        if isinstance(item, Conflict):
            more = ((keys.KEEP_RIGHT, tr(side_names(item)[1][1])), keys.WRITE_MERGED, keys.UNDO, keys.FILTER)
        elif isinstance(item, Candidate):
            rarer = (keys.APPROVE_AS, keys.RESCOPE, keys.MERGE_INTO)
            more = (keys.EDIT_AND_APPROVE, keys.UNDO, keys.FILTER, *rarer)
        return *answers, *more, keys.SEARCH, keys.SELECT, self.widen_hint

    def memory(self) -> Memory | None:
        return item.memory if isinstance(item := self.rows.current, Finding) else None

    def selected_ids(self) -> Sequence[str]:
        selected = self.rows.selected
        return [item.id for item in self.rows.rows if item.id in selected and isinstance(item, Finding)]

    def action_select_all(self) -> None:
        """Select the rows of the cursor's kind, since one answer means something else to the others."""
        self.rows.select([item.id for item in self.rows.rows if type(item) is type(self.rows.current)])

    def action_approve(self) -> None:
        match self._chosen():
            case [Candidate(), *_]:
                self._answer(self.workbench.engine.inbox.approve)
            case [Conflict(), *_]:
                self.action_keep("left")
            case [Finding(), *_] if fixable := [each for each in self._only(Finding) if each.fix]:
                self._tidy(fixable, self.workbench.engine.tidy.fix)
            case [Finding(), *_]:
                self.action_triggers()

    def action_reject(self) -> None:
        match self._chosen():
            case [Candidate(), *_]:
                self._answer(self.workbench.engine.inbox.reject)
            case [Conflict(), *_]:
                self.action_keep("both")
            case [Finding(), *_]:
                self._tidy(self._only(Finding), self.workbench.engine.tidy.keep)

    def action_keep(self, keep: Side) -> None:
        conflicts = self._only(Conflict)

        def describe(action: Action) -> str:
            if len(conflicts) > 1:
                return self.workbench.undoable(summary(action))
            kept = tr("Kept “{text}”", text=one_line(conflicts[0].sides[keep == "right"].text, 24))
            return self.workbench.undoable(tr("Kept both") if keep == "both" else kept)

        if ids := [conflict.id for conflict in conflicts]:
            self.answer(ids, lambda: self.workbench.engine.conflicts.resolve(ids, keep), describe)

    def action_write_merged(self) -> None:
        if isinstance(conflict := self.one(), Conflict):
            TextEdit(
                self.workbench,
                tr("Write one text in place of both"),
                Form(conflict.sides[0].text),
                lambda form: self.workbench.engine.conflicts.resolve([conflict.id], text=form.text),
                tr("Merged them into one"),
                notice=conflict_blocks(self.workbench, conflict)[2:],
            ).open()

    def action_edit_and_approve(self) -> None:
        if isinstance(item := self.one(), Candidate):
            candidates.edit_and_approve(self.workbench, item)
        elif item:
            (self.action_write_merged if isinstance(item, Conflict) else self.action_edit)()

    def action_triggers(self) -> None:
        if isinstance(item := self.rows.current, Candidate):
            candidates.edit_and_approve(self.workbench, item, focus="files")
        else:
            super().action_triggers()

    def action_approve_as(self) -> None:
        if not (chosen := self._only(Candidate)):
            return
        as_rule = partial(self._answer, partial(self.workbench.engine.inbox.approve, edit=STANDING))
        as_guard = partial(
            candidates.edit_and_approve, self.workbench, chosen[0], focus="commands", guard=True
        )
        choices = [Choice(tr("A standing rule"), as_rule, tr("sent at the start of every session"))]
        if not self.rows.selected:
            choices.append(Choice(tr("A guard…"), as_guard, tr("refuses its commands once")))
        Menu(self.workbench, tr("Approve as"), choices).open()

    def action_lend(self) -> None:
        choose_lender(self.workbench)

    def action_merge_into(self) -> None:
        if chosen := self._only(Candidate):
            candidates.merge_into(self.workbench, [each.id for each in chosen])

    def action_rescope(self) -> None:
        if chosen := self._only(Candidate):
            candidates.rescope(self.workbench, [each.id for each in chosen])

    def action_purge_candidate(self) -> None:
        if chosen := self._only(Candidate):
            candidates.purge(self.workbench, [each.id for each in chosen])

    def action_copy(self) -> None:
        if chosen := self._chosen():
            texts = "\n\n".join(render.searched(item)[0] for item in chosen)
            noun = "candidate" if isinstance(chosen[0], Candidate) else "memory"
            copy(self.workbench, lambda: texts, things(len(chosen), noun))

    def action_filter(self) -> None:
        notes = dict.fromkeys(render.SOURCES, tr("Candidates"))
        notes["archived"] = tr("minor, or left for 30 days")
        choices = [
            Choice(tr(label), partial(self._filter, view), notes.get(view, ""), view == self._view)
            for view, label in _VIEWS.items()
        ]
        widen = Choice(tr("All scopes"), self.action_widen, self.workbench.key(keys.WIDEN), self.all_scopes)
        Menu(self.workbench, tr("Filter"), [*choices, widen]).open()

    def back_out(self) -> None:
        if self._view:
            self._filter("")

    def _filter(self, view: str) -> None:
        self._view = view
        self.start_over()

    def _chosen(self) -> list[Waiting]:
        """Return the selected items, or the one under the cursor. An answer is one action, so of one kind."""
        ids = set(self.targets())
        chosen = [item for item in self.rows.rows if item.id in ids]
        if len({type(item) for item in chosen}) <= 1:
            return chosen
        self.workbench.warn(
            tr("Answer one kind at a time. {key} filters.", key=self.workbench.key(keys.FILTER))
        )
        return []

    def _only(self, kind: type[W]) -> list[W]:
        chosen = self._chosen()
        if chosen and not isinstance(chosen[0], kind):
            self.workbench.warn(tr("That key acts on another kind of item."))
        return [item for item in chosen if isinstance(item, kind)]

    def _tidy(self, findings: list[Finding], change: Callable[[list[Finding]], Changed]) -> None:
        ids = [finding.id for finding in findings]
        self._findings = [finding for finding in self._findings if finding.id not in ids]
        self.answer(ids, partial(change, findings), partial(describe_change, self.workbench))

    def _answer(self, answer: Callable[[list[str]], Changed]) -> None:
        chosen = self._only(Candidate)

        def describe(changed: Changed) -> str:
            assert changed.action
            if len(chosen) > 1:
                return self.workbench.undoable(summary(changed.action))
            forgot = chosen[0].effect == "forget" and changed.action.verb == "approved"
            verb = translated("forgot" if forgot else changed.action.verb)
            return self.workbench.undoable(f"{verb} “{one_line(chosen[0].text, 24)}”")

        if ids := [candidate.id for candidate in chosen]:
            self.answer(ids, partial(answer, ids), describe)
