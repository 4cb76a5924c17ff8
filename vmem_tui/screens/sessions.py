"""The Sessions tab: past sessions, the messages of one, or the messages that a search finds."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from msgspec import Struct
from textual.binding import BindingType
from textual.content import Content

from vmem.model.session import KeptSession, Said
from vmem.presentation.words import local_time
from vmem_tui import keys
from vmem_tui.dialogs.dialog import confirm
from vmem_tui.dialogs.form import Form
from vmem_tui.flows.changes import copy, describe_purge
from vmem_tui.flows.edit import MemoryEdit
from vmem_tui.language import phrase, tr, trn
from vmem_tui.language.engine_words import things
from vmem_tui.screens.review import ReviewScreen, ScopeIds
from vmem_tui.widgets.bars import Hint
from vmem_tui.widgets.reader import BLANK, Block, quoted
from vmem_tui.widgets.text import (
    aged,
    heading,
    highlighted,
    line,
    markdown,
    muted,
    neighbour,
    plain,
    speaker,
    spread,
)
from vmem_tui.widgets.virtual_list import Whole

_MOST_HITS = 100
_MOST_LISTED = 5000
_TURNS_PREVIEWED = 20


class _Row(Struct, frozen=True):
    about: KeptSession | Said
    text: str
    """A session's opening, a message, or the part of one that matched."""

    @property
    def id(self) -> str:
        about = self.about
        return f"{about.session} {about.message}" if isinstance(about, Said) else about.session


class SessionsScreen(ReviewScreen[_Row]):
    BINDINGS: ClassVar[list[BindingType]] = keys.SESSIONS.bindings
    KEY_GROUPS = (keys.SESSIONS,)
    SEARCH_PROMPT = phrase("Search what was said")

    _opened: _Row | None = None
    """The session, or the hit, from which a whole session was opened."""

    def source(self, scope_ids: ScopeIds) -> Whole[_Row]:
        past, sought, opened = self.workbench.engine.conversations, self.sought, self._opened
        if opened:
            return Whole(lambda: [_Row(s, s.text) for s in past.read(opened.about.session, _MOST_LISTED)])
        if sought:
            search = partial(past.search, sought, scope_ids, _MOST_HITS, each_side=0)
            return Whole(lambda: [_Row(hit.said, hit.excerpt) for hit in search()])
        return Whole(lambda: [_Row(kept, kept.opening) for kept in past.latest(scope_ids, _MOST_LISTED)])

    def draw_row(self, row: _Row, width: int) -> Content:
        about, text = row.about, highlighted(line(row.text), self.sought.split())
        if isinstance(about, KeptSession):
            return spread(text, muted(f"{about.host} ") + aged(about.at), width)
        mark = plain("› ", "bold $primary") if about.role == "user" else plain("◆ ", "$accent")
        return spread(mark + text, aged(about.at), width)

    def list_title(self) -> str:
        return tr("Session {id}", id=self._opened.about.short_id) if self._opened else self.where

    def detail_title(self, row: _Row) -> str:
        return f"{row.about.host} · {local_time(row.about.at)}"

    def at_a_glance(self, row: _Row) -> Sequence[Block]:
        return [self._message(row.about, row.text) if isinstance(row.about, Said) else plain(row.text)]

    def looked_up(self, row: _Row) -> Sequence[Block]:
        past, about = self.workbench.engine.conversations, row.about
        if isinstance(about, KeptSession):
            count = muted(trn("{count} message", "{count} messages", about.messages))
            return [
                count,
                *(self._message(s, s.text[:600]) for s in past.read(about.session, _TURNS_PREVIEWED)),
            ]
        turns = past.around(about.session, about.message)
        place = turns.index(about) if about in turns else 0
        # One short line comes before it, so that the message is in view on the smallest screen.
        before = [neighbour(said, 100) for said in turns[:place][-1:]]
        after = [block for said in turns[place + 1 :] for block in (BLANK, neighbour(said, 600))]
        return [*before, self._message(about, row.text), *after]

    def when_empty(self) -> Sequence[Block]:
        return [
            BLANK,
            heading(tr("No sessions")),
            plain(tr("What you and your agents say is kept on this machine for a while, to be searched.")),
            BLANK,
            self.workbench.hint(keys.BACKFILL, tr("reads this project's past sessions")),
        ]

    def row_hints(self) -> Sequence[Hint]:
        if self._opened:
            return keys.REMEMBER, keys.BACK, keys.COPY, keys.SEARCH, keys.PURGE_SESSION
        if not self.rows.total:
            return keys.SEARCH, keys.BACKFILL, self.widen_hint
        first: Hint = keys.REMEMBER if self.sought else keys.SEARCH
        return first, (keys.OPEN, tr("whole session")), keys.PURGE_SESSION, self.widen_hint

    def action_search(self) -> None:
        self._close_session()
        super().action_search()

    def action_open(self) -> None:
        if self._opened or self.focused is not self.rows or (row := self.rows.current) is None:
            super().action_open()
        else:
            self._opened = row
            self.start_over(go_to=row.id)

    def action_back(self) -> None:
        if self._opened and self.focused is self.rows:
            self._close_session()
        else:
            super().action_back()

    def action_remember(self) -> None:
        if row := self.one():
            read = partial(self.workbench.engine.scopes.find, row.about.scope_id)
            self.workbench.calls.read(
                self,
                read,
                lambda scope: MemoryEdit(self.workbench, scope.name, Form()).open(Form(row.text)),
                hold_keys=True,
            )

    def action_copy(self) -> None:
        if row := self.one():
            copy(self.workbench, lambda: row.text, trn("{count} message", "{count} messages", 1))

    def action_purge_session(self) -> None:
        if (row := self.one()) is None:
            return

        def erase() -> None:
            self._close_session()
            work = partial(self.workbench.engine.conversations.purge, [row.about.session])
            self.workbench.act(work, partial(describe_purge, noun="session"))

        warning = tr(
            "Its messages, summary, snapshots and waiting candidates are erased. This cannot be undone."
        )
        title = tr("Purge {things}?", things=things(1, "session"))
        confirm(
            self.workbench, title, [plain(warning, "$warning"), BLANK, line(row.text)], tr("purge"), erase
        )

    def _close_session(self) -> None:
        if opened := self._opened:
            self._opened = None
            self.start_over(go_to=opened.id)

    def _message(self, said: Said, text: str) -> Block:
        colour = "$primary" if said.role == "user" else "$accent"
        words = highlighted(markdown(text), self.sought.split())
        return quoted(Content.assemble(line(speaker(said.role), f"bold {colour}"), "\n", words), colour)
