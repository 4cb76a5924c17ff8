"""What vmem proposes, and a person approves or rejects."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct, field

from vmem.errors import message_parts, stored_message
from vmem.model.clock import from_millis, now, to_millis
from vmem.model.ids import digest, short_id
from vmem.model.memory import LISTS, Memory
from vmem.model.record import ABOUT, Entry, entry_from
from vmem.model.revision import SOURCE, Record, members, set_fields
from vmem.model.scope import GLOBAL, Scope
from vmem.model.trigger import Triggers

CANDIDATE = "candidate"
UNANSWERED = ("waiting", "archived")
Source = Literal["summarizer", "promoter", "invalidator", "agent", "file"]
Effect = Literal["add", "replace", "update", "forget"]
"""What approval does: saves the text; saves it and forgets the targets; rewrites the target; forgets it."""
USABLE = "usable"
_QUOTE = "quote:"


class Quotation(Struct, frozen=True):
    """A quotation that supports a candidate."""

    text: str
    role: str
    """`user`, `assistant`, `tool`, `web`, or `memory` for a stored memory."""
    session: str = ""
    message: str = ""
    at: datetime | None = None

    @property
    def untrusted(self) -> bool:
        """Anyone may have written a tool's output or a web page."""
        return self.role in ("tool", "web")

    @property
    def source_key(self) -> str:
        return source_key(self.session, self.message)


class Proposal(Triggers, frozen=True):
    text: str
    scope_id: str
    source: Source
    effect: Effect = "add"
    kind: str = "fact"
    importance: int = 3
    reason: str = ""
    evidence: tuple[Quotation, ...] = ()
    targets: tuple[str, ...] = ()
    """The ids of the memories that it would change."""
    origin: str = ""
    key: str = ""
    """What identifies it, where its evidence does not. Once answered, it is not made again."""
    demote: bool = False
    """Its target should rank lower while it waits."""
    cues: tuple[str, ...] = ()
    minor: bool = False
    """It goes straight to the archive."""
    sets: Mapping[str, Any] = field(default_factory=dict)
    """For a change to a followed file: the stored fields that approval writes, exactly as they are."""
    usable: bool = False
    """Capture found it to be the person's own statement, so it may be used while it waits."""
    use_ends_at: datetime | None = None

    @property
    def sessions(self) -> set[str]:
        return {quote.session for quote in self.evidence if quote.session}

    @property
    def said_at(self) -> datetime | None:
        """When it was last said in a session."""
        return max((quote.at for quote in self.evidence if quote.session and quote.at), default=None)

    @property
    def untrusted(self) -> bool:
        return any(quote.untrusted for quote in self.evidence)

    @property
    def rank(self) -> int:
        """Best first: what matters most, recurs most, and came from the person."""
        said_by_user = any(quote.role == "user" for quote in self.evidence)
        return 10 * self.importance + 8 * min(len(self.sessions), 4) + 5 * said_by_user - 5 * self.untrusted


class Candidate(Proposal, frozen=True, kw_only=True):
    id: str
    scope: str
    status: str
    """`waiting`, `archived` (minor), `approved`, `rejected`, or `withdrawn` when its reason has gone."""
    created_at: datetime
    updated_at: datetime
    times_sent: int = 0
    """How often an agent was given it. Only the Inbox fills this in."""

    @property
    def short_id(self) -> str:
        return short_id(self.id)

    @property
    def in_use(self) -> bool:
        """Whether it is an unreviewed note, which agents are given unless that is turned off."""
        has_ended = self.use_ends_at is not None and self.use_ends_at <= now()
        return self.usable and self.status == "waiting" and self.scope_id != GLOBAL and not has_ended


def source_key(session: str, message: str) -> str:
    return f"session:{session}:{message}"


