"""Records as JSON. Scripts depend on these names, so they are only ever added to."""

import json
from typing import Any

import msgspec

from vmem.model.candidate import Candidate
from vmem.model.health import Finding
from vmem.model.injection import Block, Receipt
from vmem.model.memory import Changed, Memory, Saved, Version
from vmem.model.query import Hit
from vmem.model.revision import Action
from vmem.model.session import Recap
from vmem.text.display import UNSAFE

Document = dict[str, Any]


def to_json(value: Any) -> str:
    """One line that is safe to print: control and bidi characters are escaped, and Chinese is not."""
    text = json.dumps(msgspec.to_builtins(value, str_keys=True, enc_hook=str), ensure_ascii=False)
    return UNSAFE.sub(lambda match: json.dumps(match[0])[1:-1].replace("\x7f", "\\u007f"), text)


def memory_document(memory: Memory) -> Document:
    cited = {"source": memory.citation.source} if memory.citation else {}
    return {**msgspec.to_builtins(memory), "expired": memory.expired, **cited}


def hit_document(hit: Hit) -> Document:
    why = {"summary": str(hit.why), **msgspec.to_builtins(hit.why)}
    why.pop("place", None)
    return {
        **memory_document(hit.memory),
        "score": hit.score,
        "strength": hit.strength,
        "why": why,
        "disputed_by": hit.disputed_by,
    }


def saved_document(saved: Saved) -> Document:
    outcome = {name: getattr(saved, name) for name in ("created", "conflicts", "redacted", "queued")}
    return {**memory_document(saved.memory), **outcome}


def action_document(action: Action) -> Document:
    return {**msgspec.to_builtins(action), "summary": action.summary}


def changed_document(changed: Changed) -> Document:
    return {
        "changed": changed.action.count if changed.action else 0,
        "action": changed.action and changed.action.id,
        "memories": [memory_document(memory) for memory in changed.memories],
    }


def version_document(version: Version) -> Document:
    revision = version.revision
    who = {"actor": revision.actor, "author": revision.author, "node": revision.node}
    what = {"verb": version.verb, "action": revision.action, "fields": sorted(revision.fields)}
    return {**memory_document(version.memory), "version": revision.id, "at": revision.at, **who, **what}


def block_document(block: Block) -> Document:
    memories = [{**hit_document(hit), "tier": hit.tier} for hit in block.hits]
    return {"text": block.text, "memories": memories, "receipt": receipt_document(block.receipt)}


def receipt_document(receipt: Receipt) -> Document:
    return {**msgspec.to_builtins(receipt), "text": receipt.text}


def candidate_document(candidate: Candidate) -> Document:
    document: Document = msgspec.to_builtins(candidate, enc_hook=str)
    internal = ("key", "demote", "minor", "sets")
    public = {name: value for name, value in document.items() if name not in internal}
    return {**public, "untrusted": candidate.untrusted}


def recap_document(recap: Recap) -> Document:
    return {**msgspec.to_builtins(recap), "text": recap.text}


def finding_document(finding: Finding) -> Document:
    fix = {"fix": finding.fix, "patterns": finding.patterns}
    return {**memory_document(finding.memory), "reason": finding.reason, "why": str(finding.why), **fix}
