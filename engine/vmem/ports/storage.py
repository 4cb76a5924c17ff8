"""The VectorBackend port. A backend stores and searches; it holds no rule about what a change means."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from datetime import date, datetime
from typing import TYPE_CHECKING, Any, Literal, Protocol

from msgspec import Struct

from vmem.model.revision import Fields, Revision
from vmem.text.cleaning import dedupe_key

if TYPE_CHECKING:
    from vmem.model.bundle import PackedVectors
    from vmem.model.conflict import ConflictQuery, StoredConflict
    from vmem.model.health import Check
    from vmem.model.memory import Memory
    from vmem.model.query import Corpus, KeywordMatch, Order, Selection
    from vmem.model.record import Entry, EntryQuery
    from vmem.model.revision import Action
    from vmem.model.scope import Scope
    from vmem.ports.providers import Vectors
    from vmem.ports.team import Team

Facet = Literal["kind", "origin", "day", "source"]
Transaction = Callable[[], AbstractContextManager[None]]
SHARED = "shared:"
"""Starts the name of an area of local state that is about the store, and is the same for all who use it."""
LOCK_WAIT = ContextVar("lock_wait", default=30.0)
"""The seconds for which a transaction waits for the write lock, unless it is given its own."""


@contextmanager
def waiting_at_most(seconds: float) -> Iterator[None]:
    """Limit the wait of each transaction that this thread begins inside the block."""
    token = LOCK_WAIT.set(seconds)
    try:
        yield
    finally:
        LOCK_WAIT.reset(token)


class MemoryEntry(Struct, frozen=True):
    """A memory as it is indexed."""

    memory: Memory
    home_scope_id: str
    """The scope that its record names, before merges are followed."""
    dedupe_key: str
    shown: bool
    """False for a duplicate that shows under another id, and for a staged passage."""
    terms: Mapping[str, int]
    """Empty unless it can be searched."""


class RevisionLog(Protocol):
    def append(self, revisions: Sequence[Revision], imported_by: str | None = None) -> None:
        """`imported_by` is the action that brought them here from another store."""

    def imported_by(self, action_id: str) -> dict[str, set[str]]:
        """The ids of the revisions that an import brought, by record."""

    def withdraw(self, revision_ids: Collection[str]) -> None:
        """Drop them, as if they had never arrived."""

    def owners(self, revision_ids: Collection[str]) -> dict[str, str]:
        """The record of each of these that the store has."""

    def mark(self) -> str:
        """Changes whenever a revision is appended or withdrawn."""

    def of_records(self, record_ids: Collection[str]) -> dict[str, list[Revision]]:
        """Each record's revisions, in the order in which this store received them."""

    def of_action(self, action_id: str) -> list[Revision]: ...

    def record_ids(self, record_type: str | None = None) -> list[str]:
        """Of one type or all, oldest first."""

    def erase(self, revision_ids: Collection[str]) -> None:
        """Empty their fields."""

    def rewrite(self, fields: Mapping[str, Fields]) -> None:
        """Replace the fields of these revisions."""


class ActionLog(Protocol):
    def add(self, action: Action) -> None:
        """Adding an id again adds to its count."""

    def get(self, action_ids: Collection[str]) -> dict[str, Action]: ...

    def matching(self, prefix: str) -> list[Action]: ...

    def recent(self, limit: int) -> list[Action]: ...

    def last_undoable(self, actor: str, author: str) -> Action | None: ...

    def close(self, action_id: str) -> None:
        """Take it off the undo stack."""


class ScopeTable(Protocol):
    def all(self) -> dict[str, Scope]: ...

    def put(self, scope: Scope) -> None: ...

    def remove(self, scope_id: str) -> None: ...


