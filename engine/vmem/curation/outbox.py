"""Saves that wait on disk while the database server is away."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from vmem.config.layers import Config
from vmem.curation.indexer import Indexer
from vmem.errors import StoreError
from vmem.files import write_private
from vmem.journal.journal import Change, Journal
from vmem.model.action import counted
from vmem.model.clock import now, tick, to_millis
from vmem.model.health import Check
from vmem.model.ids import new_id
from vmem.model.memory import MEMORY, Memory, memory_from
from vmem.model.revision import Caller, Fields, Record, Revision
from vmem.ports.storage import VectorBackend
from vmem.scopes.directory import Scopes
from vmem.scopes.names import checked_name


@dataclass(frozen=True, slots=True)
class _Parcel:
    caller: Caller
    folder: str
    scope: str | None
    memories: dict[str, dict[str, Any]]
    """Checked and redacted fields, by the id that each was promised."""


class Outbox:
    def __init__(
        self,
        config: Config,
        backend: VectorBackend,
        journal: Journal,
        scopes_at: Callable[[str], Scopes],
        indexer: Indexer,
    ) -> None:
        self._folder = config.paths.data / "outbox"
        self._project = config.folder
        self._configured_scope = config.settings.scope
        self._backend = backend
        self._journal = journal
        self._scopes_at = scopes_at
        self._indexer = indexer

    def put(self, memories: Mapping[str, Fields], scope: str | None) -> list[Memory]:
        """Returns them as they will be, in a scope that is not known yet."""
        caller, moment = self._journal.caller, to_millis(now())
        name = self._configured_scope if scope is None else checked_name(scope)
        stamped = {id_: {"origin": caller.origin, "created": moment, **own} for id_, own in memories.items()}
        parcel = _Parcel(caller, self._project, name, stamped)
        try:
            write_private(
                self._folder / f"{moment}-{new_id()}.json", msgspec.json.encode(parcel), durable=True
            )
        except OSError as error:
            raise StoreError(
                f"The database is away, and {self._folder} cannot be written: {error.strerror}."
            ) from error
        roots = (
            Revision(id_, id_, MEMORY, (), tick(0, now()), "", self._journal.author, caller.actor, "", fields)
            for id_, fields in stamped.items()
        )
        return [memory_from(Record(r.id, MEMORY, r.fields, (r.id,), (r,)), "", name or "") for r in roots]

    def deliver(self) -> None:
        """Each arrives once: one whose id the store has already is passed over."""
        for path in sorted(self._folder.glob("*.json")):
            try:
                parcel = msgspec.json.decode(path.read_bytes(), type=_Parcel)
            except FileNotFoundError:  # Another process has delivered it.
                continue
            except (OSError, msgspec.DecodeError) as error:
                raise StoreError(
                    f"The waiting save {path} cannot be read ({error}). Move it aside."
                ) from error
            scope_id = self._scopes_at(parcel.folder).find_or_create(parcel.scope).id
            journal = self._journal.acting_as(parcel.caller)
            with self._backend.transaction():
                arrived = self._backend.revisions.of_records(parcel.memories)
                changes = [
                    Change(id_, MEMORY, {**fields, "scope": scope_id})
                    for id_, fields in parcel.memories.items()
                    if id_ not in arrived
                ]
                journal.write(journal.new_action("saved", MEMORY, len(changes)), changes)
            path.unlink(missing_ok=True)
            self._indexer.run(parcel.memories)

    def count(self) -> int:
        return sum(1 for _ in self._folder.glob("*.json"))

    def checks(self) -> Iterator[Check]:
        if waiting := self.count():
            detail = f"Waiting on disk for the database: {counted(waiting, 'save')}."
            yield Check("Outbox", "yellow", detail, "They are delivered when it is back.")
