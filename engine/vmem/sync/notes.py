"""Turning notes, which have no history, into revisions that merge like any others."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from vmem.curation.catalog import Catalog
from vmem.errors import InvalidInputError
from vmem.journal.journal import Change, Journal
from vmem.model.authorship import approval_fields
from vmem.model.bundle import Note, Notes
from vmem.model.clock import now, tick, to_millis
from vmem.model.edit_conflict import value_of
from vmem.model.ids import new_id
from vmem.model.memory import DEFAULTS, MEMORY, TAG, TRIGGERS, Draft
from vmem.model.plan import Incoming
from vmem.model.revision import SOURCE, Fields, Record, Revision, fold, members, set_fields, with_ancestors
from vmem.model.scope import GLOBAL, IDENTITY_KEY, SCOPE, Scope, follow_merges
from vmem.ports.storage import VectorBackend
from vmem.scopes.directory import Scopes
from vmem.text.display import one_line
from vmem.text.secrets import redact
from vmem.validation.fields import check_guard, checked_tags, stored_fields

_BATCH = 1000


class NoteReader:
    """For one file. It writes nothing."""

    def __init__(
        self,
        backend: VectorBackend,
        journal: Journal,
        catalog: Catalog,
        scopes: Scopes,
        scope: str | None,
        mapping: Mapping[str, str],
    ) -> None:
        """`mapping` gives projects their scopes. `scope` takes the rest, except what is global."""
        self._backend = backend
        self._journal = journal
        self._catalog = catalog
        self._scopes = scopes
        self._scope = scope
        self._mapping = mapping
        self._mint = journal.revision_factory()
        self._known_scopes = backend.scopes.all()
        self._targets: dict[str, Scope] = {}

    def read(self, source: str, notes: Notes) -> Incoming:
        revisions: list[Revision] = []
        skipped = list(notes.skipped)
        for start in range(0, len(notes.notes), _BATCH):
            batch = notes.notes[start : start + _BATCH]
            for note, record in zip(batch, self._records(batch), strict=True):
                try:
                    revisions += self._revisions(note, record, notes.tool)
                except InvalidInputError as error:
                    skipped.append(f"“{one_line(redact(note.text[:2000]), 40)}”: {error}")
        if unknown := self._mapping.keys() - {note.project or "" for note in notes.notes}:
            raise InvalidInputError(
                f'{source} has no project named "{min(unknown)}". `vmem diff` lists them.'
            )
        used = {revision.fields.get("scope") for revision in revisions} - self._known_scopes.keys()
        new_scopes = {scope.id: scope for scope in self._targets.values() if scope.id in used}
        founding = [
            self._mint(Change(s.id, SCOPE, {"name": s.name, **set_fields(IDENTITY_KEY, s.keys)}), ())
            for s in new_scopes.values()
        ]
        return Incoming(
            source,
            notes.tool,
            [*founding, *revisions],
            tuple(skipped),
            projects={project: scope.name for project, scope in self._targets.items()},
            has_history=False,
            new_projects=dict.fromkeys(new_scopes.keys() & {self._scopes.find().id}),
        )

    def _records(self, notes: Sequence[Note]) -> list[Record | None]:
        """What each note became, if it has been here before."""
        linked = self._backend.entries.linked([f"{SOURCE}:{note.source}" for note in notes])
        ids = [note.memory_id or linked.get(f"{SOURCE}:{note.source}", [""])[0] for note in notes]
        records = self._journal.records(ids)
        return [records.get(record_id) for record_id in ids]

    def _revisions(self, note: Note, record: Record | None, tool: str) -> Iterator[Revision]:
        fields = self._fields(note)
        mark = f"{SOURCE}:{f'vmem:{note.version}' if note.version else note.source}"
        if record is None:
            given = {name: value for name, value in fields.items() if value != DEFAULTS.get(name)}
            created = min(note.created_at or now(), now())
            given |= {
                **note.approvals,
                "scope": fields["scope"],
                "origin": tool,
                "created": max(to_millis(created), 0),
                mark: True,
            }
            revision = self._mint(Change(note.memory_id or new_id(), MEMORY, given), ())
            # Dated back, so that it cannot beat the memory's real history if that arrives later.
            yield replace(revision, clock=tick(0, created)) if note.memory_id else revision
        elif record.type == MEMORY and not record.purged and note.version:
            yield from self._edits(record, fields, mark, note.version)
        elif record.type == MEMORY and not record.purged and not record.fields.get("forgotten"):
            yield from self._edits(record, {name: fields[name] for name in ("text", "title")}, mark, "")

    def _edits(self, record: Record, wanted: Fields, mark: str, version: str) -> Iterator[Revision]:
        """A child of the revision that the note was made from, so that a change since then conflicts."""
        memory = self._backend.memories.get([record.id])[record.id]
        duplicates = self._journal.records(self._catalog.duplicate_ids(memory))
        bases = [
            r
            for duplicate in duplicates.values()
            for r in duplicate.revisions
            if mark in r.fields or r.id == version
        ]
        base = max(bases, key=lambda revision: revision.clock, default=None)
        # An export shows concurrent revisions and twins as one, which no single ancestry does.
        views = [fold(list(duplicate.revisions)) for duplicate in duplicates.values()]
        if base:
            views.append(fold(with_ancestors(duplicates[base.record_id].revisions, [base.id])))
            views += [fold([r for r in t.revisions if r.clock <= base.clock]) for t in duplicates.values()]
        seen = [view.fields for view in views if view]
        changes = {k: v for k, v in wanted.items() if all(self._differs(k, v, fields) for fields in seen)}
        if version and base:
            then = seen[len(duplicates)]
            changes |= {f"{TAG}:{tag}": False for tag in members(then, TAG) if f"{TAG}:{tag}" not in wanted}
        if changes.keys() & set(TRIGGERS):
            changes["triggers_by"] = ""
        if version and changes.keys() & {"text", "title"} and self._journal.author in memory.approved_by:
            changes |= approval_fields(self._journal.author, wanted["title"], wanted["text"])
        for duplicate in duplicates.values() if changes else ():
            parents = (
                () if base is None else (base.id,) if base.record_id == duplicate.id else duplicate.heads
            )
            yield self._mint(Change(duplicate.id, MEMORY, changes | {mark: True}), parents)

    def _differs(self, name: str, value: Any, fields: Fields) -> bool:
        stored = value_of(fields.get(name), name)
        return bool(value != (follow_merges(stored, self._known_scopes) if name == "scope" else stored))

    def _fields(self, note: Note) -> dict[str, Any]:
        files = [path for path in note.files if not re.match(r"[/\\]|[A-Za-z]:", path)]
        labels = (note.title or "", note.kind or "fact", note.topic or "", (), note.metadata)
        draft = replace(
            Draft(note.text, *labels, note.importance or 3, files=files, cues=note.cues),
            commands=note.commands,
            errors=note.errors,
            guard=note.guard,
            source=note.file,
        )
        check_guard(note.guard, note.commands)
        return {
            "triggers_by": note.triggers_by,
            **stored_fields(draft, self._scopes.project_root),
            **set_fields(TAG, checked_tags(note.tags)),
            "pinned": note.pinned,
            "expires": note.expires_at and to_millis(note.expires_at),
            "scope": self._target(note).id,
        }

    def _target(self, note: Note) -> Scope:
        project = note.project or ""
        if project not in self._targets:
            self._targets[project] = self._scope_for(project, note.scope_id)
        return self._targets[project]

    def _scope_for(self, project: str, scope_id: str | None) -> Scope:
        if chosen := self._mapping.get(project) or (project != GLOBAL and self._scope):
            return self._scopes.find(chosen)
        if known := self._known_scopes.get(follow_merges(scope_id or "", self._known_scopes)):
            return known
        root = str(self._scopes.project_root())
        # Some tools name a project by its path, and Claude Code by that path with dashes.
        scope = self._scopes.find(
            None if project in ("", root, re.sub("[^A-Za-z0-9]", "-", root)) else project
        )
        founded_elsewhere = scope_id and scope.keys and scope.id not in self._known_scopes
        if scope_id and founded_elsewhere and not self._backend.revisions.of_records([scope_id]):
            return replace(scope, id=scope_id)
        return scope