class MemoryTable(Protocol):
    """Memories and documents' passages. Whatever takes a selection or a corpus keeps the two apart."""

    def put(self, entries: Sequence[MemoryEntry]) -> None:
        """Index these, dropping the vectors of any whose content changed."""

    def remove(self, memory_ids: Collection[str]) -> None:
        """Drop them, with their terms and vectors."""

    def drop_damaged(self, transaction: Transaction) -> None:
        """Drop unreadable texts and stray terms, before a rebuild. Only the writing holds the lock."""

    def recount(self, transaction: Transaction) -> None:
        """Correct the keyword index's totals. Only the writing holds the lock."""

    def get(self, memory_ids: Collection[str]) -> dict[str, Memory]: ...

    def places(self, memory_ids: Collection[str]) -> dict[str, int]:
        """Return numbers that are consecutive for memories that were stored one after another."""

    def ids_starting(self, prefix: str, limit: int, corpus: Corpus = "memories") -> list[str]: ...

    def ids_with_text(self, scope_id: str, dedupe_keys: Collection[str]) -> dict[str, list[str]]:
        """For each key, the ids of the scope's memories that have it, lowest first, forgotten or not."""

    def ids_at_home_in(self, scope_ids: Collection[str]) -> list[str]:
        """The records that name these scopes: memories, and the documents of passages."""

    def passage_ids(self, document_ids: Collection[str]) -> list[str]:
        """Live, forgotten or staged."""

    def anchored_at(self, anchors: Collection[str], selection: Selection) -> list[Memory]:
        """Those that have one of these among their `anchors`."""

    def anchors_starting(self, prefix: str) -> list[str]:
        """List the anchors that start like this, in any scope."""

    def last_change(self) -> int:
        """Return a number that changes when any memory or passage does, and not with local state."""

    def page(self, selection: Selection, order: Order, offset: int, limit: int | None) -> list[Memory]: ...

    def ids(self, selection: Selection, order: Order) -> list[str]: ...

    def count(self, selection: Selection) -> int: ...

    def count_by(self, facet: Facet, selection: Selection) -> dict[Any, int]: ...

    def count_by_topic(self, selection: Selection) -> dict[tuple[str, str], int]:
        """Counts by scope id and topic."""

    def unexamined(
        self, limit: int, among: Collection[str] | None = None, corpus: Corpus = "memories"
    ) -> list[Memory]:
        """Live memories whose content, scope or state is new since they met their neighbours."""

    def mark_examined(self, memories: Sequence[Memory]) -> None:
        """Unless their content has changed again."""


class EntryTable(Protocol):
    def put(self, entries: Sequence[Entry]) -> None: ...

    def remove(self, record_ids: Collection[str]) -> None: ...

    def get(self, record_ids: Collection[str]) -> dict[str, Entry]: ...

    def select(self, query: EntryQuery, offset: int = 0, limit: int | None = None) -> list[Entry]:
        """By rank, then newest first."""

    def count(self, query: EntryQuery) -> int: ...

    def ids_in_scopes(self, scope_ids: Collection[str]) -> list[str]: ...

    def set_links(self, links: Mapping[str, Sequence[str]]) -> None:
        """Replace the keys by which each of these records, of any type, can be looked up."""

    def linked(self, links: Collection[str]) -> dict[str, list[str]]:
        """The ids of the records that have each key, or that had it as a source before a purge."""


class ConflictTable(Protocol):
    def add(self, conflicts: Sequence[StoredConflict]) -> None:
        """Known ids are left as they are."""

    def remove(self, conflict_ids: Collection[str]) -> None: ...

    def involving(self, memory_ids: Collection[str]) -> list[StoredConflict]:
        """Open or not."""

    def open(self, query: ConflictQuery, offset: int = 0, limit: int | None = None) -> list[StoredConflict]:
        """Those whose parties stand and can be recalled together, unless an entry of that id decided it."""

    def count_open(self, query: ConflictQuery, most: int | None = None) -> int:
        """It stops counting at `most`."""

    def advise(self, conflict_id: str, advice: str) -> None: ...


