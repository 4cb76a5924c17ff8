"""Draws candidates, conflicts and memories to tidy as rows of one list, and in full."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace
from textual.content import Content

from vmem.model.candidate import Candidate, Quotation
from vmem.model.conflict import Conflict
from vmem.model.health import Finding
from vmem.model.memory import LISTS, Memory
from vmem.model.query import Hit
from vmem.model.session import Said
from vmem.presentation.words import origin_name
from vmem_tui.language import age, phrase, tr, translated, trn
from vmem_tui.runtime.store_watcher import Waiting
from vmem_tui.widgets.diff import KINDS, kind_of, memory_diff, side_names
from vmem_tui.widgets.reader import BLANK, Block, Labelled, quoted
from vmem_tui.widgets.text import (
    UNREVIEWED,
    aged,
    heading,
    line,
    markdown,
    muted,
    neighbour,
    own_words,
    plain,
    speaker,
    spread,
)
from vmem_tui.widgets.triggers import trigger_facts

SOURCES: dict[str, str] = {
    "summarizer": phrase("Said in a session"),
    "promoter": phrase("Keeps coming up"),
    "invalidator": phrase("May be out of date"),
    "file": phrase("A followed file changed"),
    "agent": phrase("An agent's change to your rule"),
}
# The mark, its colour, and what is proposed.
_EFFECTS = {
    "add": ("+", "$success", phrase("Approving makes it your rule")),
    "replace": ("≈", "$accent", phrase("Approving makes it your rule, in place of the memories below")),
    "update": ("~", "$warning", phrase("Approving makes this the memory's wording")),
    "forget": ("-", "$error", phrase("vmem proposes to forget the memory")),
}
_UNTRUSTED = "▲"
# For each reason to tidy: its mark, its colour, its word in a row, and what it means.
_REASONS = {
    "overflow": ("≡", "$error", phrase("no room"), phrase("A rule that no longer fits the first block")),
    "unhelpful": ("↓", "$error", phrase("unhelpful"), phrase("Sent often, but marked unhelpful")),
    "no_file": ("∅", "$warning", phrase("no file"), phrase("A trigger that matches no file")),
    "unused": ("·", "$muted", phrase("unused"), phrase("Never sent in 90 days")),
}
_FIXES = {
    "forget": phrase("forget it"),
    "drop_files": phrase("drop the pattern"),
    "follow_files": phrase("use the new path"),
    "unpin": phrase("unpin it"),
}

Turns = Callable[[Quotation], Sequence[Said]]
"""Finds the messages around a quotation."""


LEGEND = (
    *_EFFECTS.values(),
    (_UNTRUSTED, "$warning", phrase("It rests on tool output or a fetched page")),
    ("×3", "$muted", phrase("It came up in that many sessions")),
    (UNREVIEWED.plain, "$warning", phrase("Unreviewed: your words, in use while they wait")),
    *((kind.mark, kind.colour, kind.headline) for kind in KINDS.values()),
    *((mark, colour, meaning) for mark, colour, _, meaning in _REASONS.values()),
)


def row(item: Waiting, width: int, *, home: str) -> Content:
    """Draw an item, naming its scope unless that is `home`."""
    if isinstance(item, Conflict):
        kind, side = kind_of(item), item.sides[0]
        mark, colour, text, title, scope = kind.mark, kind.colour, side.text, "", side.scope
        right = muted(f"{tr(kind.name)} ") + aged(max(each.at for each in item.sides))
    elif isinstance(item, Finding):
        mark, colour, word, _ = _REASONS[item.reason]
        text, title, scope = item.memory.text, item.memory.title, item.memory.scope
        right = muted(f"{tr(word)} ") + aged(item.memory.created_at)
    else:
        mark, colour, _ = (UNREVIEWED.plain, "$warning", "") if item.in_use else _EFFECTS[item.effect]
        text, title, scope = item.text, item.sets.get("title") or "", item.scope
        right = Content.assemble(
            (f"{_UNTRUSTED} " if item.untrusted else "", "$warning"),
            muted(f"×{len(item.sessions)} " if len(item.sessions) > 1 else ""),
            (f"{tr('sent {count}', count=item.times_sent)} " if item.times_sent else "", "$warning"),
            aged(item.updated_at),
        )
    where = line(scope, "$muted").truncate(width // 5 + 1, ellipsis=True) + " " if scope != home else BLANK
    words = own_words(text, title, width - right.cell_length - where.cell_length - 3)
    return spread(Content.assemble((f"{mark} ", f"bold {colour}"), words), where + right, width)


def searched(item: Waiting) -> list[str]:
    """Return the texts that a search looks in, the item's own first."""
    if isinstance(item, Conflict):
        return [side.text for side in item.sides]
    if isinstance(item, Finding):
        return [item.memory.content, tr(_REASONS[item.reason][2])]
    return [item.text, item.id, *item.trigger_items]


