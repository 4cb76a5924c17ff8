"""Records other than memories and scopes share one table, and these conventions for their fields."""

from datetime import datetime

from msgspec import Struct

from vmem.model.document import CONTENT, DOCUMENT
from vmem.model.memory import MEMORY
from vmem.model.revision import REVIVED, SOURCE, Fields, Record, members

ABOUT = "about"
"""The set of records that this one quotes or depends on. Purging one of those purges this too."""
FROM_FILE = "file"
"""Starts the link to a memory from its `source`."""
_LINKING = tuple(f"{family}:" for family in (SOURCE, ABOUT))


class Entry(Struct, frozen=True):
    """A record's current state."""

    id: str
    type: str
    scope_id: str
    """As the record names it, before merges are followed."""
    status: str
    rank: int
    fields: Fields
    created_at: datetime
    updated_at: datetime


class EntryQuery(Struct, frozen=True):
    type: str
    status: str | None = None
    scope_ids: tuple[str, ...] | None = None
    updated_after: datetime | None = None
    updated_before: datetime | None = None
    id_prefix: str = ""


def entry_from(record: Record) -> Entry:
    # A document's text is read from its revisions, so that listing documents stays cheap.
    fields = {
        name: value for name, value in record.fields.items() if (record.type, name) != (DOCUMENT, CONTENT)
    }
    status = "forgotten" if fields.get("forgotten") else fields.get("status") or "live"
    first, last = record.revisions[0], record.revisions[-1]
    return Entry(
        record.id,
        record.type,
        fields.get("scope") or "",
        status,
        fields.get("rank") or 0,
        fields,
        first.at,
        last.at,
    )


def links_of(record: Record) -> list[str]:
    """Return the keys by which a record of any type, purged or not, can be looked up."""
    fields = record.fields
    links = [name for name in fields if name.startswith(_LINKING) and fields[name]]
    if record.purged:
        return [link for link in links if link.startswith(f"{SOURCE}:session:")]
    links += [REVIVED] if members(fields, REVIVED) else []
    if record.type == MEMORY and fields.get("source"):
        links.append(f"{FROM_FILE}:{fields['source']}")
    return links
