"""The tab of documents: staging, publishing and removing them."""

from collections.abc import Sequence
from functools import partial

from textual.content import Content

from vmem.model.document import DOCUMENT, Document, Staged
from vmem.model.memory import Citation
from vmem.model.revision import Action
from vmem_tui import keys
from vmem_tui.dialogs.completion import PathMenu
from vmem_tui.dialogs.dialog import Notice, confirm
from vmem_tui.language import phrase, summary, things, tr, translated, trn
from vmem_tui.runtime.calls import RunningJob
from vmem_tui.screens.list_screen import ListScreen, ScopeIds
from vmem_tui.widgets.bars import Hint
from vmem_tui.widgets.reader import BLANK, Block, quoted
from vmem_tui.widgets.text import aged, heading, line, markdown, muted, plain, spread
from vmem_tui.widgets.virtual_list import Whole

_STATES = {
    "new": ("+", "$success", phrase("New, and staged: nothing recalls it yet")),
    "changed": ("~", "$warning", phrase("Changed, and staged: the old version is recalled")),
    "deleted": ("-", "$error", phrase("Its file has gone: a commit removes it")),
    "published": ("·", "$muted", phrase("Published")),
}
_MOST_PREVIEWED = 200


class KnowledgeScreen(ListScreen[Document]):
    BINDINGS = keys.bindings(keys.KNOWLEDGE)
    KEY_GROUPS = (keys.KNOWLEDGE,)
    LEGEND = tuple(_STATES.values())

    _documents: Sequence[Document] = ()
    _conflicts = 0

    def source(self, scope_ids: ScopeIds) -> Whole[Document]:
        def read() -> Sequence[Document]:
            self._conflicts = self.workbench.engine.conflicts.count(scope_ids, kinds=(DOCUMENT,))
            documents = self.workbench.engine.library.list(scope_ids)
            self._documents = [document for document in documents if self.is_sought(document.source)]
            return self._documents

        return Whole(read)

    def draw_row(self, row: Document, width: int) -> Content:
        mark, colour, _ = _STATES[row.state]
        right = muted(f"{row.passages:,} ¶ ") + aged(row.at)
        return spread(Content.assemble((f"{mark} ", f"bold {colour}"), line(row.source)), right, width)

    def list_title(self) -> str:
        staged = len(self._staged())
        waiting = [tr("{count} staged", count=f"{staged:,}")] if staged else []
        return " · ".join(
            [self.where, *waiting, *([things(self._conflicts, "conflict")] if self._conflicts else [])]
        )

    def detail_title(self, row: Document) -> str:
        return row.source

    def at_a_glance(self, row: Document) -> Sequence[Block]:
        mark, colour, meaning = _STATES[row.state]
        return [plain(f"{mark} {tr(meaning)}", colour)]

    def looked_up(self, row: Document) -> Sequence[Block]:
        engine, blocks = self.workbench.engine, list(self.at_a_glance(row))
        passages = engine.library.passages(row)
        in_conflict = engine.conflicts.involving([passage.id for passage in passages[:_MOST_PREVIEWED]])
        for passage in passages[:_MOST_PREVIEWED]:
            title = plain(f"{passage.title}  " if passage.title else "", "bold")
            blocks += [BLANK, title + muted(_place(passage.citation) if passage.citation else "")]
            text = markdown(passage.text) if row.state == "published" else plain(passage.text)
            blocks.append(quoted(text, "$warning" if passage.id in in_conflict else "$frame"))
            if passage.id in in_conflict:
                blocks.append(self.workbench.hint(keys.INBOX_TAB, tr("decides a conflict in this passage")))
        more = len(passages) - _MOST_PREVIEWED
        return [*blocks, *([BLANK, muted(tr("… and {count} more", count=f"{more:,}"))] if more > 0 else [])]

    def when_empty(self) -> Sequence[Block]:
        return [
            BLANK,
            heading(tr("No documents")),
            plain(tr("Documents that you add are recalled like memories, and checked against them.")),
            BLANK,
            self.workbench.hint(keys.ADD_DOCUMENTS, tr("adds Markdown, text, reST, HTML or PDF")),
        ]

    def row_hints(self) -> Sequence[Hint]:
        if not self.rows.total:
            return keys.ADD_DOCUMENTS, keys.UNDO, self.widen_hint
        staged = (keys.PUBLISH, keys.DISCARD) if self._staged() else ()
        conflicts = (keys.INBOX_TAB,) if self._conflicts else ()
        always = (keys.ADD_DOCUMENTS, keys.RESCAN, keys.REMOVE, keys.UNDO, keys.SEARCH, self.widen_hint)
        return *staged, *conflicts, *always

    def action_add_documents(self) -> None:
        PathMenu(self.workbench, tr("Add a file or folder"), lambda path: self._add([path])).open()

    def action_rescan(self) -> None:
        self._add([])

    def action_publish(self) -> None:
        library, documents = self.workbench.engine.library, self._chosen_staged()
        ids = {document.id for document in documents}

        def work(job: RunningJob) -> Action | None:
            actions = [library.commit(scope, job.report_or_stop, only=ids) for scope in _scopes_of(documents)]
            return actions[-1]

        if documents:
            self.workbench.run_job(tr("Publishing"), work, self._outcome)

    def action_discard(self) -> None:
        library, documents = self.workbench.engine.library, self._chosen_staged()
        ids, what = {document.id for document in documents}, things(len(documents), DOCUMENT)

        def discard() -> None:
            self.workbench.act(
                lambda: [library.discard(scope, only=ids) for scope in _scopes_of(documents)],
                tr("Discarded {what}", what=what),
            )

        if documents:
            question = tr("Discard {what}? The files stay, and adding them again starts afresh.", what=what)
            confirm(self.workbench, tr("Discard"), [plain(question)], tr("discard"), discard)

    def action_remove(self) -> None:
        ids = set(self.targets())
        if documents := [each for each in self._documents if each.id in ids and each.state != "new"]:
            remove = partial(self.workbench.engine.library.remove, documents)
            self.answer([document.id for document in documents], remove, self._outcome)
        elif ids:
            self.workbench.warn(
                tr("That is only staged. {key} discards it.", key=self.workbench.key(keys.DISCARD))
            )

    def _outcome(self, action: Action | None) -> str:
        return self.workbench.undoable(summary(action)) if action else ""

    def _staged(self) -> list[Document]:
        return [document for document in self._documents if document.state != "published"]

    def _chosen_staged(self) -> list[Document]:
        selected = self.rows.selected
        chosen = [document for document in self._staged() if not selected or document.id in selected]
        if not chosen:
            self.workbench.warn(tr("Nothing is staged."))
        return chosen

    def _add(self, paths: list[str]) -> None:
        library = self.workbench.engine.library
        self.workbench.run_job(
            tr("Reading files"), lambda job: library.add(paths, None, job.report_or_stop), self._added
        )

    def _added(self, staged: Staged) -> str:
        if not staged.documents:
            outcome = tr("Nothing has changed.") if staged.unchanged else tr("Nothing is staged.")
        else:
            outcome = trn(
                "Staged {count} document. {key} commits it.",
                "Staged {count} documents. {key} commits them.",
                len(staged.documents),
                key=self.workbench.key(keys.PUBLISH),
            )
        if not staged.skipped:
            return outcome
        reasons = [muted(translated(reason)) for reason in staged.skipped[:_MOST_PREVIEWED]]
        title = tr("Skipped: {count}", count=f"{len(staged.skipped):,}")
        self.app.push_screen(Notice(self.workbench, title, [plain(outcome), BLANK, *reasons]))
        return ""


def _place(citation: Citation) -> str:
    if citation.unit == "page":
        return tr("page {number}", number=citation.first)
    return tr("line {number}", number=citation.first)


def _scopes_of(documents: Sequence[Document]) -> set[str]:
    return {document.scope_id for document in documents}
