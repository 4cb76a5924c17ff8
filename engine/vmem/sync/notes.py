"""Turns notes, which have no history, into revisions that merge like any others."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any

from msgspec.structs import replace

from vmem.curation.catalog import Catalog
from vmem.errors import ConfigError, InvalidInputError, Message
from vmem.journal.journal import Change, Journal
from vmem.model.authorship import approval_fields
from vmem.model.bundle import Note, Notes, RepositoryRules, RuleFile
from vmem.model.clock import from_millis, tick
from vmem.model.conflict import FORGOTTEN, value_of
from vmem.model.ids import new_id
from vmem.model.memory import MEMORY, TAG, TRIGGERS
from vmem.model.plan import FollowedCheckout, ImportedFiles, Incoming
from vmem.model.query import Filters, Selection
from vmem.model.revision import SOURCE, Fields, Record, Revision, fold, members, set_fields, with_ancestors
from vmem.model.scope import GLOBAL, IDENTITY_KEY, SCOPE, Scope, follow_merges
from vmem.ports.storage import VectorBackend
from vmem.scopes.directory import Scopes
from vmem.sync.following.follower import FOLLOWED, Follower, revisions_for
from vmem.sync.following.proposals import without_unmerged
from vmem.sync.importers import claude_code, markdown
from vmem.sync.importers.rule_files import content_of
from vmem.sync.note_fields import (
    Subjects,
    first_fields,
    forgotten_lines,
    note_fields,
    rewordings,
    why_skipped,
    without_lines,
)
from vmem.text.secrets import unclosed_notice

_BATCH = 1000
_WITHOUT_IDS = (markdown.TOOL, claude_code.TOOL)
"""Their notes are known by their words, so an edit there makes another note."""


class Projects:
    """Chooses the scope for each project that an import names."""

    def __init__(
        self,
        backend: VectorBackend,
        scopes_at: Callable[[str | None], Scopes],
        scope: str | None,
        mapping: Mapping[str, str],
    ) -> None:
        """Send projects to the scopes in `mapping`, and the rest to `scope` unless they are global."""
        self._backend = backend
        self._scopes_at = scopes_at
        self._scopes = scopes_at(None)
        self._scope = scope
        self._mapping = mapping
        self.known = backend.scopes.all()
        self.targets: dict[str, Scope] = {}
        self.folders: dict[str, str | None] = {self._scopes.find().id: None}
        """By scope id, the folder on this machine that each was found by. None is the current one."""

    def scope_of(self, note: Note) -> Scope:
        project = note.project or ""
        if project not in self.targets:
            self.targets[project] = self._scope_for(project, note)
        return self.targets[project]

    def check_mapping(self, source: str) -> None:
        if unknown := self._mapping.keys() - self.targets.keys():
            template = '{source} has no project named "{name}". `vmem diff PATH` lists them.'
            raise InvalidInputError(template, source=source, name=min(unknown))

    def warnings(self) -> Iterator[str]:
        """Yield a warning for each project that would get a scope of its own, which no folder uses."""
        for project, scope in self.targets.items():
            if not (self._scope or project in self._mapping or scope.id in {*self.known, *self.folders}):
                template = (
                    'No folder here is known as "{project}". To send its notes to a project, use --map.'
                )
                yield Message(template, project=project)

    def _scope_for(self, project: str, note: Note) -> Scope:
        if chosen := self._mapping.get(project) or (project != GLOBAL and self._scope):
            return self._scopes.find(chosen)
        if known := self.known.get(follow_merges(note.scope_id or "", self.known)):
            return known
        if project in ("", GLOBAL):
            return self._scopes.find(project or None)
        folder, scope = note.folder or project, self._scopes.find(project)
        found, is_named = self._scope_at(folder), scope.id in self.known or scope.id in self.folders
        if found and (found.id in self.known or not is_named):
            self.folders.setdefault(found.id, folder)
            return found
        if is_named:
            return scope
        if note.scope_id:
            is_free = scope.keys and not self._backend.revisions.of_records([note.scope_id])
            return replace(scope, id=note.scope_id) if is_free else scope
        return self._namesake(project, folder) or scope

    def _scope_at(self, folder: str) -> Scope | None:
        with suppress(ConfigError, OSError, ValueError):
            if Path(folder).is_absolute() and Path(folder).is_dir():
                return self._scopes_at(folder).find()
        return None

    def _namesake(self, project: str, folder: str) -> Scope | None:
        """Return the scope that a tool means by a name in another case, or by a path on another machine."""
        path = PureWindowsPath(folder)
        names = {project.casefold(), path.name.casefold() if path.root else ""}
        # Claude Code writes a path with dashes, so where its last name starts is a guess.
        dashed = _dashed(project) if re.match("-|[A-Za-z]--", folder) else ""
        scopes = [self._scopes.find(), *self.known.values(), *self.targets.values()]
        for scope in sorted(scopes, key=lambda scope: -len(scope.name)):
            ends_path = scope.name.isascii() and dashed.endswith(f"-{_dashed(scope.name)}")
            if scope.id != GLOBAL and (ends_path or scope.name.casefold() in names):
                return self.known.get(follow_merges(scope.id, self.known), scope)
        return None


def _dashed(name: str) -> str:
    return re.sub("[^a-z0-9]", "-", name.lower())


class NoteReader:
    """Reads the notes of one import. It writes nothing."""

    def __init__(
        self, backend: VectorBackend, journal: Journal, catalog: Catalog, projects: Projects
    ) -> None:
        self._backend = backend
        self._journal = journal
        self._catalog = catalog
        self._projects = projects
        self._new_revision = journal.revision_factory()
        self._revisions: list[Revision] = []
        self._skipped: list[str] = []

    def read(self, source: str, sources: Sequence[Notes]) -> Incoming:
        projects = self._projects
        for notes in sources:
            self._skipped += notes.skipped
            by_scope = defaultdict(list)
            for note in notes.notes:
                by_scope[projects.scope_of(note).id].append(note)
            for scope_id, own in by_scope.items():
                self._read_notes(own, scope_id, notes.tool)
        files = [self._read_rules(rules) for rules in _by_repository(sources)]
        projects.check_mapping(source)
        used = {revision.fields.get("scope") for revision in self._revisions} - projects.known.keys()
        new_scopes = {scope.id: scope for scope in projects.targets.values() if scope.id in used}
        founding = [
            self._new_revision(Change(s.id, SCOPE, {"name": s.name, **set_fields(IDENTITY_KEY, s.keys)}), ())
            for s in new_scopes.values()
        ]
        tools = dict.fromkeys(notes.tool for notes in sources)
        return Incoming(
            source,
            ", ".join(tools),
            [*founding, *self._revisions],
            tuple(self._skipped),
            projects={project: scope.name for project, scope in projects.targets.items()},
            has_history=False,
            new_projects={id_: folder for id_, folder in projects.folders.items() if id_ in new_scopes},
            files=files,
            warnings=() if "vmem" in tools else tuple(projects.warnings()),
        )

    def _read_rules(self, rules: RepositoryRules) -> ImportedFiles:
        scope = self._projects.scope_of(Note("", "", project=rules.project))
        checkout = FollowedCheckout(rules.root, scope.id, rules.cited and scope.id != GLOBAL)
        follower = Follower(self._backend, self._journal, checkout)
        root, named = Path(rules.root), {file.name for file in rules.files}
        deleted = [
            RuleFile(name, ())
            for name in sorted(follower.files() - named)
            if not ((root / name).exists() and content_of(root, name))
        ]
        # A deleted file's notes may have moved into those that were named. They are retired only with all.
        comparison = follower.compare([*rules.files, *deleted])
        files = [*rules.files, *(deleted if rules.complete else ())]
        changes = [change for change in comparison.changes if rules.complete or change.link.file in named]
        changes = without_unmerged(root, changes)
        revisions = [r for change in changes for r in revisions_for(change, self._new_revision)]
        self._revisions += revisions
        self._skipped += comparison.skipped
        record_ids = {*comparison.matched, *(revision.record_id for revision in revisions)}
        return ImportedFiles(checkout, tuple(file.name for file in files), tuple(sorted(record_ids)))

    def _read_notes(self, notes: Sequence[Note], scope_id: str, tool: str) -> None:
        batches = (notes[start : start + _BATCH] for start in range(0, len(notes), _BATCH))
        records = [record for batch in batches for record in self._records(batch, scope_id)]
        subjects = Subjects(self._backend, scope_id, (note for note in notes if not note.version))
        notes, forgotten = list(notes), set[int]()
        for file, texts in self._forgotten(records, scope_id, tool).items():
            places = [place for place, note in enumerate(notes) if note.file == file]
            gone = forgotten_lines(texts, (_first_text(r) for place in places if (r := records[place])))
            for place in places:
                notes[place] = replace(notes[place], text=without_lines(notes[place].text, gone))
            new = [place for place in places if records[place] is None]
            forgotten.update(new[found] for found in rewordings(texts, [notes[place].text for place in new]))
        for place, (note, record) in enumerate(zip(notes, records, strict=True)):
            try:
                if place in forgotten:
                    raise InvalidInputError(
                        "It repeats a note that you forgot. `vmem restore ID` brings that back."
                    )
                fields = note_fields(note)
                if not note.version:
                    fields = subjects.told_apart(fields, [record] if record else [])
                self._revisions += self._revisions_of(note, record, fields | {"scope": scope_id}, tool)
            except InvalidInputError as error:
                self._skipped.append(why_skipped(note, error))
            else:
                self._skipped += filter(None, [unclosed_notice(note.text, why_skipped(note, tool))])

    def _records(self, notes: Sequence[Note], scope_id: str) -> Iterator[Record | None]:
        """Yield what each note became, if it has been here before."""
        linked = self._backend.entries.linked([f"{SOURCE}:{note.source}" for note in notes])
        ids = [[n.memory_id] if n.memory_id else linked.get(f"{SOURCE}:{n.source}", []) for n in notes]
        records = self._journal.records([id_ for own in ids for id_ in own])

        def came_here(record: Record) -> bool:
            home = record.revisions[0].fields.get("scope") if record.revisions else None
            return record.purged or follow_merges(home or GLOBAL, self._projects.known) == scope_id

        for note, own in zip(notes, ids, strict=True):
            # Two projects can each have a file with the same note, and each must get it.
            found = (records[id_] for id_ in own if id_ in records)
            yield next((record for record in found if note.project or came_here(record)), None)

    def _forgotten(self, records: Sequence[Record | None], scope_id: str, tool: str) -> dict[str, list[str]]:
        """Return, by file, the texts that the person forgot and that are no longer there as they were."""
        selection = Selection((scope_id,), Filters(origin=tool), "forgotten")
        ids = set(self._backend.memories.ids(selection, "oldest")) if tool in _WITHOUT_IDS else set()
        texts = defaultdict(list)
        for record in self._journal.records(ids - {record.id for record in records if record}).values():
            if FOLLOWED not in record.fields:
                texts[record.fields.get("source") or ""].append(_first_text(record))
        return texts

    def _revisions_of(
        self, note: Note, record: Record | None, fields: Fields, tool: str
    ) -> Iterator[Revision]:
        mark = f"{SOURCE}:{f'vmem:{note.version}' if note.version else note.source}"
        if record is None:
            given = first_fields(note, fields, fields["scope"], tool) | {mark: True}
            revision = self._new_revision(Change(note.memory_id or new_id(), MEMORY, given), ())
            if note.memory_id:
                # Dated back, so that it cannot beat the memory's real history if that arrives later.
                revision = replace(revision, clock=tick(0, from_millis(given["created"])))
            yield revision
        elif record.type == MEMORY and not record.purged and note.version:
            yield from self._edits(record, fields, mark, note.version)
        elif record.type == MEMORY and not record.purged and not record.fields.get(FORGOTTEN):
            yield from self._edits(record, {name: fields[name] for name in ("text", "title")}, mark, "")

    def _edits(self, record: Record, wanted: Fields, mark: str, version: str) -> Iterator[Revision]:
        """Yield a child of the revision that the note was made from, so that a later change conflicts."""
        memory = self._backend.memories.get([record.id])[record.id]
        duplicates = self._journal.records(self._catalog.duplicate_ids(memory))
        revisions = (revision for duplicate in duplicates.values() for revision in duplicate.revisions)
        bases = [revision for revision in revisions if mark in revision.fields or revision.id == version]
        base = max(bases, key=lambda revision: revision.clock, default=None)
        # An export shows concurrent revisions and duplicates as one, which no single ancestry does.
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
            yield self._new_revision(Change(duplicate.id, MEMORY, changes | {mark: True}), parents)

    def _differs(self, name: str, value: Any, fields: Fields) -> bool:
        stored = value_of(fields.get(name), name)
        return bool(value != (follow_merges(stored, self._projects.known) if name == "scope" else stored))


def _by_repository(sources: Sequence[Notes]) -> list[RepositoryRules]:
    """Join each repository's files, so that one which was named twice is read once."""
    joined: dict[str, RepositoryRules] = {}
    for rules in (rules for notes in sources for rules in notes.rules):
        other = joined.get(rules.root, rules)
        files = {file.name: file for file in (*other.files, *rules.files)}
        joined[rules.root] = replace(other if other.complete else rules, files=list(files.values()))
    return list(joined.values())


def _first_text(record: Record) -> str:
    return (record.revisions[0].fields.get("text") if record.revisions else "") or ""