class KeywordIndex(Protocol):
    def search(
        self, terms: Collection[str], selection: Selection, limit: int, also: Collection[str] = ()
    ) -> dict[str, KeywordMatch]:
        """The best matches by BM25, best first, followed by any of `also` that hold a term."""

    def population(self, scope_ids: Collection[str] | None, corpus: Corpus = "memories") -> int:
        """How many memories these scopes hold, without counting them one by one."""

    def completions(self, prefix: str, selection: Selection, limit: int) -> list[str]:
        """Indexed terms that start with `prefix`."""


class VectorIndex(Protocol):
    def put(self, model: str, vectors: Sequence[tuple[Memory, Vectors]]) -> None:
        """One row a passage. Vectors of content that has changed since are ignored."""

    def missing(self, model: str, limit: int, among: Collection[str] | None = None) -> list[Memory]:
        """Live ones, newest first. Staged passages count only if they are `among` those named."""

    def count_missing(self, model: str) -> int: ...

    def models(self) -> dict[str, int]:
        """How many vectors each fingerprint has."""

    def drop(self, model: str) -> None: ...

    def packed(self, model: str, memory_ids: Collection[str]) -> list[PackedVectors]:
        """The vectors that these have, for an export."""

    def search(self, model: str, query: Vectors, selection: Selection, limit: int) -> dict[str, float]:
        """The nearest memories, nearest first, each with the cosine of its best passage."""

    def cosines(self, model: str, query: Vectors, memory_ids: Collection[str]) -> dict[str, float]: ...

    def neighbours(
        self, model: str, memory_ids: Sequence[str], selection: Selection, limit: int, floor: float
    ) -> dict[str, dict[str, float]]:
        """For each of these that has vectors, the nearest others with a cosine of at least `floor`."""


class VectorBackend(Protocol):
    """Built with its options, and `data_folder` and `person` if it names them. Threads may share it."""

    @property
    def address(self) -> str:
        """Which store it is, with no password. Empty for the one in the data folder."""

    @property
    def team(self) -> Team | None: ...
    @property
    def revisions(self) -> RevisionLog: ...
    @property
    def actions(self) -> ActionLog: ...
    @property
    def scopes(self) -> ScopeTable: ...
    @property
    def memories(self) -> MemoryTable: ...
    @property
    def entries(self) -> EntryTable: ...
    @property
    def conflicts(self) -> ConflictTable: ...
    @property
    def keywords(self) -> KeywordIndex: ...
    @property
    def vectors(self) -> VectorIndex: ...
    @property
    def receipts(self) -> ReceiptTable: ...
    @property
    def uses(self) -> UseCounts: ...
    @property
    def local(self) -> LocalState: ...
    @property
    def purged(self) -> PurgeIndex: ...

    def transaction(self, wait: float | None = None) -> AbstractContextManager[None]:
        """All writes happen inside one. It excludes other writers, nests, and is durable on exit.

        After `wait` seconds without the lock it raises StoreBusyError.
        """

    def snapshot(self) -> AbstractContextManager[None]:
        """Reads inside it see one state of the store."""

    def sequence(self) -> int:
        """Rises with each committed change, from any process."""

    def scrub(self) -> list[str]:
        """Remove erased text from free space and logs. Return what it can never reach."""

    def revise_backups(self, revise: Callable[[VectorBackend], None]) -> list[str]:
        """Call `revise` on each backup, inside a transaction, and scrub it.

        Return the paths of those that were too damaged for that, and have been deleted.
        """

    def back_up(self) -> None:
        """Make today's backup, if the backend keeps any and there is none yet."""

    def size_in_bytes(self) -> int: ...

    def checks(self) -> list[Check]: ...

    def close(self) -> None: ...


if TYPE_CHECKING:
    from vmem.model.injection import Receipt
    from vmem.text.purged import PurgedTexts

FRAGMENTS = "fragments"
"""In `about`, it marks a row of cut-off text, which could hide a quotation. Any purge removes it."""


