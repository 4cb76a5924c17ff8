"""Turns an edit into the stored fields that it sets, and checks the version that it was made against."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

from vmem.curation.catalog import Catalog
from vmem.errors import InvalidInputError, NotFoundError, StaleEditError
from vmem.model.ids import MIN_PREFIX_LENGTH, short_id
from vmem.model.memory import LISTS, TAG, TRIGGERS, Edit, Memory
from vmem.model.revision import Fields, Revision, set_fields
from vmem.validation.fields import check_guard, check_length, checked_list, stored_fields

Items = Mapping[str, Sequence[str]]
"""Items by the name of their list."""
_LISTS = ("tags", *LISTS)


class EditRequest:
    """An edit that has been checked, with the items that it adds to lists and removes from them."""

    def __init__(self, edit: Edit, add: Items, remove: Items, project_root: Callable[[], PurePath]) -> None:
        if unknown := {*add, *remove}.difference(_LISTS):
            template = "{name} is not a list of a memory. Choose from: {names}."
            raise InvalidInputError(template, name=repr(min(unknown)), names=", ".join(_LISTS))
        self.edit = edit
        self._fields = stored_fields(edit, project_root)
        if edit.tags is not None:
            self._fields["tags"] = checked_list("tags", edit.tags, project_root)
        self._add = {name: checked_list(name, items, project_root) for name, items in add.items() if items}
        self._remove = {
            name: checked_list(name, items, project_root) for name, items in remove.items() if items
        }
        if not (self._fields or self._add or self._remove):
            raise InvalidInputError("The edit changes nothing. Give a new text, or another field to set.")

    def fields_for(self, memory: Memory) -> Fields:
        fields: dict[str, Any] = dict(self._fields)
        for name in {*self._add, *self._remove}:
            items = (*fields.get(name, getattr(memory, name)), *self._add.get(name, ()))
            fields[name] = list(
                dict.fromkeys(item for item in items if item not in self._remove.get(name, ()))
            )
            check_length(fields[name], name.removesuffix("s"))
        check_guard(fields.get("guard", memory.guard), fields.get("commands", memory.commands))
        if any(tuple(fields[name]) != getattr(memory, name) for name in fields.keys() & set(TRIGGERS)):
            fields["triggers_by"] = ""
        if (tags := fields.pop("tags", None)) is not None:
            fields |= set_fields(TAG, tags, memory.tags)
        return fields


def refuse_if_outdated(catalog: Catalog, memory: Memory, base: str) -> None:
    if len(base) >= MIN_PREFIX_LENGTH and memory.version.startswith(base.lower()):
        return
    history = catalog.history(memory.id)
    named_version([step.revision for step in history], base)
    last = history[-1]
    template = (
        "The edit was not saved: {id} changed after it was read ({verb} by {author} through an agent). "
        "Read it again, and edit version {version}."
        if last.revision.actor == "agent"
        else "The edit was not saved: {id} changed after it was read ({verb} by {author}). "
        "Read it again, and edit version {version}."
    )
    who = {"verb": last.verb, "author": last.revision.author}
    raise StaleEditError(template, id=memory.short_id, version=short_id(memory.version), **who)


def named_version(revisions: Sequence[Revision], version: str) -> Revision:
    matches = [revision for revision in revisions if revision.id.startswith(version.lower())]
    if len(matches) != 1 or len(version) < MIN_PREFIX_LENGTH:
        template = "This memory has no version {version}. `vmem history {id}` lists them."
        raise NotFoundError(template, version=repr(version), id=short_id(revisions[0].record_id))
    return matches[0]
