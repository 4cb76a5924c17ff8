"""Adapters of the Invalidator port, which propose what is out of date."""

import re

from vmem.errors import Message
from vmem.model.candidate import Effect, Proposal, Quotation
from vmem.model.ids import digest
from vmem.model.memory import Memory
from vmem.ports.learning import Checkout

_BEFORE, _AFTER = r"(?<![\w./-])", r"(?![\w/-]|\.\w)"
_PATH = re.compile(
    rf"{_BEFORE}(?:\./)?((?:[\w.-]{{1,100}}/){{0,20}}[\w.-]{{1,100}}\.[a-z]\w{{0,9}}){_AFTER}", re.ASCII
)


class StalenessInvalidator:
    """Proposes for review what has expired, was marked unhelpful, or cites a file that has gone."""

    def examine(self, memory: Memory, checkout: Checkout | None) -> Proposal | None:
        if memory.expires_at and memory.expired:
            reason: str = Message("It expired on {day}.", day=f"{memory.expires_at:%Y-%m-%d}")
            return _proposal(memory, "forget", reason, importance=1)
        file_changes = (
            {path: checkout.file_change(path, memory.created_at) for path in cited_files(memory)}
            if checkout
            else {}
        )
        if deleted := [path for path, file_change in file_changes.items() if file_change is False]:
            reason = Message("It is stale: {files} was deleted.", files=", ".join(deleted))
            return _proposal(memory, "forget", reason, demote=True)
        if moved := {path: file_change for path, file_change in file_changes.items() if file_change}:
            moves = [Message("{old} moved to {new}.", old=old, new=new) for old, new in moved.items()]
            reason = moves[0] if len(moves) == 1 else "; ".join(move[:-1] for move in moves) + "."
            text = _PATH.sub(
                lambda match: match[0].replace(match[1], moved.get(match[1], match[1])), memory.text
            )
            files = tuple(moved.get(path, path) for path in memory.files)
            return _proposal(memory, "update", reason, text=text, files=files)
        if memory.unhelpful:
            return _proposal(memory, "forget", "You marked it unhelpful.")
        return None


class NoInvalidator:
    def examine(self, memory: Memory, checkout: Checkout | None) -> Proposal | None:
        return None


def cited_files(memory: Memory) -> list[str]:
    files = () if memory.rule_folder else memory.files  # That trigger follows the rule file.
    return list(dict.fromkeys([*files, *_PATH.findall(memory.text)]))


def _proposal(
    memory: Memory,
    effect: Effect,
    reason: str,
    *,
    importance: int = 2,
    demote: bool = False,
    text: str | None = None,
    files: tuple[str, ...] | None = None,
) -> Proposal:
    return Proposal(
        text or memory.text,
        memory.scope_id,
        "invalidator",
        effect,
        memory.kind,
        importance,
        reason,
        (Quotation(memory.text, "memory", at=memory.updated_at),),
        (memory.id,),
        files=memory.files if files is None else files,
        key=f"invalidator:{digest(memory.id, memory.content_digest, reason)}",
        demote=demote,
    )
