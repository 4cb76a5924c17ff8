"""Saves a note in place of others, as one action."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from vmem.curation.catalog import Catalog
from vmem.curation.editor import Editor
from vmem.curation.indexer import Indexer
from vmem.curation.saver import Saver
from vmem.errors import InvalidInputError, Message
from vmem.journal.journal import Change, Journal
from vmem.model.candidate import CANDIDATE, Proposal, proposal_fields
from vmem.model.ids import new_id
from vmem.model.memory import KINDS, LISTS, Draft, Memory
from vmem.model.scope import GLOBAL
from vmem.ports.storage import VectorBackend
from vmem.scopes.directory import Scopes
from vmem.validation.fields import stored_fields

_WAIT_SECONDS = 2


class Replaced(Struct, frozen=True):
    memory: Memory | None
    """None if the replacement only waits in the Inbox, since it touches a person's rule."""
    forgotten: tuple[Memory, ...] = ()


class Replacer(Struct, frozen=True):
    backend: VectorBackend
    journal: Journal
    scopes: Scopes
    catalog: Catalog
    saver: Saver
    editor: Editor
    indexer: Indexer

    def replace(self, memory_ids: Sequence[str], draft: Draft, scope: str | None = None) -> Replaced:
        """Save the draft and forget these memories. With no scope, a global note's successor is global."""
        with self.backend.transaction(_WAIT_SECONDS):
            old = [memory for memory in self.catalog.get_many(memory_ids) if not memory.forgotten]
            if any(memory.citation for memory in old):
                raise InvalidInputError("A document's passage cannot be replaced. Edit its file.")
            everywhere = scope is None and any(memory.scope_id == GLOBAL for memory in old)
            scope_id = self.scopes.find_or_create(GLOBAL if everywhere else scope).id
            policy = self.scopes.policy
            if any(map(policy.protects, old)):
                self.journal.write(None, [self._proposal(old, draft, scope_id)])
                return Replaced(None)
            action = self.journal.new_action("replaced" if old else "saved", "memory", len(old) or 1)
            self.backend.actions.add(action)
            kind = draft.kind or next((kind for kind in KINDS if old and kind == old[0].kind), None)
            new = self.saver.save_within(action, replace(draft, kind=kind), scope_id)
            same = self.catalog.duplicate_ids(new)
            old = [memory for memory in old if memory.id not in same]
            changes = self.editor.merging([new, *old], None)[1] if old else []
            if policy.protects(new):  # It repeated a person's rule, which must gain nothing by that.
                changes = [change for change in changes if change.record_id not in same]
            self.journal.extend(action, changes)
            new = self.catalog.get(new.id)
        self.indexer.run([new.id, *(memory.id for memory in old)])
        return Replaced(new, tuple(old))

    def _proposal(self, old: Sequence[Memory], draft: Draft, scope_id: str) -> Change:
        fields = stored_fields(draft, self.scopes.project_root)
        lists: dict[str, Any] = {name: tuple(fields.get(name) or ()) for name in LISTS}
        rule = next(memory for memory in old if self.scopes.policy.protects(memory))
        proposal = Proposal(
            fields["text"],
            scope_id,
            "agent",
            "replace",
            rule.kind,
            rule.importance,
            Message("An agent wants to change one of your rules."),
            targets=tuple(memory.id for memory in old),
            origin=self.journal.caller.origin,
            **lists,
        )
        return Change(new_id(), CANDIDATE, proposal_fields(proposal))
