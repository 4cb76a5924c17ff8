"""Each session's summary and recent messages, and snapshots."""

from collections.abc import Sequence
from datetime import timedelta

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from vmem.errors import InvalidInputError, NotFoundError
from vmem.journal.journal import Change, Journal
from vmem.model.clock import now
from vmem.model.ids import new_id
from vmem.model.record import Entry, EntryQuery
from vmem.model.scope import follow_merges
from vmem.model.session import SNAPSHOT, Recap, Reference, summary_id
from vmem.model.transcript import Message, Outline, Transcript
from vmem.ports.storage import FRAGMENTS, VectorBackend
from vmem.scopes.directory import Scopes, with_merged
from vmem.text.cleaning import clean
from vmem.text.secrets import redact
from vmem.text.terms import query_terms
from vmem.validation import one_by_prefix

_SUMMARIES = "summaries"
_LATEST = "latest-summaries"
_RECENT = "recent-messages"
RECENT_MESSAGES = 50
RECENT_FOR = timedelta(minutes=30)
_RECENT_LENGTH = 600
_MAX_SNAPSHOT_LENGTH = 20_000


class Recaps(Struct, frozen=True):
    backend: VectorBackend
    journal: Journal
    scopes: Scopes

    def summaries(self, scope_ids: tuple[str, ...] | None = None) -> list[Recap]:
        """Return the summaries, newest first."""
        homes = None if scope_ids is None else with_merged(self.backend, scope_ids)
        found = msgspec.convert(list(self.backend.local.all(_SUMMARIES).values()), list[Recap])
        return sorted(
            (r for r in found if homes is None or r.scope_id in homes), key=lambda r: r.at, reverse=True
        )

    def search(self, query: str, scope_ids: tuple[str, ...] | None = None) -> list[Recap]:
        """Return summaries by how many of the query's words they hold, then newest first."""
        wanted = query_terms(clean(query)[:2000]).keys()
        scored = [
            (len(wanted & query_terms(recap.text).keys()), recap) for recap in self.summaries(scope_ids)
        ]
        return [recap for shared, recap in sorted(scored, key=lambda pair: -pair[0]) if shared]

    def summary_of(self, session: str) -> Recap | None:
        return self._summary(summary_id(session))

    def snapshots(self, scope_ids: tuple[str, ...] | None = None, limit: int | None = None) -> list[Recap]:
        homes = None if scope_ids is None else with_merged(self.backend, scope_ids)
        return [
            _snapshot(e)
            for e in self.backend.entries.select(EntryQuery(SNAPSHOT, "live", homes), limit=limit)
        ]

    def get_snapshot(self, snapshot_id: str | None, scope: str | None = None) -> Recap:
        """Return the one named, or the scope's latest."""
        if snapshot_id:
            return one_by_prefix(snapshot_id, self.snapshots_starting, "snapshot", "vmem snapshot list")
        if not (latest := self.snapshots((self.scopes.find(scope).id,), limit=1)):
            raise NotFoundError("This scope has no snapshot. Save one with `vmem snapshot`.")
        return latest[0]

    def save_snapshot(
        self,
        scope: str | None = None,
        *,
        session: str | None = None,
        name: str = "",
        given: Outline | None = None,
    ) -> Recap:
        """Fix where a session stands: the one named, else the scope's latest. `given` adds to that."""
        summary = self.summary_of(session) if session else self._latest(self.scopes.find(scope).id, None)
        found, extra = summary.outline if summary else Outline(), given or Outline()
        outline = Outline(
            extra.goal or found.goal,
            found.decisions + extra.decisions,
            extra.open_steps or found.open_steps,
            tuple(dict.fromkeys(extra.files + found.files)),
            extra.outcome or found.outcome,
        )
        if outline == Outline():
            raise InvalidInputError(
                "No session has been captured here yet, so say what the goal is with --goal."
            )
        stored = {"name": name, **msgspec.to_builtins(outline)}
        if len(str(stored)) > _MAX_SNAPSHOT_LENGTH:
            raise InvalidInputError(
                "A snapshot can hold {limit:,} characters. Shorten it.", limit=_MAX_SNAPSHOT_LENGTH
            )
        fields = {
            key: _safe(value) if isinstance(value, str) else list(map(_safe, value))
            for key, value in stored.items()
        }
        fields |= {"scope": self.scopes.find_or_create(scope).id, "origin": self.journal.caller.origin}
        change = Change(new_id(), SNAPSHOT, {**fields, "session": summary.session if summary else ""})
        self.journal.write(self.journal.new_action("saved", "snapshot", 1), [change])
        return self.get_snapshot(change.record_id)

    def forget_snapshot(self, snapshot_id: str) -> Recap:
        snapshot = self.get_snapshot(snapshot_id)
        change = Change(snapshot.id, SNAPSHOT, {"forgotten": True})
        self.journal.write(self.journal.new_action("forgot", "snapshot", 1), [change])
        return snapshot

    def references(self, prefix: str) -> list[Reference]:
        summaries = msgspec.convert(list(self.backend.local.all(_SUMMARIES, prefix).values()), list[Recap])
        scopes = self.backend.scopes.all()
        return [
            Reference(r.id, r.kind, r.text, r.at, follow_merges(r.scope_id, scopes), r.origin, (), r.session)
            for r in (*summaries, *self.snapshots_starting(prefix))
        ]

    def pointers(self, scope_id: str, session: str) -> list[Recap]:
        """Return where work left off: this session's summary after a compaction, else the one before it."""
        summary = self.summary_of(session) or self._latest(scope_id, session)
        return [*filter(None, [summary]), *self.snapshots((scope_id,), limit=1)]

    def recent_messages(self, session: str) -> list[Message]:
        messages = msgspec.convert(self.backend.local.get(_RECENT, session) or [], list[Message])
        return [message for message in messages if message.at is None or message.at + RECENT_FOR > now()]

    def update(self, transcript: Transcript, scope_id: str, outline: Outline, *, with_words: bool) -> None:
        """Store a session's summary and its last messages, inside the caller's transaction."""
        outline = outline if with_words else Outline(files=outline.files)
        local, session = self.backend.local, transcript.session_id
        about = [f"session:{session}", scope_id]
        ended = max((message.at for message in transcript.messages if message.at), default=now())
        if outline != Outline():
            summary = Recap(
                summary_id(session), "summary", session, scope_id, transcript.host, ended, outline
            )
            local.put(_SUMMARIES, summary.id, summary, about=about)
            latest = self._latest(scope_id, None)
            if latest is None or latest.at <= ended:
                local.put(_LATEST, scope_id, summary.id, about=())
        if with_words and ended + RECENT_FOR > now():
            recent = [
                replace(m, text=m.text[-_RECENT_LENGTH:])
                for m in transcript.messages[-RECENT_MESSAGES:]
                if m.text
            ]
            local.put(_RECENT, session, recent, min(ended, now()) + RECENT_FOR, about=[*about, FRAGMENTS])

    def drop_words(self) -> None:
        """Take what was said out of the summaries, once the person has chosen to keep none of it."""
        for summary in self.summaries():
            if summary.outline != (bare := Outline(files=summary.outline.files)):
                with self.backend.transaction():
                    about = [f"session:{summary.session}", summary.scope_id]
                    self.backend.local.put(
                        _SUMMARIES, summary.id, replace(summary, outline=bare), about=about
                    )
                    self.backend.local.remove(_RECENT, summary.session)

    def _summary(self, summary_id: str) -> Recap | None:
        stored = self.backend.local.get(_SUMMARIES, summary_id)
        summary = msgspec.convert(stored, Recap) if stored else None
        return summary if summary and self.scopes.policy.may_read(summary.scope_id) else None

    def _latest(self, scope_id: str, other_than: str | None) -> Recap | None:
        ids = (self.backend.local.get(_LATEST, home) for home in with_merged(self.backend, (scope_id,)))
        found = [r for id_ in ids if id_ and (r := self._summary(id_)) and r.session != other_than]
        return max(found, key=lambda recap: recap.at, default=None)

    def snapshots_starting(self, prefix: str) -> Sequence[Recap]:
        query = EntryQuery(SNAPSHOT, "live", self.scopes.policy.readable(), id_prefix=prefix)
        return [_snapshot(entry) for entry in self.backend.entries.select(query, limit=10)]


def _snapshot(entry: Entry) -> Recap:
    fields = entry.fields
    outline = msgspec.convert({name: value for name, value in fields.items() if value}, Outline)
    session, origin, name = (fields.get(key) or "" for key in ("session", "origin", "name"))
    return Recap(entry.id, "snapshot", session, entry.scope_id, origin, entry.created_at, outline, name)


def _safe(text: str) -> str:
    return redact(clean(text))
