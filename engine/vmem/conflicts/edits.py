"""One memory, changed in two places at once. Left is what is in force, and right is what lost."""

import json
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from vmem.conflicts.pairs import Resolver, decision
from vmem.curation.detection.pairs import pair_conflict
from vmem.curation.editor import Editor
from vmem.errors import NotFoundError
from vmem.journal.journal import Change, Journal
from vmem.model.clock import from_millis
from vmem.model.conflict import (
    FORGOTTEN,
    Choice,
    EditConflict,
    Side,
    StoredConflict,
    open_edit_conflicts,
    value_of,
)
from vmem.model.ids import new_id, short_id
from vmem.model.memory import MEMORY, memory_from
from vmem.model.revision import SOURCE, Record, Revision
from vmem.model.scope import GLOBAL, Scope, follow_merges
from vmem.ports.storage import VectorBackend


class EditResolver:
    def __init__(self, backend: VectorBackend, journal: Journal, editor: Editor, pairs: Resolver) -> None:
        """`pairs` resolves a pair of memories again, when two machines decided it differently."""
        self._backend = backend
        self._journal = journal
        self._editor = editor
        self._pairs = pairs

    def sides(self, conflict: StoredConflict) -> tuple[Side, Side]:
        if "decision" in conflict.details:
            return self._pairs.sides(conflict)
        return edit_conflict_sides(*self._edit_conflict(conflict), self._backend.scopes.all())

    def resolve(self, conflict: StoredConflict, keep: Choice | None, text: str | None) -> list[Change]:
        record, edit_conflict = self._edit_conflict(conflict)
        if "decision" in conflict.details:
            *changes, decided = self._pairs.resolve(conflict, keep, text)
            return [
                *changes,
                Change(decided.record_id, decided.record_type, decided.fields, edit_conflict.ids),
            ]
        fields = edit_conflict.lost() if keep == "right" else _in_force(record, edit_conflict)
        extra = []
        if keep not in ("left", "right") and FORGOTTEN in fields:
            fields[FORGOTTEN] = False
        if text is not None:
            fields["text"] = text
        elif keep == "both" and fields.keys() & {"text", "scope"}:
            copied = {k: v for k, v in record.fields.items() if not k.startswith(f"{SOURCE}:")}
            copy = Change(new_id(), MEMORY, copied | edit_conflict.lost() | {FORGOTTEN: False})
            # The person has chosen to keep both, so the two are not raised again as a pair.
            both = [
                memory_from(replace(record, id=id_, fields=own), "", "")
                for id_, own in ((record.id, {**record.fields, **fields}), (copy.record_id, copy.fields))
            ]
            extra = [copy, decision(pair_conflict("same", "", *both), sorted(each.id for each in both))]
        memory = self._backend.memories.get([record.id])[record.id]
        duplicates = [
            change for change in self._editor.changes(memory, fields) if change.record_id != record.id
        ]
        return [Change(record.id, MEMORY, fields, edit_conflict.ids), *duplicates, *extra]

    def _edit_conflict(self, conflict: StoredConflict) -> tuple[Record, EditConflict]:
        for record in self._journal.records([conflict.details["of"]]).values():
            for edit_conflict in open_edit_conflicts(record):
                if edit_conflict.id == conflict.id:
                    return record, edit_conflict
        raise NotFoundError("The conflict {id} has been resolved meanwhile.", id=short_id(conflict.id))


def edit_conflict_sides(
    record: Record, edit_conflict: EditConflict, scopes: Mapping[str, Scope]
) -> tuple[Side, Side]:
    def scope_name(scope_id: str | None) -> str:
        holder = follow_merges(scope_id or GLOBAL, scopes)
        return scopes[holder].name if holder in scopes else short_id(holder)

    def side(values: Mapping[str, Any], revision: Revision) -> Side:
        state = {**record.fields, **values}
        shown = {k: scope_name(v) if k == "scope" else v for k, v in values.items() if k != "text"}
        notes = [_described(name, value) for name, value in shown.items()]
        text, scope = state.get("text") or "", scope_name(state.get("scope"))
        return Side(text, revision.at, revision.author, scope, record.id, ", ".join(notes))

    latest = next(
        r for r in reversed(record.revisions) if not r.fields.keys().isdisjoint(edit_conflict.fields)
    )
    in_force = edit_conflict.winner if latest is edit_conflict.loser else latest
    return side(_in_force(record, edit_conflict), in_force), side(edit_conflict.lost(), edit_conflict.loser)


def _in_force(record: Record, edit_conflict: EditConflict) -> dict[str, Any]:
    return {name: value_of(record.fields.get(name), name) for name in edit_conflict.fields}


def _described(name: str, value: Any) -> str:
    if name == FORGOTTEN:
        return "forgotten" if value else "kept"
    if name == "expires" and value:
        value = f"{from_millis(value):%Y-%m-%d}"
    return f"{name}: {value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False)}"
