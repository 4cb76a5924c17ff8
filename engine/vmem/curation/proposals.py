"""Turns an agent's change to a person's rule into a candidate for the Inbox."""

from typing import Any

from vmem.errors import NotAllowedError
from vmem.journal.journal import Change
from vmem.model.candidate import CANDIDATE, Proposal, proposal_fields
from vmem.model.ids import new_id
from vmem.model.memory import DEFAULTS, LISTS, TAG, Memory
from vmem.model.revision import Caller, Fields

_PROPOSABLE = {"text", "kind", "forgotten", *LISTS}
_HARMLESS = {"topic", "metadata", "triggers_by"}


def proposed_instead(caller: Caller, memory: Memory, fields: Fields) -> Change | None:
    """Return the candidate that takes the place of setting these fields, or None if they may be set."""
    weighty = {name for name in fields if name not in _HARMLESS and not name.startswith(f"{TAG}:")}
    if caller.actor != "agent" or not memory.protected or not weighty or memory.forgotten:
        return None
    if refused := weighty - _PROPOSABLE:
        raise NotAllowedError(
            "{id} is the user's own rule, so only they can change its {field}.",
            id=memory.short_id,
            field=min(refused),
        )
    wanted = {name: fields.get(name, getattr(memory, name, DEFAULTS[name])) for name in _PROPOSABLE}
    lists: dict[str, Any] = {name: tuple(wanted[name]) for name in LISTS}
    proposal = Proposal(
        wanted["text"],
        memory.scope_id,
        "agent",
        "forget" if wanted["forgotten"] else "update",
        wanted["kind"],
        memory.importance,
        "An agent wants to change one of your rules.",
        targets=(memory.id,),
        origin=caller.origin,
        **lists,
    )
    return Change(new_id(), CANDIDATE, proposal_fields(proposal))
