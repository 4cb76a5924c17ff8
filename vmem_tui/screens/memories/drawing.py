"""A memory as a row of the list, and in full."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from textual.content import Content

from vmem.model.action import counted
from vmem.model.clock import now
from vmem.model.injection import Usage
from vmem.model.memory import Memory, Version
from vmem.presentation.words import age, local_time, sparkline
from vmem_tui.dialogs.history import steps
from vmem_tui.screens.memories.view import Entry
from vmem_tui.widgets.reader import BLANK, Block, Fact
from vmem_tui.widgets.text import heading, line, muted, plain, spread

LEGEND = (
    Fact("★", plain("Pinned"), "$warning"),
    Fact("↓", plain("Marked unhelpful"), "$error"),
    Fact("•", plain("New since your last visit"), "$success"),
    Fact("◆", plain("Written by an agent"), "$accent"),
)
_PINNED, _UNHELPFUL, _NEW, _BY_AGENT = (Content.assemble((f.label, f.label_style)) for f in LEGEND)
_DAYS_OF_USE = 14
_STEPS_SHOWN = 5
_HIGHLIGHTED_LENGTH = 5000
_ROOM_FOR_A_TOPIC = 70


def row(entry: Entry, width: int, last_visit: datetime | None, *, with_scope: bool) -> Content:
    memory = entry.memory
    is_new = last_visit is not None and memory.created_at > last_visit
    mark = _PINNED if memory.pinned else _UNHELPFUL if memory.unhelpful else _NEW if is_new else " "
    text = line(f"{memory.title}: {memory.text}" if memory.title else memory.text)
    where = memory.scope if with_scope else memory.topic if width >= _ROOM_FOR_A_TOPIC else ""
    right = Content.assemble(
        line(where, "$muted").truncate(width // 5 + 1, ellipsis=True),
        " " if where else "",
        _BY_AGENT if memory.created_by == "agent" else " ",
        muted(f"{age(memory.created_at):>4}"),
    )
    return spread(Content.assemble(mark, " ", _highlighted(text, entry.words)), right, width)


def detail(entry: Entry, usage: Usage | None = None, history: Sequence[Version] = ()) -> list[Block]:
    memory = entry.memory
    blocks: list[Block] = [plain("Matched ", "$warning") + muted(entry.matched)] if entry.matched else []
    if memory.title:
        blocks.append(plain(memory.title, "bold"))
    blocks += [_highlighted(plain(memory.text), entry.words), BLANK, *_facts(memory, usage)]
    if len(history) > 1:
        blocks += [BLANK, heading("History")]
        for step in steps(history)[:_STEPS_SHOWN]:
            blocks += [
                Content.assemble(muted(f"{age(step.version.revision.at)} · "), step.summary),
                *step.changes(),
            ]
        if len(history) > _STEPS_SHOWN:
            blocks.append(muted(f"and {len(history) - _STEPS_SHOWN:,} earlier"))
    return blocks


def _facts(memory: Memory, usage: Usage | None) -> Iterator[Fact]:
    states = {
        "forgotten": memory.forgotten,
        "expired": memory.expired,
        "pinned": memory.pinned,
        "marked unhelpful": memory.unhelpful,
    }
    if any(states.values()):
        yield Fact("State", plain(", ".join(state for state, holds in states.items() if holds), "$warning"))
    author = plain(", by an agent", "$accent") if memory.created_by == "agent" else ""
    yield Fact("From", Content.assemble(line(memory.origin or "elsewhere"), author))
    yield Fact("Used", _use(usage) if usage else BLANK)
    values = {
        "Saved": local_time(memory.created_at),
        "Expires": local_time(memory.expires_at) if memory.expires_at else "",
        "Kind": f"{memory.kind}, importance {memory.importance}",
        "Tags": ", ".join(memory.tags),
        "Files": "\n".join(memory.files),
        "Metadata": json.dumps(memory.metadata, ensure_ascii=False) if memory.metadata else "",
        "Id": memory.short_id,
    }
    yield from (Fact(label, plain(value)) for label, value in values.items() if value)


def _use(usage: Usage) -> Content:
    if not usage.total:
        return muted("never")
    days = [now().date() - timedelta(days=ago) for ago in reversed(range(_DAYS_OF_USE))]
    chart = sparkline([usage.by_day.get(day, 0) for day in days])
    return Content.assemble(f"{counted(usage.total, 'time')}  ", (chart, "$primary"))


def _highlighted(text: Content, words: Sequence[str]) -> Content:
    # A lone character that matched by chance would speckle the text.
    telling = [word for word in words if len(word) > 1] or words
    if not telling:
        return text
    longest_first = sorted(telling[:40], key=len, reverse=True)
    pattern = "|".join(
        rf"\b{re.escape(w)}\w*" if w.isascii() and w.isalnum() else re.escape(w) for w in longest_first
    )
    for match in re.finditer(pattern, text.plain[:_HIGHLIGHTED_LENGTH], re.IGNORECASE | re.ASCII):
        text = text.stylize("bold $warning", *match.span())
    return text