def answers(item: Waiting) -> tuple[str, str]:
    """Return what a yes and a no do to an item."""
    if isinstance(item, Conflict):
        return tr(side_names(item)[0][1]), tr("keep both")
    if isinstance(item, Finding):
        return tr(_FIXES[item.fix]) if item.fix else tr("give it a trigger"), tr("leave it")
    return (tr("forget it"), tr("leave it")) if item.effect == "forget" else (tr("approve"), tr("reject"))


def finding_detail(finding: Finding) -> list[Block]:
    why = plain(translated(finding.why), _REASONS[finding.reason][1].replace("$muted", "$warning"))
    return [why, quoted(markdown(finding.memory.content)), *trigger_facts(finding.memory)]


def candidate_detail(
    candidate: Candidate,
    targets: Sequence[Memory] = (),
    nearest: Sequence[Hit] = (),
    turns: Turns = lambda _: (),
) -> list[Block]:
    """Draw a candidate in full. Its text stays plain, since that is what a person approves."""
    mark, colour, effect = _EFFECTS[candidate.effect]
    title = candidate.sets.get("title") or next(
        (m.title for m in targets if candidate.effect == "update"), ""
    )
    blocks: list[Block] = [Labelled(tr("Title"), plain(title, "bold"))] if title else []
    blocks += [plain(candidate.text, "bold"), plain(f"{mark} {tr(effect)}", colour)]
    if candidate.in_use:
        times = candidate.times_sent
        sent = trn("Sent {count} time.", "Sent {count} times.", times) if times else ""
        blocks.append(UNREVIEWED + plain(f" {tr('In use while it waits.')} {sent}", "$warning"))
    if candidate.sets.get("pinned"):
        blocks.append(Labelled(tr("Pinned"), plain(tr("yes"), "$warning")))
    if candidate.sets.get("guard"):
        blocks.append(Labelled(tr("Guard"), plain(tr("not in force until you confirm it"), "$warning")))
    blocks += trigger_facts(candidate)
    if candidate.reason:
        blocks.append(muted(translated(candidate.reason)))
    if candidate.untrusted:
        blocks.append(plain(f"{_UNTRUSTED} {tr('It rests on tool output or a fetched page')}", "$warning"))
    if candidate.effect == "update":
        blocks += [
            each for memory in targets for each in (BLANK, *memory_diff(memory, _updated(memory, candidate)))
        ]
    if candidate.effect == "replace" and targets:
        blocks += [BLANK, heading(tr("Replaces"))]
        blocks += [quoted(muted(f"{memory.scope}  ") + plain(memory.content)) for memory in targets]
    # A quoted memory is the candidate's own text or one of its targets, which are shown as they are now.
    if evidence := [quote for quote in candidate.evidence if quote.role != "memory"]:
        quotations = [block for quote in evidence for block in _in_context(quote, turns(quote))]
        blocks += [BLANK, heading(tr("Evidence")), *quotations[:-1]]
    if others := [hit for hit in nearest if hit.memory.id not in candidate.targets]:
        blocks += [BLANK, heading(tr("Nearest memories"))]
        blocks += [quoted(line(hit.memory.text)) for hit in others]
    return [*blocks, BLANK, *_facts(candidate)]


def _updated(memory: Memory, candidate: Candidate) -> Memory:
    """Return the memory with the proposed text and, where the proposal is an exact edit, its triggers."""
    if candidate.source not in ("agent", "file"):
        return replace(memory, text=candidate.text)
    fields = {name: getattr(candidate, name) for name in ("text", "kind", *LISTS)}
    return replace(memory, title=candidate.sets.get("title", memory.title) or "", **fields)


def _in_context(quote: Quotation, turns: Sequence[Said]) -> list[Block]:
    place = next((at for at, said in enumerate(turns) if said.message == quote.message), None)
    if place is None:
        return [_quote(quote), BLANK]
    before = [neighbour(said, 90) for said in turns[:place]]
    return [*before, _quote(quote), *map(neighbour, turns[place + 1 :]), BLANK]


def _quote(quote: Quotation) -> Block:
    colour = "$warning" if quote.untrusted else "$muted"
    about = " · ".join([speaker(quote.role), *([age(quote.at)] if quote.at else [])])
    text = Content.assemble(line(about, colour), "\n", plain(quote.text))
    return quoted(text, "$warning" if quote.untrusted else "$frame")


def _facts(candidate: Candidate) -> Iterator[Labelled]:
    kind = tr("{kind}, importance {level}", kind=translated(candidate.kind), level=candidate.importance)
    values = {
        tr("Scope"): candidate.scope,
        tr("Kind"): kind,
        tr("From"): origin_name(candidate.origin),
        tr("Id"): candidate.short_id,
    }
    yield from (Labelled(label, plain(value)) for label, value in values.items() if value)
