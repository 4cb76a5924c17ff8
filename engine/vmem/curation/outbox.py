"""Saves that wait on disk while the database is busy or its server is away."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from vmem.config.layers import Config
from vmem.curation.guards import confirm_guards
from vmem.errors import Message, NotAllowedError, StoreError
from vmem.files import write_private
from vmem.journal.journal import Change, Journal
from vmem.model.clock import now, tick, to_millis
from vmem.model.health import Check
from vmem.model.ids import digest, new_id, short_id
from vmem.model.memory import MEMORY, Memory, memory_from
from vmem.model.revision import Caller, Fields, Record, Revision
from vmem.model.scope import Scope, follow_merges
from vmem.ports.storage import VectorBackend, waiting_at_most
from vmem.scopes.directory import Scopes
from vmem.scopes.names import checked_name


class _Parcel(Struct, frozen=True):
    caller: Caller
    folder: str
    scope: str | None
    memories: dict[str, dict[str, Any]]
    """Checked and redacted fields, by the id that each was promised."""
    scope_id: str = ""
    """Known if the store could still be read."""
    scope_was_named: bool = False


class Outbox:
    def __init__(
        self,
        config: Config,
        backend: VectorBackend,
        journal: Journal,
        scopes_at: Callable[[str, Journal], Scopes],
        index: Callable[[Iterable[str]], None],
    ) -> None:
        self._folder = config.paths.data / "outbox"
        self._project = config.folder
        # A name from the project's own file is read again on delivery, which checks that it may be joined.
        self._configured_scope = None if config.scope_file else config.settings.scope
        self._backend = backend
        self._journal = journal
        self._scopes_at = scopes_at
        self._index = index
        person = journal.author if backend.team else ""
        self._ending = f".{short_id(digest(backend.address, person))}.json"

    def put(self, memories: Mapping[str, Fields], scope: str | None, found: Scope | None) -> list[Memory]:
        """Keep these for the store, and return them as they will be. `found` is their scope, if known."""
        caller, moment = self._journal.caller, to_millis(now())
        name = self._configured_scope if scope is None else checked_name(scope)
        found = found or Scope("", name or "")
        stamped = {id_: {"origin": caller.origin, "created": moment, **own} for id_, own in memories.items()}
        parcel = _Parcel(caller, self._project, name, stamped, found.id, scope is not None)
        path = self._folder / f"{moment}-{new_id()}{self._ending}"
        try:
            write_private(path, msgspec.json.encode(parcel), durable=True)
        except OSError as error:
            template = "The database cannot take the save, and {folder} cannot be written: {reason}."
            raise StoreError(template, folder=self._folder, reason=error.strerror) from error
        roots = (
            Revision(id_, id_, MEMORY, (), tick(0, now()), "", self._journal.author, caller.actor, "", fields)
            for id_, fields in stamped.items()
        )
        return [
            memory_from(Record(r.id, MEMORY, r.fields, (r.id,), (r,)), found.id, found.name) for r in roots
        ]

    def deliver(self, wait: float = 0.1) -> None:
        """Save what waits for this store. One whose id the store has already is passed over."""
        for path in self._waiting()[0]:
            try:
                parcel = msgspec.json.decode(path.read_bytes(), type=_Parcel)
            except FileNotFoundError:  # Another process has delivered it.
                continue
            except (OSError, msgspec.DecodeError) as error:
                template = "The waiting save {path} cannot be read ({reason}). Move it aside."
                raise StoreError(template, path=path, reason=str(error)) from error
            with waiting_at_most(wait):
                self._save(parcel)
                path.unlink(missing_ok=True)
                self._index(parcel.memories)

    def checks(self) -> Iterator[Check]:
        own, others = self._waiting()
        if own:
            detail = Message("Saves that wait on disk for the database: {count}.", count=len(own))
            yield Check("Outbox", "yellow", detail, "They are delivered when it can take them.")
        if others:
            detail = Message("Saves that wait on disk for another database: {count}.", count=len(others))
            yield Check(
                "Outbox", "yellow", detail, "Run `vmem maintain` with the settings that they were made with."
            )

    def _waiting(self) -> tuple[list[Path], list[Path]]:
        """Return the files for this store, oldest first, and those for others."""
        own: list[Path] = []
        others: list[Path] = []
        for path in sorted(self._folder.glob("*.json")):
            # An older vmem did not name the store, and kept saves only for a server.
            is_unnamed = len(path.suffixes) == 1 and self._backend.team is not None
            (own if is_unnamed or path.name.endswith(self._ending) else others).append(path)
        return own, others

    def _save(self, parcel: _Parcel) -> None:
        journal, scope_id = self._journal.acting_as(parcel.caller), self._scope_id(parcel)
        with self._backend.transaction():
            arrived = self._backend.revisions.of_records(parcel.memories)
            new = {id_: fields for id_, fields in parcel.memories.items() if id_ not in arrived}
            changes = [Change(id_, MEMORY, {**fields, "scope": scope_id}) for id_, fields in new.items()]
            journal.write(journal.new_action("saved", MEMORY, len(changes)), changes)
            confirm_guards(self._backend, self._backend.memories.get(new).values())

    def _scope_id(self, parcel: _Parcel) -> str:
        if parcel.scope_id in (scopes := self._backend.scopes.all()):
            return follow_merges(parcel.scope_id, scopes)
        asker = (
            self._journal.acting_as(parcel.caller) if parcel.scope_was_named else self._journal.as_system()
        )
        seen_from_there = self._scopes_at(parcel.folder, asker)
        try:
            return seen_from_there.find_or_create(parcel.scope).id
        except NotAllowedError:  # An agent named another project's scope, and was told that its save is kept.
            return seen_from_there.find_or_create().id