class ReceiptTable(Protocol):
    def add(self, receipt: Receipt) -> None:
        """Store it, with any purged text struck."""

    def page(self, scope_ids: Collection[str] | None, offset: int, limit: int) -> list[Receipt]:
        """Newest first."""

    def count(self, scope_ids: Collection[str] | None) -> int: ...

    def totals_by_day(self, scope_ids: Collection[str] | None) -> dict[date, tuple[int, int, int]]:
        """Calls, calls that injected something, and tokens."""

    def drop_before(self, moment: datetime) -> None: ...

    def drop_sessions(self, sessions: Collection[str]) -> None: ...

    def erase(
        self,
        memory_ids: Collection[str],
        scope_ids: Collection[str],
        texts: PurgedTexts,
        topics: Collection[str],
    ) -> None:
        """Drop these memories' lines and these scopes' receipts, and strike these texts from the rest.

        A line of topics is dropped if it names one of `topics`.
        """


class UseCounts(Protocol):
    def add(self, memory_ids: Collection[str], day: date) -> None: ...

    def move(self, memory_ids: Collection[str], to: str) -> None:
        """Add these memories' counts to another's, and drop their own."""

    def by_day(self, memory_id: str) -> dict[date, int]: ...

    def totals(self, since: date) -> dict[str, int]:
        """Return how often each memory was sent since that day, if it was."""


class LocalState(Protocol):
    """Small JSON values that belong to this person on this machine, and never sync."""

    def get(self, area: str, key: str) -> Any: ...

    def all(self, area: str, key_prefix: str = "") -> dict[str, Any]: ...

    def put(
        self,
        area: str,
        key: str,
        value: Any,
        expires: datetime | None = None,
        *,
        about: Collection[str] | None = None,
        explicit: bool = False,
    ) -> None:
        """Store a value, with any purged text struck unless it is an `explicit` save.

        `about` names the records, scopes and sessions (`session:ID`) that it quotes. Only a value that is
        said to quote nothing, with `about=()`, is safe from being struck, and from `erase`.
        """

    def erase(self, names: Collection[str], texts: PurgedTexts) -> list[str]:
        """Remove the rows that are about any of these names or quote these texts. Return their keys."""

    def remove(self, area: str, key: str) -> None: ...

    def drop_expired(self) -> None: ...


class PurgeIndex(Protocol):
    """The marks that recognise each purged record's text. They are keyed, and never leave the store."""

    @property
    def key(self) -> bytes:
        """A secret that is in no export, nor in any backup that vmem makes."""

    def keyed(self, mark: str) -> str: ...

    def add(self, marks: Mapping[str, Collection[str]], shared: Collection[str] = ()) -> None:
        """Add to each record's marks. A team sees those of the `shared` records."""

    def discard(self, marks: Collection[str], record_ids: Collection[str] | None = None) -> None:
        """Take marks from these records, or from all."""

    def marks_of(self, record_ids: Collection[str]) -> dict[str, frozenset[str]]: ...

    def records_with(self, marks: Collection[str]) -> dict[str, list[str]]: ...

    def texts(self) -> PurgedTexts:
        """Return the texts that were purged, and have not been saved again on purpose."""


def memories_in(backend: VectorBackend, ids: Sequence[str]) -> Iterator[Memory]:
    """Yield those that exist, in order. They are read a batch at a time, since there may be very many."""
    for start in range(0, len(ids), 1000):
        found = backend.memories.get(batch := ids[start : start + 1000])
        yield from (found[id_] for id_ in batch if id_ in found)


def twin_ids(backend: VectorBackend, memory: Memory) -> list[str]:
    """Return the ids that a memory shows under, or may have: a duplicate with a lower id takes its place.

    Local state that is keyed by a memory's id must be looked for under each.
    """
    key = dedupe_key(memory.text)
    return list({memory.id, *backend.memories.ids_with_text(memory.scope_id, [key]).get(key, ())})
