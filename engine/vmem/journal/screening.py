"""The check that keeps purged text out of the journal, unless it is saved on purpose."""

from vmem.model.candidate import CANDIDATE
from vmem.model.document import CONTENT
from vmem.model.revision import REVIVED, Fields, set_fields
from vmem.model.scope import SCOPE
from vmem.text.purged import PurgedTexts, whole_digests


def without_purged(purged: PurgedTexts, record_type: str, fields: Fields) -> Fields | None:
    """Return the fields that an automatic writer may set, or None if its change must be dropped."""
    if not purged or record_type == SCOPE:
        return fields
    if (text := fields.get("text")) and purged.is_all_of(text):
        return None
    if record_type == CANDIDATE:
        return None if purged.quoted_in(dict(fields)) else fields
    if not (purged := purged.in_notes).quoted_in(dict(fields)):
        return fields
    return {**purged.strike(dict(fields)), **({"text": purged.strike(text, "").strip()} if text else {})}


def with_revivals(purged: PurgedTexts, fields: Fields) -> Fields:
    """Return the fields of an explicit save, marked with the purged texts that it brings back."""
    if not purged:
        return fields
    revived = purged.found_in([fields.get(name) for name in ("title", "text", CONTENT)])
    if text := fields.get("text"):
        revived |= whole_digests(text) & purged.digests
    return {**fields, **set_fields(REVIVED, sorted(revived))}
