"""Shows the two sides of each kind of conflict, and works out the changes that resolve it."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from msgspec import Struct
from msgspec.structs import replace

from vmem.curation.detection import PAIR_KINDS, pair_conflict
from vmem.curation.editor import Editor
from vmem.errors import NotFoundError
from vmem.journal.journal import Change, Journal
from vmem.journal.passages import sentence_key
from vmem.model.clock import from_millis
from vmem.model.conflict import (
    DECISION,
    FORGOTTEN,
    Choice,
    ConflictQuery,
    EditConflict,
    Side,
    StoredConflict,
    open_edit_conflicts,
    value_of,
)
from vmem.model.document import DOCUMENT, OVERRULES
from vmem.model.ids import new_id, short_id
from vmem.model.memory import MEMORY, Memory, memory_from
from vmem.model.record import ABOUT
from vmem.model.revision import SOURCE, Record, Revision, set_fields
from vmem.model.scope import GLOBAL, Scope, follow_merges
from vmem.ports.storage import VectorBackend
from vmem.text.comparison import compare
from vmem.text.sentences import on_one_line, sentence_spans


class Resolver(Protocol):
    def sides(self, conflict: StoredConflict) -> tuple[Side, Side]: ...

    def resolve(self, conflict: StoredConflict, keep: Choice | None, text: str | None) -> list[Change]:
        """Return the changes that keep one side or both, or put `text` in their place, and close it."""


class PairResolver(Struct, frozen=True):
    """Two close memories that disagree, or say the same."""

    backend: VectorBackend
    editor: Editor

    def sides(self, conflict: StoredConflict) -> tuple[Side, Side]:
        left, right = map(side_of, self._memories(conflict))
        return left, right

    def resolve(self, conflict: StoredConflict, keep: Choice | None, text: str | None) -> list[Change]:
        memories = self._memories(conflict)
        if keep == "both":
            changes = [change for m in memories for change in self.editor.changes(m, {"forgotten": False})]
            return [*changes, decision(conflict, sorted(memory.id for memory in memories))]
        kept, changes = self.editor.merging(memories[::-1] if keep == "right" else memories, text)
        return [*changes, decision(conflict, [kept.id])]

    def _memories(self, conflict: StoredConflict) -> list[Memory]:
        ids = [party.memory_id for party in conflict.parties]
        found = self.backend.memories.get(ids)
        return [found[memory_id] for memory_id in ids]


def side_of(memory: Memory) -> Side:
    note = "forgotten" if memory.forgotten else "saved by an agent" if memory.created_by == "agent" else ""
    return Side(memory.content, memory.dated_at, memory.origin, memory.scope, memory.id, note)


def decision(conflict: StoredConflict, kept: Sequence[str]) -> Change:
    """Return the record that keeps a conflict closed, here and on every machine that it reaches."""
    about = set_fields(ABOUT, (party.memory_id for party in conflict.parties))
    fields = {"status": "decided", "forgotten": False, "kept": list(kept), **about}
    return Change(conflict.details.get("decision", conflict.id), DECISION, fields, (conflict.id,))


class DocumentResolver(Struct, frozen=True):
    """A document's sentence against a memory or another document. vmem never changes the file itself."""

    backend: VectorBackend
    editor: Editor

    def sides(self, conflict: StoredConflict) -> tuple[Side, Side]:
        left, right = (_side(holder, key) for holder, key in self._parties(conflict))
        return left, right

    def resolve(self, conflict: StoredConflict, keep: Choice | None, text: str | None) -> list[Change]:
        """A memory that loses is forgotten. A sentence that loses is left out of what agents are given."""
        parties = self._parties(conflict)
        losers = {"both": [], "left": parties[1:], "right": parties[:1], None: parties}[keep]
        changes = []
        for memory in (holder for holder, _ in losers if not holder.citation):
            changes += self.editor.changes(memory, {"forgotten": True} if text is None else {"text": text})
        if text is not None and all(holder.citation for holder, _ in parties):
            fields = {"text": text, "scope": parties[0][0].scope_id, "origin": "kb"}
            changes.append(Change(new_id(), MEMORY, fields))
        about = set_fields(ABOUT, (h.citation.document_id if h.citation else h.id for h, _ in parties))
        overrules = [[holder.citation.document_id, key] for holder, key in losers if holder.citation]
        resolution = {"status": "decided", "forgotten": False, OVERRULES: overrules, **about}
        return [*changes, Change(conflict.id, DECISION, resolution, (conflict.id,))]

    def _parties(self, conflict: StoredConflict) -> list[tuple[Memory, str]]:
        found = self.backend.memories.get([party.memory_id for party in conflict.parties])
        return [
            (found[p.memory_id], key)
            for p, key in zip(conflict.parties, conflict.details["keys"], strict=True)
        ]


