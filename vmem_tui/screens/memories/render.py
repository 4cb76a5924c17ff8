"""A memory as a row of the list, and in full."""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from textual.content import Content

from vmem.model.clock import now
from vmem.model.injection import Usage
from vmem.model.memory import Memory, Version
from vmem.presentation.words import local_time, origin_name, sparkline
from vmem_tui.dialogs.history import steps
from vmem_tui.language import age, phrase, tr, translated, trn
from vmem_tui.screens.memories.view import ListedMemory
from vmem_tui.widgets.diff import kind_of
from vmem_tui.widgets.reader import BLANK, Block, Labelled, quoted
from vmem_tui.widgets.text import (
    UNREVIEWED,
    aged,
    heading,
    highlighted,
    line,
    markdown,
    muted,
    own_words,
    plain,
    spread,
)
from vmem_tui.widgets.triggers import trigger_facts

LEGEND = (
    (UNREVIEWED.plain, "bold $warning", phrase("Unreviewed: your words, in use while they wait")),
    ("!", "bold $error", phrase("In a conflict: see the Inbox")),
    ("⊘", "bold $warning", phrase("A guard")),
    ("★", "$warning", phrase("Pinned")),
    ("↓", "$error", phrase("Demoted: marked unhelpful, or its file is gone")),
    ("•", "$success", phrase("New since your last visit")),
    ("◆", "$accent", phrase("Written by an agent")),
)
_IN_CONFLICT, _GUARD, _PINNED, _DEMOTED, _NEW, _BY_AGENT = (Content.assemble(mark[:2]) for mark in LEGEND[1:])
_DAYS_OF_USE = 14
_STEPS_SHOWN = 5
_CONFLICTS_SHOWN = 3
_ROOM_FOR_A_TOPIC = 70


def row(entry: ListedMemory, width: int, last_visit: datetime | None, *, with_scope: bool) -> Content:
    memory = entry.memory
    is_new = last_visit is not None and memory.created_at > last_visit
    marks = (
        (memory.unreviewed, UNREVIEWED),
        (entry.conflicts, _IN_CONFLICT),
        (memory.guard, _GUARD),
        (memory.pinned, _PINNED),
        (memory.demoted, _DEMOTED),
        (is_new, _NEW),
    )
    mark = next((mark for holds, mark in marks if holds), Content(" "))
    # An imported note's topic only repeats its heading.
    topic = memory.topic if width >= _ROOM_FOR_A_TOPIC and not memory.title else ""
    where = memory.scope if with_scope else topic
    right = Content.assemble(
        line(where, "$muted").truncate(width // 5 + 1, ellipsis=True),
        " " if where else "",
        _BY_AGENT if memory.created_by == "agent" else " ",
        aged(memory.created_at),
    )
    text = own_words(memory.text, memory.title, width - right.cell_length - 3)
    return spread(Content.assemble(mark, " ", highlighted(text, entry.words)), right, width)


def detail(
    entry: ListedMemory,
    when: Sequence[Labelled] = (),
    usage: Usage | None = None,
    history: Sequence[Version] = (),
    *,
    numbers: bool = False,
) -> list[Block]:
    memory = entry.memory
    blocks: list[Block] = [muted(entry.matched)] if entry.matched else []
    if numbers and entry.figures:
        blocks.append(plain(entry.figures, "$accent"))
    if memory.title:
        blocks.append(plain(memory.title, "bold"))
    blocks.append(highlighted(markdown(memory.text), entry.words))
    for conflict in entry.conflicts[:_CONFLICTS_SHOWN]:
        other = conflict.sides[conflict.sides[0].memory_id == memory.id]
        headline = plain(f"! {tr(kind_of(conflict).headline)}", "$error")
        blocks += [BLANK, headline, quoted(line(other.text), "$error")]
    blocks += [BLANK, *(when or trigger_facts(memory)), *_facts(memory, usage)]
    if len(history) > 1:
        blocks += [BLANK, heading(tr("History"))]
        for step in steps(history)[:_STEPS_SHOWN]:
            blocks += [muted(f"{age(step.version.revision.at)} · ") + step.summary, *step.changes()]
        if len(history) > _STEPS_SHOWN:
            blocks.append(muted(tr("and {count} earlier", count=f"{len(history) - _STEPS_SHOWN:,}")))
    return blocks


def _facts(memory: Memory, usage: Usage | None) -> Iterator[Labelled]:
    states = {
        tr("forgotten"): memory.forgotten,
        tr("expired"): memory.expired,
        tr("pinned"): memory.pinned,
        tr("marked unhelpful"): memory.unhelpful,
        tr("cites a deleted file"): memory.stale,
    }
    if any(states.values()):
        yield Labelled(
            tr("State"), plain(", ".join(state for state, holds in states.items() if holds), "$warning")
        )
    author = plain(tr(", by an agent"), "$accent") if memory.created_by == "agent" else ""
    yield Labelled(tr("From"), Content.assemble(line(origin_name(memory.origin) or tr("elsewhere")), author))
    yield Labelled(tr("Used"), _use(usage) if usage else BLANK)
    values = {
        tr("Saved"): local_time(memory.created_at),
        tr("Expires"): local_time(memory.expires_at) if memory.expires_at else "",
        tr("Kind"): tr("{kind}, importance {level}", kind=translated(memory.kind), level=memory.importance),
        tr("Tags"): ", ".join(memory.tags),
        tr("Source"): memory.source,
        tr("Metadata"): json.dumps(memory.metadata, ensure_ascii=False) if memory.metadata else "",
        tr("Id"): memory.short_id,
    }
    yield from (Labelled(label, plain(value)) for label, value in values.items() if value)


def _use(usage: Usage) -> Content:
    if not usage.total:
        return muted(tr("never"))
    days = [now().date() - timedelta(days=ago) for ago in reversed(range(_DAYS_OF_USE))]
    chart = sparkline([usage.by_day.get(day, 0) for day in days])
    return Content.assemble(trn("{count} time", "{count} times", usage.total), "  ", (chart, "$primary"))