def proposal_fields(proposal: Proposal) -> dict[str, Any]:
    names = ("text", "source", "effect", "kind", "importance", "origin", "rank")
    return {
        **{name: getattr(proposal, name) for name in names},
        "scope": proposal.scope_id,
        "status": "archived" if proposal.minor else "waiting",
        **reason_fields(proposal.reason),
        **({"sets": dict(proposal.sets)} if proposal.sets else {}),
        **({USABLE: True, **use_end_fields(proposal.use_ends_at)} if proposal.usable else {}),
        **{name: list(getattr(proposal, name)) for name in LISTS},
        **set_fields(ABOUT, proposal.targets),
        **set_fields(SOURCE, filter(None, [proposal.key])),
        **evidence_fields(proposal.evidence),
    }


def use_end_fields(moment: datetime | None) -> dict[str, Any]:
    return {"expires": moment and to_millis(moment)}


def reason_fields(reason: str) -> dict[str, Any]:
    """Return the stored fields of a reason, with its template if it has one, so that it can be translated."""
    return {"reason": str(reason), "reason_parts": message_parts(reason)}


def evidence_fields(evidence: tuple[Quotation, ...]) -> dict[str, Any]:
    """Return one field for each quotation, so that evidence found on two machines adds up."""
    fields: dict[str, Any] = set_fields(SOURCE, (quote.source_key for quote in evidence if quote.session))
    for place, quote in enumerate(evidence):
        where = {"session": quote.session, "message": quote.message, "at": quote.at and to_millis(quote.at)}
        name = short_id(digest(quote.source_key, str(place)))
        fields[_QUOTE + name] = {"text": quote.text, "role": quote.role, "place": place, **where}
    return fields


def candidate_from(entry: Entry, scope_id: str, scope: str) -> Candidate:
    fields = entry.fields
    quotes = [value for name, value in fields.items() if name.startswith(_QUOTE) and value]
    quotes.sort(key=lambda quote: (quote.get("at") or 0, quote.get("place", 0)))
    lists: dict[str, Any] = {name: tuple(fields.get(name) or ()) for name in LISTS}
    return Candidate(
        text=fields.get("text") or "",
        scope_id=scope_id,
        source=fields.get("source") or "summarizer",
        effect=fields.get("effect") or "add",
        kind=fields.get("kind") or "fact",
        importance=fields.get("importance") or 3,
        reason=stored_message(fields.get("reason") or "", fields.get("reason_parts")),
        evidence=tuple(map(_quotation, quotes)),
        targets=tuple(target for target in members(fields, ABOUT) if target != fields.get("became")),
        **lists,
        origin=fields.get("origin") or "",
        sets=fields.get("sets") or {},
        usable=fields.get(USABLE) is True,
        use_ends_at=from_millis(fields["expires"]) if fields.get("expires") else None,
        id=entry.id,
        scope=scope,
        status=entry.status,
        created_at=entry.created_at,
        updated_at=entry.updated_at,
    )


def unreviewed_note(record: Record, scope: Scope) -> Memory:
    """Return a usable candidate as the note that is sent. It is never a pin, a guard or a rule."""
    candidate = candidate_from(entry_from(record), scope.id, scope.name)
    lists: dict[str, Any] = {name: getattr(candidate, name) for name in LISTS}
    return Memory(
        id=record.id,
        text=candidate.text,
        title="",
        scope=scope.name,
        scope_id=scope.id,
        kind=candidate.kind,
        topic="",
        tags=(),
        metadata={},
        importance=candidate.importance,
        pinned=False,
        expires_at=candidate.use_ends_at,
        origin=candidate.origin,
        forgotten=candidate.status != "waiting" or scope.id == GLOBAL,
        unhelpful=False,
        stale=False,
        created_at=candidate.said_at or candidate.created_at,
        created_by="system",
        updated_at=candidate.updated_at,
        version=record.revisions[-1].id,
        triggers_by="model" if any(lists.values()) else "",
        written_by="system",
        unreviewed=True,
        became=record.fields.get("became") or "",
        **lists,
    )


def _quotation(stored: Mapping[str, Any]) -> Quotation:
    at = from_millis(stored["at"]) if stored.get("at") else None
    return Quotation(
        stored.get("text", ""),
        stored.get("role", ""),
        stored.get("session", ""),
        stored.get("message", ""),
        at,
    )
