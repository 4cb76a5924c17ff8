"""One memory, changed in two places at once. Left is what is in force, and right is what lost."""

import json
from collections.abc import Mapping
from typing import Any

from vmem.conflicts.settling import Settler
from vmem.curation.editor import Editor
from vmem.errors import NotFoundError
from vmem.journal.journal import Change, Journal
from vmem.model.clock import from_millis
from vmem.model.conflict import Choice, Dispute, Side
from vmem.model.contest import FORGOTTEN, Contest, open_contests, value_of
from vmem.model.ids import new_id, short_id
from vmem.model.memory import MEMORY
from vmem.model.revision import SOURCE, Record, Revision
from vmem.model.scope import GLOBAL, Scope, follow_merges
from vmem.ports.storage import VectorBackend


class EditSettler:
    def __init__(self, backend: VectorBackend, journal: Journal, editor: Editor, pairs: Settler) -> None:
        """`pairs` settles a pair of memories again, when two machines decided it differently."""
        self._backend = backend
        self._journal = journal
        self._editor = editor
        self._pairs = pairs

    def sides(self, dispute: Dispute) -> tuple[Side, Side]:
        if "decision" in dispute.details:
            return self._pairs.sides(dispute)
        return contest_sides(*self._contest(dispute), self._backend.scopes.all())

    def settle(self, dispute: Dispute, keep: Choice | None, text: str | None) -> list[Change]:
        record, contest = self._contest(dispute)
        if "decision" in dispute.details:
            *changes, decision = self._pairs.settle(dispute, keep, text)
            return [*changes, Change(decision.record_id, decision.record_type, decision.fields, contest.ids)]
        fields = contest.lost() if keep == "right" else _in_force(record, contest)
        extra = []
        if keep not in ("left", "right") and FORGOTTEN in fields:
            fields[FORGOTTEN] = False
        if text is not None:
            fields["text"] = text
        elif keep == "both" and fields.keys() & {"text", "scope"}:
            copied = {k: v for k, v in record.fields.items() if not k.startswith(f"{SOURCE}:")}
            extra = [Change(new_id(), MEMORY, copied | contest.lost() | {FORGOTTEN: False})]
        memory = self._backend.memories.get([record.id])[record.id]
        twins = [change for change in self._editor.changes(memory, fields) if change.record_id != record.id]
        return [Change(record.id, MEMORY, fields, contest.ids), *twins, *extra]

    def _contest(self, dispute: Dispute) -> tuple[Record, Contest]:
        for record in self._journal.records([dispute.details["of"]]).values():
            for contest in open_contests(record):
                if contest.id == dispute.id:
                    return record, contest
        raise NotFoundError(f"The conflict {short_id(dispute.id)} has been settled meanwhile.")


def contest_sides(record: Record, contest: Contest, scopes: Mapping[str, Scope]) -> tuple[Side, Side]:
    def scope_name(scope_id: str | None) -> str:
        holder = follow_merges(scope_id or GLOBAL, scopes)
        return scopes[holder].name if holder in scopes else short_id(holder)

    def side(values: Mapping[str, Any], revision: Revision) -> Side:
        state = {**record.fields, **values}
        shown = {k: scope_name(v) if k == "scope" else v for k, v in values.items() if k != "text"}
        notes = [_described(name, value) for name, value in shown.items()]
        text, scope = state.get("text") or "", scope_name(state.get("scope"))
        return Side(text, revision.at, revision.author, scope, record.id, ", ".join(notes))

    latest = next(r for r in reversed(record.revisions) if not r.fields.keys().isdisjoint(contest.fields))
    in_force = contest.winner if latest is contest.loser else latest
    return side(_in_force(record, contest), in_force), side(contest.lost(), contest.loser)


def _in_force(record: Record, contest: Contest) -> dict[str, Any]:
    return {name: value_of(record.fields.get(name), name) for name in contest.fields}


def _described(name: str, value: Any) -> str:
    if name == FORGOTTEN:
        return "forgotten" if value else "kept"
    if name == "expires" and value:
        value = f"{from_millis(value):%Y-%m-%d}"
    return f"{name}: {value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False)}"
