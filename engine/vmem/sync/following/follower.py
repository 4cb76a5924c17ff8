"""Compares one repository's rule files with the memories that follow them. It writes nothing."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from vmem.errors import InvalidInputError
from vmem.journal.journal import Change, Journal
from vmem.journal.purges import without_purged
from vmem.model.authorship import approval_fields
from vmem.model.bundle import SHARED_FILE, Note, RuleFile
from vmem.model.conflict import FORGOTTEN, value_of
from vmem.model.ids import digest, new_id, short_id
from vmem.model.memory import LISTS, MEMORY, TAG, TRIGGERS
from vmem.model.plan import FollowedCheckout
from vmem.model.revision import SOURCE, Fields, Record, Revision, members, set_fields
from vmem.ports.storage import VectorBackend
from vmem.scopes.directory import with_merged
from vmem.scopes.places import identify
from vmem.sync.importers.markdown import TOOL
from vmem.sync.note_fields import (
    Subjects,
    first_fields,
    forgotten_lines,
    note_fields,
    rewordings,
    why_skipped,
    without_lines,
)
from vmem.text.cleaning import dedupe_key
from vmem.text.markdown import rendered

FOLLOWED = "followed"
ACCEPTED = "accepted:"
"""Followed by an author: they take this note's file as their own rules."""
FOLLOWING = ("text", "title", "kind", "topic", "importance", "guard", "source", *LISTS, "tags")
"""The fields that a file can set."""


class Link(Struct, frozen=True, omit_defaults=True):
    """The link from a memory to the file that it follows. It holds digests, and none of the file's words."""

    file: str
    note: str = ""
    """The digest of the note as the file last had it."""
    words: str = ""
    """The digest of its text alone."""
    id: str = ""
    """Its id in the shared file."""
    said: dict[str, str] = {}
    """The digest of each value that the file last gave, which tells the person's edits from the file's."""
    gone: Literal["", "forgotten", "kept"] = ""
    """What became of the memory when the note left the file."""

    def fields(self) -> dict[str, Any]:
        return {FOLLOWED: msgspec.to_builtins(self)}

    def differs(self, name: str, fields: Fields) -> bool:
        """Check whether these fields have another value than the file last gave."""
        return self.said.get(name) != said(fields, (name,)).get(name)


def link_of(record: Record) -> Link | None:
    stored = record.fields.get(FOLLOWED)
    return msgspec.convert(stored, Link) if stored else None


def link_to(file: str, note: Note, fields: Fields) -> Link:
    note_id = note.source if file == SHARED_FILE and ":" not in note.source else ""
    return Link(file, note_digest(note), words_digest(note.text), note_id, said(fields))


def versions_seen(record: Record) -> set[str]:
    """Return the digests of the versions of its note that this store has taken in or written."""
    return {link.get("note", "") for revision in record.revisions if (link := revision.fields.get(FOLLOWED))}


def note_digest(note: Note) -> str:
    shown = (note.text, note.title, note.kind, note.topic, note.importance, note.guard, note.tags)
    return digest(msgspec.json.encode([*shown, *(getattr(note, name) for name in LISTS)]).decode())[:16]


def words_digest(text: str) -> str:
    return dedupe_key(text)[:16]


def value_in(fields: Fields, name: str) -> Any:
    return list(members(fields, TAG)) if name == "tags" else value_of(fields.get(name), name)


def said(fields: Fields, names: tuple[str, ...] = FOLLOWING) -> dict[str, str]:
    values = {name: value_in(fields, name) for name in names}
    return {
        name: short_id(digest(msgspec.json.encode(value).decode()))
        for name, value in values.items()
        if value != value_in({}, name)
    }


class StoredNote(Struct, eq=False):
    """A note as the store holds it. Two machines may each have made a record of it."""

    link: Link
    records: list[Record] = []

    @property
    def text(self) -> str:
        """Return the text that the file last gave, which the person may have edited since."""
        if not self.link.differs("text", self.records[0].fields):
            return str(self.records[0].fields["text"])
        fields = [revision.fields for revision in self.records[0].revisions if "text" in revision.fields]
        return next((own["text"] for own in reversed(fields) if FOLLOWED in own), fields[0]["text"]) or ""