def _side(holder: Memory, key: str) -> Side:
    if not holder.citation:
        return side_of(holder)
    sentences = (holder.text[start:end] for start, end in sentence_spans(holder.text))
    text = next((on_one_line(each) for each in sentences if sentence_key(each) == key), holder.text)
    note = "not published yet" if holder.citation.staged else ""
    return Side(text, holder.updated_at, str(holder.citation), holder.scope, note=note)


class EditResolver(Struct, frozen=True):
    """One memory, changed in two places at once. Left is what is in force, and right is what lost."""

    backend: VectorBackend
    journal: Journal
    editor: Editor
    pairs: Resolver
    """Resolves a pair of memories again, when two machines decided it differently."""

    def sides(self, conflict: StoredConflict) -> tuple[Side, Side]:
        if "decision" in conflict.details:
            return self.pairs.sides(conflict)
        return edit_conflict_sides(*self._edit_conflict(conflict), self.backend.scopes.all())

    def resolve(self, conflict: StoredConflict, keep: Choice | None, text: str | None) -> list[Change]:
        record, edit_conflict = self._edit_conflict(conflict)
        if "decision" in conflict.details:
            *changes, decided = self.pairs.resolve(conflict, keep, text)
            return [*changes, replace(decided, resolves=edit_conflict.ids)]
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
        memory = self.backend.memories.get([record.id])[record.id]
        duplicates = [
            change for change in self.editor.changes(memory, fields) if change.record_id != record.id
        ]
        return [Change(record.id, MEMORY, fields, edit_conflict.ids), *duplicates, *extra]

    def _edit_conflict(self, conflict: StoredConflict) -> tuple[Record, EditConflict]:
        for record in self.journal.records([conflict.details["of"]]).values():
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


_DONE = ("conflicts", "retired")
_CLOSE_ENOUGH = 1.0


def retire_old_conflicts(backend: VectorBackend, journal: Journal, resolvers: Mapping[str, Resolver]) -> None:
    """Close the conflicts that an earlier version's rules raised and today's would not.

    Both sides of each are kept. It happens once, in one action that can be undone.
    """
    if backend.local.get(*_DONE):
        return

    def stands(conflict: StoredConflict) -> bool:
        found = backend.memories.get([party.memory_id for party in conflict.parties])
        a, b = (found[party.memory_id] for party in conflict.parties)
        if conflict.kind == DOCUMENT:
            left, right = resolvers[DOCUMENT].sides(conflict)
            verdict = compare(left.text, right.text, None)
        else:
            verdict = compare(a.text, b.text, _CLOSE_ENOUGH, (a.title, b.title))
        return verdict is not None and (verdict.kind == "same") == (conflict.kind == "same")

    with backend.transaction():
        raised = backend.conflicts.open(ConflictQuery(kinds=(*PAIR_KINDS, DOCUMENT)))
        old = [conflict for conflict in raised if "by" not in conflict.details and not stands(conflict)]
        decisions = [
            replace(change, fields={**change.fields, "retired": True})
            for conflict in old
            for change in resolvers[conflict.kind].resolve(conflict, "both", None)
            if change.record_type == DECISION
        ]
        journal.write(journal.new_action("retired", "conflict", len(old)), decisions)
        backend.local.put(*_DONE, True, about=())
