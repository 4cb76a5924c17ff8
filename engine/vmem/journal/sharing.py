"""Keeps a team's memory in its project when one person moves it to their own global scope."""

from vmem.model.authorship import approval_fields, authorship
from vmem.model.memory import MEMORY
from vmem.model.revision import SOURCE, Fields, Record
from vmem.model.scope import GLOBAL


def leaves_project(before: Record, fields: Fields) -> bool:
    """Check whether setting these fields takes a memory from a project to the global scope."""
    was_shared = (
        before.type == MEMORY and not before.purged and before.fields.get("scope") not in (None, GLOBAL)
    )
    return was_shared and "scope" in fields and fields["scope"] in (None, GLOBAL)


def left_behind(before: Record, fields: Fields) -> Fields:
    """Return the change that keeps the original as it was, where the team can restore it."""
    old = before.fields
    return {name: old.get(name) for name, value in fields.items() if value != old.get(name)} | {
        "forgotten": True
    }


def private_copy(before: Record, fields: Fields, author: str) -> Fields:
    """Return the fields of the mover's copy. Its source keeps a teammate's words from becoming their rule."""
    state = {name: value for name, value in {**before.fields, **fields}.items() if value}
    copy = {name: value for name, value in state.items() if not name.startswith(f"{SOURCE}:")}
    if author in authorship(before)[1]:
        copy |= approval_fields(author, before.fields.get("title") or "", before.fields["text"])
    return {**copy, f"{SOURCE}:copy:{before.id}": True}