class FileNote(Struct, eq=False):
    """A note as its file has it now."""

    note: Note
    link: Link
    held: StoredNote | None = None

    @property
    def text(self) -> str:
        return self.note.text


def match(reads: Sequence[FileNote], held: Sequence[StoredNote], whole: Collection[str]) -> list[StoredNote]:
    """Pair each file's note with a stored one, and return the rest. `whole` names the files read in full."""
    free = dict.fromkeys(sorted(held, key=lambda each: bool(each.link.gone)))

    def pair(read: FileNote, each: StoredNote) -> None:
        read.held = each
        del free[each]

    def pair_by(key: Callable[[FileNote | StoredNote], Hashable], among: Callable[[Link], object]) -> None:
        unpaired = [read for read in reads if not read.held]
        waiting: dict[Hashable, deque[StoredNote]] = defaultdict(deque)
        for each in (each for each in free if unpaired and among(each.link)):
            waiting[key(each)].append(each)
        for read in unpaired if waiting else ():
            if found := waiting.get(key(read)):
                pair(read, found.popleft())

    def pair_reworded(old_files: Collection[str], new_files: Collection[str]) -> None:
        old = [each for each in free if each.link.file in old_files and not (each.link.gone or each.link.id)]
        new = [read for read in reads if read.link.file in new_files and not (read.held or read.link.id)]
        for place, other in rewordings([each.text for each in old], [read.text for read in new]).items():
            pair(new[place], old[other])

    def has_left(link: Link) -> bool:
        return bool(link.gone) or link.file in whole

    pair_by(lambda note: (note.link.file, note.link.id), lambda link: link.id)
    pair_by(lambda note: (note.link.file, note.link.note), lambda _: True)
    pair_by(lambda note: (note.link.file, note.link.words), has_left)
    pair_by(lambda note: note.link.words, has_left)
    pair_by(lambda note: rendered(note.text), has_left)
    for file in whole:
        pair_reworded({file}, {file})
    # A file may have been renamed and edited at once.
    pair_reworded(set(whole) - {read.link.file for read in reads}, whole)
    return list(free)


class FileChange(Struct, frozen=True):
    """What one note's memory needs in order to follow its file."""

    link: Link
    """The note as its file now has it, or as it was when it left."""
    record: Record | None
    """None for a new note."""
    fields: Fields
    conflicting: Fields = {}
    """What the file has changed, and the person too."""

    @property
    def held(self) -> Link | None:
        """The memory's link before this change."""
        return link_of(self.record) if self.record else None

    @property
    def shown(self) -> set[str]:
        """The fields in which a person would see a difference."""
        names = {"tags" if name.startswith(f"{TAG}:") else name for name in self.fields}
        return names & {*FOLLOWING, FORGOTTEN} | self.conflicting.keys() & {"text", "title"}


class Comparison(Struct):
    changes: list[FileChange] = []
    skipped: list[str] = []
    matched: dict[str, str] = {}
    """By record id, the file that still has its note."""


