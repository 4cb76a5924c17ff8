"""Writes notes into the repository's shared file, and takes them out."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from vmem.curation.catalog import Catalog
from vmem.errors import InvalidInputError, Message, StaleEditError
from vmem.files import failures_named, head, read_lines, rewrite
from vmem.journal.journal import Change, Journal
from vmem.model.bundle import SHARED_FILE
from vmem.model.memory import MEMORY, Memory
from vmem.model.plan import Shared
from vmem.model.revision import Record
from vmem.ports.storage import VectorBackend
from vmem.scopes.directory import Scopes
from vmem.sync.following.follower import Follower, Link, link_of, link_to, versions_seen
from vmem.sync.following.watcher import FollowedFiles, own_checkout
from vmem.sync.formats import shared_file
from vmem.sync.importers.markdown import MAX_MARKDOWN_BYTES
from vmem.sync.importers.rule_files import rule_file_from
from vmem.sync.note_fields import note_fields
from vmem.sync.sanitizer import redacted
from vmem.text.purged import PurgedTexts

_ID_LENGTH = 12


class Sharing(Struct, frozen=True):
    _backend: VectorBackend
    _journal: Journal
    _catalog: Catalog
    _scopes: Scopes
    _files: FollowedFiles

    def share(self, memory_ids: Iterable[str], *, from_any_scope: bool = False) -> Shared:
        """Write these memories' present text and triggers into the shared file, for the person to commit."""
        ids = list(memory_ids)
        if not from_any_scope and (others := self.from_other_scopes(ids)):
            template = '{id} belongs to "{scope}", not to this project. To share it here too, add --yes.'
            raise InvalidInputError(template, id=others[0].short_id, scope=others[0].scope)
        return self._write(ids, sharing=True)

    def from_other_scopes(self, memory_ids: Iterable[str]) -> list[Memory]:
        """Return the global memories and those of other projects that are not shared here yet."""
        checkout = own_checkout(self._scopes)
        here = _followers(Follower(self._backend, self._journal, checkout))
        memories = self._catalog.get_many(memory_ids)
        return [m for m in memories if m.scope_id != checkout.scope_id and m.id not in here]

    def unshare(self, memory_ids: Iterable[str]) -> Shared:
        """Take these memories out of the shared file. They stay in this store."""
        return self._write(memory_ids, sharing=False)

    def still_holding(self, purged: PurgedTexts) -> list[str]:
        """Return the shared file if it quotes purged text, since vmem writes there only when asked."""
        path = Path(self._scopes.project_root(), SHARED_FILE)
        text = head(path, MAX_MARKDOWN_BYTES).decode(errors="replace")
        return [Message("{path}, and its history in git", path=str(path))] if purged.quoted_in(text) else []

    def _write(self, memory_ids: Iterable[str], *, sharing: bool) -> Shared:
        path = Path(self._scopes.project_root(), SHARED_FILE)
        # What the main branch has so far must not be taken for an answer to this change.
        self._files.reviewed(own_checkout(self._scopes), ())
        with self._backend.transaction():
            memories = self._catalog.get_many(memory_ids)
            self._scopes.find_or_create()
            checkout, text = own_checkout(self._scopes), _opened(path)
            follower = Follower(self._backend, self._journal, checkout)
            ours = _followers(follower)
            unseen = {
                change.record.id
                for change in follower.compare([rule_file_from(SHARED_FILE, text)]).changes
                if change.record
                and (change.shown or change.conflicting)
                and change.link.note not in versions_seen(change.record)
            }
            entries = [
                (note_id, record, memory)
                for memory in memories
                for note_id, record in self._entries(memory, ours, unseen, sharing)
            ]
            wanted = {note_id: redacted(memory) if sharing else None for note_id, _, memory in entries}
            new_text = shared_file.updated(text, wanted)
            written = {note.source: note for note in rule_file_from(SHARED_FILE, new_text).notes}
            changes = []
            for note_id, record, memory in entries:
                if not sharing:
                    link = replace(link_of(record) or Link(SHARED_FILE), gone="kept")
                    fields = link.fields() | {"source": ""}
                elif note := written.get(note_id):
                    link = link_to(SHARED_FILE, note, note_fields(note))
                    fields = follower.link_fields(link) | {"source": SHARED_FILE}
                else:
                    template = "{id} would be hidden by a <private> tag in {file}, so nothing was shared."
                    raise InvalidInputError(template, id=memory.short_id, file=SHARED_FILE)
                if any(record.fields.get(name) != value for name, value in fields.items()):
                    changes.append(Change(record.id, MEMORY, fields))
            self._journal.write(None, changes)
            with failures_named(path, "written"):
                line_end = "\r\n" if b"\r\n" in head(path, 200) else "\n"
                if sharing or text:
                    rewrite(path, new_text.replace("\n", line_end).encode())
        self._files.reviewed(checkout, ())
        return Shared(str(path), len(memories))

    def _entries(
        self, memory: Memory, ours: set[str], unseen: set[str], sharing: bool
    ) -> Iterator[tuple[str, Record]]:
        """Yield the memory's ids in the file, each with the record that follows it."""
        records = self._journal.records(self._catalog.duplicate_ids(memory))
        links = {id_: link for id_, record in records.items() if (link := link_of(record)) and not link.gone}
        shared = {id_: link for id_, link in links.items() if link.file == SHARED_FILE and id_ in ours}
        rule_files = [link.file for link in links.values() if link.file != SHARED_FILE]
        values = {"id": memory.short_id, "file": SHARED_FILE}
        if not (sharing or shared):
            raise InvalidInputError("{id} is not in {file}.", **values)
        if sharing and (memory.forgotten or memory.citation):
            raise InvalidInputError("{id} is not a live memory, so it cannot be shared.", **values)
        if sharing and memory.unreviewed:
            raise InvalidInputError("{id} is unreviewed. Approve it before you share it.", **values)
        if rule_files and not shared:
            values["file"] = rule_files[0]
            raise InvalidInputError("{id} comes from a rule file. Edit it in {file}.", **values)
        for id_, link in shared.items():
            if not link.id:
                raise InvalidInputError("{id} was written into {file} by hand. Edit it there.", **values)
            if sharing and id_ in unseen:
                template = "{id} has changed in {file}. Review that first, with `vmem import {file}`."
                raise StaleEditError(template, **values)
            yield link.id, records[id_]
        if not shared:
            earlier = link_of(records[memory.id])
            yield (earlier and earlier.id) or memory.id[:_ID_LENGTH], records[memory.id]


def _followers(follower: Follower) -> set[str]:
    return {record.id for each in follower.held for record in each.records if not each.link.gone}


def _opened(path: Path) -> str:
    if path.is_symlink():
        raise InvalidInputError("{path} is a link, so vmem does not write to it.", path=str(path))
    text = "\n".join(read_lines(path, MAX_MARKDOWN_BYTES)) if path.exists() else ""
    if not text.strip():
        return ""
    if not shared_file.has_header(text):
        raise InvalidInputError("{path} was not written by vmem. Rename it first.", path=str(path))
    return text
