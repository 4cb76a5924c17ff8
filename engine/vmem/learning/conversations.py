"""Searches, shows and erases what was said in past sessions."""

from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from vmem.errors import AmbiguousIdError, NotFoundError
from vmem.learning.candidates import candidates_in
from vmem.model.candidate import CANDIDATE
from vmem.model.ids import MIN_PREFIX_LENGTH
from vmem.model.memory import Purged
from vmem.model.record import EntryQuery
from vmem.model.session import SNAPSHOT, KeptSession, Said, SessionHit, summary_id
from vmem.ports.storage import VectorBackend
from vmem.scopes.directory import with_merged
from vmem.sessions.archive import Archive
from vmem.sessions.exclusions import Exclusions
from vmem.sessions.recaps import Recaps
from vmem.text.cleaning import clean
from vmem.text.sentences import sentence_spans
from vmem.text.terms import query_terms

if TYPE_CHECKING:
    from vmem.curation.eraser import Eraser

EXCERPT_LENGTH = 400


class Conversations(Struct, frozen=True):
    """Wherever `scope_ids` is taken, None selects every scope."""

    backend: VectorBackend
    archive: Archive
    recaps: Recaps
    eraser: Callable[[], "Eraser"]  # Building it loads every purge step, which a search has no use for.

    def search(
        self, query: str, scope_ids: tuple[str, ...] | None, limit: int = 10, *, each_side: int = 1
    ) -> list[SessionHit]:
        """Return the messages that match by keyword, best first, each with the turns around it."""
        terms = set(query_terms(clean(query)[:2000]))
        # One Chinese character is in most messages, so it counts only where the query has no pair with it.
        terms -= {char for term in terms if len(term) == 2 and not term.isascii() for char in term}
        found = self.archive.matching(sorted(terms), self._homes(scope_ids), 3 * limit) if terms else []
        without_forks: dict[object, Said] = {}
        for said in found:
            without_forks.setdefault((said.at, said.text, said.scope_id), said)
        hits = []
        for said in list(without_forks.values())[:limit]:
            turns = self.around(said.session, said.message, each_side)
            place = turns.index(said) if said in turns else 0
            hits.append(
                SessionHit(said, _excerpt(said.text, terms), tuple(turns[:place]), tuple(turns[place + 1 :]))
            )
        return hits

    def around(self, session: str, message: str, each_side: int = 3) -> list[Said]:
        """Return a message among its neighbours, in order, or nothing if it is not kept."""
        return self.archive.around(session, message, max(each_side, 0), max(each_side, 0))

    def read(self, session: str, limit: int = 1000) -> list[Said]:
        """Return a session's messages from its start."""
        return self.archive.read(session, limit)

    def latest(self, scope_ids: tuple[str, ...] | None, limit: int = 200) -> list[KeptSession]:
        return self.archive.sessions(self._homes(scope_ids), limit)

    def resolve(self, ids: Iterable[str]) -> list[str]:
        """Return the sessions that these name, by the host's id or vmem's, or by a prefix of one."""
        known = {kept.session for kept in self.archive.sessions(None)}
        known |= {summary.session for summary in self.recaps.summaries()}
        return list(dict.fromkeys(_one_session(given, known) for given in ids))

    def purge(self, ids: Iterable[str]) -> Purged:
        """Erase sessions' text, summaries, snapshots and unapproved candidates, for good."""
        sessions = self.resolve(ids)
        Exclusions(self.backend, self.archive).purge_sessions(sessions)
        candidates = candidates_in(self.backend, self.backend.entries.select(EntryQuery(CANDIDATE)))
        quoting = [candidate for candidate in candidates if candidate.sessions.intersection(sessions)]
        snapshots = self.backend.entries.select(EntryQuery(SNAPSHOT))
        doomed = [c.id for c in quoting if c.status != "approved"]
        doomed += [snapshot.id for snapshot in snapshots if snapshot.fields.get("session") in sessions]
        purged = self.eraser().purge_sessions(sessions, doomed)
        places = ["the agent's own transcript", *purged.out_of_reach]
        if any(candidate.status == "approved" for candidate in quoting):
            places.insert(0, "memories that you approved from it, with their quotations")
        return replace(purged, out_of_reach=tuple(places))

    def drop_old(self) -> None:
        """Erase what has been kept for as long as the settings allow."""
        self.archive.drop_old()
        if not self.archive.keeps_words:
            self.recaps.drop_words()

    def _homes(self, scope_ids: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return None if scope_ids is None else with_merged(self.backend, scope_ids)


def _one_session(given: str, known: Collection[str]) -> str:
    if given in known:
        return given
    found = [
        session for session in known if session.startswith(given) or summary_id(session).startswith(given)
    ]
    if not found or len(given) < MIN_PREFIX_LENGTH:
        raise NotFoundError("No kept session has the id {id}. See `vmem sessions list`.", id=given)
    if len(found) > 1:
        raise AmbiguousIdError("Several sessions start with {id}. Give more of the id.", id=given)
    return found[0]


def _excerpt(text: str, terms: set[str]) -> str:
    """Return the part of a long message that starts with its best sentence."""
    if len(text) <= EXCERPT_LENGTH:
        return text
    spans = sentence_spans(text)
    start, end = max(spans, key=lambda s: len(terms & query_terms(text[s[0] : s[1]]).keys()), default=(0, 0))
    if end - start > EXCERPT_LENGTH:
        words = (word for term, word in query_terms(text[start:end]).items() if term in terms)
        start = max(start, text.lower().find(next(words, ""), start) - EXCERPT_LENGTH // 4)
    end = start + EXCERPT_LENGTH
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