class Follower:
    def __init__(
        self, backend: VectorBackend, journal: Journal, checkout: FollowedCheckout, mark: str = ""
    ) -> None:
        """`mark` identifies a folder that is no repository."""
        self._backend = backend
        self._journal = journal
        self._checkout = checkout
        self._scope_ids = with_merged(backend, (checkout.scope_id,))
        # Repositories can share a scope. Any one of these says which it is, after a move or in another clone.
        place = identify(checkout.root)
        self._marks = {mark} if mark else set(filter(None, (place.remote, place.anchor, place.folder_key)))

    @cached_property
    def held(self) -> list[StoredNote]:
        links = [_repository_key(scope_id, mark) for scope_id in self._scope_ids for mark in self._marks]
        ids = {id_ for found in self._backend.entries.linked(links).values() for id_ in found}
        held: dict[tuple[str, ...], StoredNote] = {}
        for record in self._journal.records(sorted(ids)).values():
            if record.type == MEMORY and (link := link_of(record)):
                key = (link.file, link.id, link.note, link.gone)
                held.setdefault(key, StoredNote(link)).records.append(record)
        return list(held.values())

    def files(self) -> set[str]:
        """Return the files that memories follow."""
        return {each.link.file for each in self.held if not each.link.gone}

    def link_fields(self, link: Link) -> dict[str, Any]:
        """Return the fields that make a memory follow a file of this repository."""
        keys = (_repository_key(self._checkout.scope_id, mark) for mark in sorted(self._marks))
        return link.fields() | dict.fromkeys(keys, True)

    def compare(self, files: Sequence[RuleFile]) -> Comparison:
        """Return the changes. A file that could not be read in full retires nothing."""
        result = Comparison(skipped=[reason for file in files for reason in file.skipped])
        whole = {file.name for file in files if not file.skipped}
        wanted: dict[FileNote, dict[str, Any]] = {}
        reads = list(self._reads(files))
        gone = self._forgotten_lines(reads)
        for read in reads:
            read.note = replace(read.note, text=without_lines(read.note.text, gone))
            try:
                wanted[read] = note_fields(read.note) | ({} if self._checkout.cited else {"source": ""})
            except InvalidInputError as error:
                result.skipped.append(f"{read.link.file}: {why_skipped(read.note, error)}")
                whole.discard(read.link.file)
        left_over = match(list(wanted), self.held, whole)
        self._adopt([read for read in wanted if not read.held])
        subjects = Subjects(self._backend, self._checkout.scope_id, (read.note for read in wanted))
        purged = self._backend.purged.texts()
        for read, fields in wanted.items():
            records = read.held.records if read.held else []
            fields |= _before_formatting(read, fields)
            if without_purged(purged, MEMORY, fields) and (
                allowed := without_purged(purged, MEMORY, subjects.told_apart(fields, records))
            ):
                result.changes += self._changes(read, allowed)
                result.matched |= {record.id: read.link.file for record in records}
        for each in left_over:
            if each.link.file in whole and not each.link.gone:
                result.changes += self._removals(each)
        return result

    def _reads(self, files: Sequence[RuleFile]) -> Iterator[FileNote]:
        for file in files:
            seen: set[object] = set()
            for note in file.notes:
                link = link_to(file.name, note, {})
                # A section that was copied to start another still has the first one's id.
                link = replace(link, id="") if link.id in seen else link
                if link.id or link.note not in seen:
                    seen |= {link.note, link.id} - {""}
                    yield FileNote(note, link)

    def _forgotten_lines(self, reads: Sequence[FileNote]) -> set[str]:
        """Return the lines of notes that the person forgot, which an edit may have joined to others."""
        unchanged = {read.link.note for read in reads}
        held = [each for each in self.held if not each.link.gone]
        forgotten = {each for each in held if all(record.fields.get(FORGOTTEN) for record in each.records)}
        return forgotten_lines(
            (each.text for each in forgotten if each.link.note not in unchanged),
            (each.text for each in held if each not in forgotten),
        )

    def _adopt(self, reads: Sequence[FileNote]) -> None:
        """Pair notes with what vmem 0.1 imported of them, which follows no file yet."""
        linked = self._backend.entries.linked([f"{SOURCE}:{read.note.source}" for read in reads])
        records = self._journal.records([id_ for ids in linked.values() for id_ in ids])
        for read in reads:
            for record in (records[id_] for id_ in linked.pop(f"{SOURCE}:{read.note.source}", ())):
                first = record.revisions[0].fields if record.revisions else {}
                if first.get("scope") in self._scope_ids and not link_of(record):
                    link = Link(read.link.file, words=words_digest(first.get("text") or ""), said=said(first))
                    read.held = read.held or StoredNote(link)
                    read.held.records.append(record)

    def _changes(self, read: FileNote, wanted: Fields) -> Iterator[FileChange]:
        link = replace(read.link, said=said(wanted))
        # A new source key marks the words as imported, so they are not taken for the person's own.
        following = self.link_fields(link)
        if accepted := link.file in self._accepted:
            following[ACCEPTED + self._journal.author] = True
        approval = approval_fields(self._journal.author, wanted["title"], wanted["text"]) if accepted else {}
        if read.held is None:
            fields = first_fields(read.note, wanted, self._checkout.scope_id, TOOL)
            yield FileChange(link, None, fields | following | approval)
            return
        before = read.held.link
        for record in read.held.records if link != before else ():
            if record.fields.get(FORGOTTEN) and before.gone != "forgotten":
                continue
            fields, conflicting = _merged(record.fields, before, wanted)
            if before.gone:
                fields |= {FORGOTTEN: False, "source": wanted["source"]}
            if fields.keys() & {"text", "title"} and not conflicting.keys() & {"text", "title"}:
                fields |= approval
            yield FileChange(link, record, fields | following, conflicting)

    def _removals(self, held: StoredNote) -> Iterator[FileChange]:
        """Forget the note's memories. One that the person has reworded or moved is theirs now, and stays."""
        for record in (record for record in held.records if not record.fields.get(FORGOTTEN)):
            reworded = any(held.link.differs(name, record.fields) for name in ("text", "title"))
            is_kept = reworded or record.fields.get("scope") not in self._scope_ids
            link = replace(held.link, gone="kept" if is_kept else "forgotten")
            fields = link.fields() | {"source": ""} | ({} if is_kept else {FORGOTTEN: True})
            yield FileChange(link, record, fields)

    @cached_property
    def _accepted(self) -> set[str]:
        name = ACCEPTED + self._journal.author
        return {each.link.file for each in self.held if any(r.fields.get(name) for r in each.records)}


