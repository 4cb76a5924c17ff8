"""What was done on this machine: listing it, undoing it, and when the person last looked."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from vmem.curation.detection import Indexer
from vmem.errors import Message, StoreError, UndoError
from vmem.journal.journal import Change, Journal
from vmem.journal.withdrawal import imported_in, withdraw
from vmem.model.clock import from_millis, now, to_millis
from vmem.model.ids import short_id
from vmem.model.revision import Action, Actor, Fields, Record, Revision, Undone, fold
from vmem.ports.storage import VectorBackend
from vmem.sessions.pauses import Pauses
from vmem.validation import one_by_prefix


class Actions(Struct, frozen=True):
    """Lists what was done on this machine, and undoes it."""

    backend: VectorBackend
    journal: Journal
    indexer: Indexer
    pauses: Pauses

    def recent(self, limit: int = 20) -> list[Action]:
        return self.backend.actions.recent(limit)

    def last(self, by: Actor = "person") -> Action | None:
        """Return what `undo` would take next."""
        return self.backend.actions.last_undoable(by, self.journal.author)

    def undo(self, action_id: str | None = None, *, by: Actor = "person") -> Undone:
        """Restore what an action changed: the one named, else the last one by the person or their agent."""
        with self.backend.transaction():
            action = (
                one_by_prefix(action_id, self.backend.actions.matching, "action", "vmem history")
                if action_id
                else self.last(by)
            )
            if action is None:
                raise UndoError("There is nothing to undo.")
            brought = imported_in(self.backend, action.id)
            outcome = None if brought else self._reverse(action)
        if outcome is None:
            # It is closed last, so that an undo that was cut short can be run again.
            withdrawn, staying = withdraw(self.backend, brought, remember=True)
            self._close(action, undone=True)
            return Undone(action, tuple(withdrawn), tuple(staying))
        if isinstance(outcome, UndoError):
            raise outcome
        self.indexer.run(outcome.record_ids)
        return outcome

    def _reverse(self, action: Action) -> Undone | UndoError:
        """Reverse an action. A refusal is returned, since the action must stay closed all the same."""
        was_pause = self.pauses.undo(action.id)
        # Closed even when refused, or it would block every older action for good.
        self._close(action, undone=was_pause)
        if was_pause:
            return Undone(action, (), ())
        revisions = self.backend.revisions.of_action(action.id)
        changes, kept = self._reversal(revisions)
        if not changes:
            return UndoError(_refusal(action, revisions, kept))
        self.journal.write(self._undoing(action, min(action.count, len(changes))), changes, undoes=action.id)
        return Undone(action, tuple(change.record_id for change in changes), tuple(kept))

    def _close(self, action: Action, *, undone: bool) -> None:
        with self.backend.transaction():
            self.backend.actions.close(action.id)
            if undone:
                self.backend.actions.add(self._undoing(action, action.count))

    def _undoing(self, action: Action, count: int) -> Action:
        again = action.verb.removeprefix("undid: ")
        verb = f"undid: {again}" if again == action.verb else again
        return replace(self.journal.new_action(verb, action.noun, count), undoable=False)

    def _reversal(self, revisions: Sequence[Revision]) -> tuple[list[Change], list[str]]:
        """Return the changes that reverse these revisions, and the records that later changes keep."""
        own: dict[str, list[Revision]] = defaultdict(list)
        for revision in revisions:
            own[revision.record_id].append(revision)
        changes, kept = [], []
        for record_id, log in self.backend.revisions.of_records(own).items():
            current = fold(log)
            if current is None or current.purged:
                kept.append(record_id)
                continue
            before = fold(log[: log.index(own[record_id][0])])
            applied = {name: value for revision in own[record_id] for name, value in revision.fields.items()}
            fields, whole = _restored(before, applied, current)
            if fields:
                changes.append(Change(record_id, current.type, fields))
            if not whole:
                kept.append(record_id)
        return changes, kept


def _restored(before: Record | None, applied: Fields, current: Record) -> tuple[dict[str, Any], bool]:
    """Return the old values that may be put back, and whether that is all of them."""
    untouched = [name for name in applied if _same(current.fields.get(name), applied[name])]
    if before is None:
        # Undoing a creation forgets the record, unless someone has worked on it since.
        whole = all(
            _same(value, applied.get(name)) for name, value in current.fields.items() if name != "forgotten"
        )
        return {"forgotten": True} if whole and not current.fields.get("forgotten") else {}, whole
    return {name: before.fields.get(name) for name in untouched}, len(untouched) == len(applied)


def _same(left: Any, right: Any) -> bool:
    # A field that was never set, and one set back to empty, are alike.
    return bool(left == right or not (left or right))


def _refusal(action: Action, revisions: Sequence[Revision], kept: Sequence[str]) -> str:
    if any(revision.is_tombstone for revision in revisions):
        reason = Message("a purge is final")
    elif kept:
        reason = Message("{ids} changed again since", ids=", ".join(map(short_id, kept[:5])))
    else:
        reason = Message("it is no longer in effect")
    template = 'Cannot undo "{action}": {reason}. Undoing again goes to the action before it.'
    return Message(template, action=action.summary, reason=reason)


_LAST_VISIT = ("visits", "last")


class Visits(Struct, frozen=True):
    """When the person last looked, so that what is new since can be shown."""

    backend: VectorBackend

    def last(self) -> datetime | None:
        millis = self.backend.local.get(*_LAST_VISIT)
        return None if millis is None else from_millis(millis)

    def record(self) -> None:
        """Best effort: browsing must work on a locked or read-only store."""
        with suppress(StoreError), self.backend.transaction(wait=0.2):
            self.backend.local.put(*_LAST_VISIT, to_millis(now()), about=())
