"""Why a memory matched. Receipts store the reason as English text."""

import re

from vmem.model.query import Strength
from vmem_tui.language import is_english, tr
from vmem_tui.language.engine_words import translated

_EVIDENCE = re.compile(r"\b(keyword|meaning)(?: (\d+)\w\w)? \((?:cosine )?")


def why_matched(why: str, strength: Strength | None) -> str:
    reason = why if is_english() else _EVIDENCE.sub(_evidence, translated(why))
    if strength == "strong":
        return tr("{reason}; a strong match", reason=reason)
    return tr("{reason}; a possible match", reason=reason) if strength else reason


def _evidence(match: re.Match[str]) -> str:
    rank = tr(" no. {rank}", rank=match[2]) if match[2] else ""
    return f"{tr('keyword')}{rank} (" if match[1] == "keyword" else f"{tr('meaning')}{rank} ({tr('cosine')} "