def _before_formatting(read: FileNote, wanted: Fields) -> dict[str, str]:
    """Return the text and title that the file gave before, where a formatter is all that has changed them."""
    if not (read.held and any(read.held.link.differs(name, wanted) for name in ("text", "title"))):
        return {}
    before = {"text": read.held.text, "title": read.held.records[0].fields.get("title") or ""}
    return {name: old for name, old in before.items() if rendered(old) == rendered(wanted[name])}


def _merged(current: Fields, before: Link, wanted: Fields) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the fields that only the file has changed, and those that the person has changed too."""
    by_model = current.get("triggers_by") == "model"
    fields: dict[str, Any] = {}
    conflicting: dict[str, Any] = {}
    for name in FOLLOWING:
        if before.differs(name, wanted) and (value := value_in(wanted, name)) != value_in(current, name):
            if not before.differs(name, current) or (by_model and name in LISTS):
                fields[name] = value
            elif name not in ("tags", "source"):
                conflicting[name] = value
    if "tags" in fields:
        fields |= set_fields(TAG, fields.pop("tags"), members(current, TAG))
    if fields.keys() & set(TRIGGERS) and (by_model or not any(before.differs(n, current) for n in TRIGGERS)):
        fields |= {name: wanted[name] for name in (*TRIGGERS, "triggers_by")}
    return fields, conflicting


def _repository_key(scope_id: str, mark: str) -> str:
    """Return the source key by which the memories that follow a repository are found."""
    return f"{SOURCE}:rules:{digest(scope_id, mark)[:16]}"


def revisions_for(
    change: FileChange, new_revision: Callable[[Change, tuple[str, ...]], Revision]
) -> Iterator[Revision]:
    if (record := change.record) is None:
        yield new_revision(Change(new_id(), MEMORY, change.fields), ())
        return
    yield new_revision(Change(record.id, MEMORY, change.fields), record.heads)
    if change.conflicting:
        # Beside the person's edit and just before it, so that theirs holds and the file's waits in Conflicts.
        edits = [[r for r in record.revisions if name in r.fields][-1:] for name in change.conflicting]
        edit = min(
            (r for found in edits for r in found), key=record.revisions.index, default=record.revisions[-1]
        )
        imported = {name: True for name in change.fields if name.startswith(f"{SOURCE}:")}
        revision = new_revision(Change(record.id, MEMORY, {**change.conflicting, **imported}), edit.parents)
        yield replace(revision, clock=edit.clock - 1)


def acceptances(records: Iterable[Record], author: str) -> Iterator[Change]:
    """Yield the changes that make these notes the person's rules, as far as they have the file's words."""
    for record in records:
        if (link := link_of(record)) and not record.fields.get(FORGOTTEN):
            fields: dict[str, object] = {ACCEPTED + author: True}
            if not any(link.differs(name, record.fields) for name in ("text", "title")):
                fields |= approval_fields(author, record.fields.get("title") or "", record.fields["text"])
            if any(record.fields.get(name) != value for name, value in fields.items()):
                yield Change(record.id, MEMORY, fields)
