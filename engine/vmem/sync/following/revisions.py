"""Turns a rule file's changes into revisions for an import, and records that its notes were accepted."""

from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import replace

from vmem.journal.journal import Change
from vmem.model.authorship import approval_fields
from vmem.model.conflict import FORGOTTEN
from vmem.model.ids import new_id
from vmem.model.memory import MEMORY
from vmem.model.revision import SOURCE, Record, Revision
from vmem.sync.following.follower import FileChange
from vmem.sync.following.link import ACCEPTED, link_of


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
