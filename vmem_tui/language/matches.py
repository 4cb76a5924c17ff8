"""Words the reasons for which a memory matched or was sent."""

from vmem.model.injection import ReceiptLine
from vmem.model.query import Evidence, Strength
from vmem.model.trigger import Trigger
from vmem_tui.language import phrase, tr

_TRIGGERS = {
    "file": phrase("the file trigger {pattern}"),
    "name": phrase("a file named after {pattern}"),
    "command": phrase("the command trigger {pattern}"),
    "error": phrase("the output held “{pattern}”"),
    "words": phrase("the failure shares the words {pattern}"),
    "collection": phrase("in the collection {pattern}"),
}
_AT_THE_START = {"pinned": phrase("it is pinned"), "standing": phrase("it is in a session's first block")}
_MOST_WORDS = 6


def why_matched(evidence: Evidence, strength: Strength | None) -> str:
    reasons = []
    if evidence.words:
        words = ", ".join(evidence.words[:_MOST_WORDS])
        reasons.append(f"{tr('keyword')}{_rank(evidence.keyword_rank)} ({words})")
    if evidence.cosine is not None:
        reasons.append(
            f"{tr('meaning')}{_rank(evidence.meaning_rank)} ({tr('cosine')} {evidence.cosine:.2f})"
        )
    return _with_strength(", ".join(reasons), strength)


def why_sent(line: ReceiptLine) -> str:
    """Word a receipt's line from its data. One of an earlier version has only its English `why`."""
    if line.trigger:
        return _fired(line.trigger)
    if line.evidence and (line.evidence.words or line.evidence.cosine is not None):
        return why_matched(line.evidence, line.strength)
    return _with_strength(tr(_AT_THE_START.get(line.tier or "", line.why)), line.strength)


def _fired(trigger: Trigger) -> str:
    reason = tr(_TRIGGERS.get(trigger.kind, "{pattern}"), pattern=trigger.pattern)
    if trigger.subject not in ("", trigger.pattern):
        reason = tr("{reason}, on {subject}", reason=reason, subject=trigger.subject)
    return tr("{reason} (guessed from its text)", reason=reason) if trigger.derived else reason


def _rank(rank: int | None) -> str:
    return tr(" no. {rank}", rank=rank) if rank else ""


def _with_strength(reason: str, strength: Strength | None) -> str:
    if strength == "strong":
        return tr("{reason}; a strong match", reason=reason)
    return tr("{reason}; a possible match", reason=reason) if strength else reason
