"""Writes the lines of an injected block, and reads back which notes a block holds."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from vmem.model.ids import short_id
from vmem.model.injection import InjectedHit, framed
from vmem.model.memory import Memory
from vmem.model.session import EARLIER_SESSION, Pointer, Recap
from vmem.ports.storage import VectorBackend
from vmem.sessions.sent import Conversation, Sent, sent_digest
from vmem.text.display import FRAMING_TAG, one_line, visible
from vmem.text.terms import count_tokens

FRAME_TOKENS = count_tokens(framed([(True, ""), (False, "")]))

_EXCERPT_TOKENS = 25
_TITLE_TOKENS = 8
_NOTE_LINE = re.compile(r"^- \[([0-9a-f]{8})((?:, [^\n]*?)?)\] ", re.MULTILINE)
_LABELS = {"pinned": "pinned", "standing": "", "corrected": "corrected, replaces what was sent earlier"}
_EXCERPT = "excerpt; memory_get has the rest"


def note(hit: InjectedHit, *, rule: bool) -> str:
    memory = hit.memory
    matched = _as_label(hit.why.cause) or (f"{hit.strength} match" if hit.strength else "")
    remarks = [
        memory.short_id,
        (not rule or hit.disputed_by) and f"{memory.dated_at:%Y-%m-%d}",
        memory.unreviewed and "unreviewed, summary of what the user said",
        _LABELS.get(hit.tier, matched or (memory.pinned and "pinned")),
        memory.citation and f"from {_as_label(str(memory.citation))}",
        hit.disputed_by and f"disagrees with {' and '.join(map(short_id, hit.disputed_by[:3]))}",
        memory.stale and "cites a deleted file",
        (hit.tier == "pointer" or hit.excerpt) and _EXCERPT,
    ]
    text = excerpt(memory) if hit.tier == "pointer" and not memory.citation else memory.content
    if hit.excerpt:
        text = f"{_shortened(memory.title)}\n{hit.excerpt}"
    return (
        f"- [{', '.join(remark for remark in remarks if remark and isinstance(remark, str))}] {as_data(text)}"
    )


def notes_in(blocks: Iterable[str]) -> Iterator[tuple[str, bool | None]]:
    """Yield the short id of each note in these blocks, and whether it is there in full. None is withdrawn."""
    for block in blocks:
        for found, label in _NOTE_LINE.findall(block):
            yield found, None if label == ", withdrawn" else not label.endswith(_EXCERPT)


def withdrawal(memory_id: str) -> str:
    return f"- [{short_id(memory_id)}, withdrawn] Sent earlier, since forgotten or changed. Disregard it."


def topics(counts: Sequence[tuple[str, int]]) -> str:
    listed = ", ".join(f"{as_data(one_line(topic, 30))} ({count})" for topic, count in counts)
    return f"- [topics] memory_recall finds more notes on: {listed}"


def recap_pointer(recap: Recap) -> str:
    label = f"{recap.short_id}, {recap.at:%Y-%m-%d}"
    if recap.kind == "snapshot":
        return f"- [{label}, latest snapshot, {_EXCERPT}] {as_data(_shortened(recap.headline))}"
    # Nobody has reviewed a summary, so none of its words go in unasked.
    return f"- [{label}, latest session's summary] Open it with memory_get to go on with earlier work."


def session_pointer(pointer: Pointer) -> str:
    label = f"{short_id(pointer.id)}, {pointer.at:%Y-%m-%d}, {EARLIER_SESSION}"
    opening = f' The user began: "{as_data(pointer.opening)}"' if pointer.opening else ""
    return f"- [{label}] It may bear on this; memory_get shows where.{opening}"


def recap_in_full(recap: Recap) -> str:
    return f"- [{recap.short_id}, {recap.at:%Y-%m-%d}, snapshot that the user resumed] {as_data(recap.text)}"


def excerpt(memory: Memory) -> str:
    """Return the opening of a note's own words. Its title may be one that many notes share."""
    text = _shortened(memory.text)
    if text == memory.text and count_tokens(memory.title) <= _EXCERPT_TOKENS:
        return memory.content
    return f"{_shortened(memory.title, _TITLE_TOKENS)}: {text}" if memory.title else text


def as_data(text: str) -> str:
    """Keep stored text from closing the block, and indent its lines so that none can pose as a note."""
    return FRAMING_TAG.sub("&lt;", visible(text)).replace("\n", "\n    ")


def _as_label(text: str) -> str:
    """Escape a file's name, which is stored text too and must not end the label."""
    return as_data(one_line(text)).replace("] ", "]\\u0020")


def _shortened(text: str, tokens: int = _EXCERPT_TOKENS) -> str:
    line = one_line(text, 4 * tokens)
    while count_tokens(line) > tokens + 1:
        line = one_line(line, len(line) * 9 // 10)
    return line


def conversation_from(blocks: Sequence[str], had: Conversation, backend: VectorBackend) -> Conversation:
    """Return the conversation that holds just these blocks, as one does after an undo, a rewind or a fork."""
    present = {prefix: in_full for prefix, in_full in dict(notes_in(blocks)).items() if in_full is not None}
    known = {short_id(id_): id_ for id_ in had.sent}
    for prefix in present.keys() - known.keys():
        if found := backend.memories.ids_starting(prefix, 1, "both"):
            known[prefix] = found[0]
    ids = {known[prefix]: in_full for prefix, in_full in present.items() if prefix in known}
    memories, text = backend.memories.get(ids), "\n".join(blocks)
    sent = {}
    for memory_id, in_full in ids.items():
        earlier, memory = had.sent.get(memory_id), memories.get(memory_id)
        if memory is None:
            sent[memory_id] = had.sent[memory_id]
            continue
        # A note whose present words are not there was sent before an edit, and is corrected next.
        current = not in_full or as_data(memory.content) in text
        digest = sent_digest(memory) if current else ""
        if earlier and not in_full:
            digest = earlier.content_digest
        sent[memory_id] = Sent(
            digest,
            in_full or bool(memory.citation),
            bool(earlier and earlier.strong),
            memory.scope_id if earlier is None else earlier.scope_id,
        )
    is_fork = not had.started  # Its blocks came with the prompts of its source.
    pointed = tuple(id_ for id_ in had.pointed if short_id(id_) in present)
    return replace(
        had,
        sent=sent,
        pointed=pointed,
        started=bool(blocks),
        prompted=bool(blocks) and (had.prompted or is_fork),
    )
