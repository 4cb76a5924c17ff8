"""A candidate as a row of the list, and in full."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace
from textual.content import Content

from vmem.model.candidate import Candidate, Quotation, Source
from vmem.model.memory import LISTS, Memory
from vmem.model.query import Hit
from vmem.model.session import Said
from vmem_tui.language import phrase, tr
from vmem_tui.language.engine_words import age, translated
from vmem_tui.widgets.diff import memory_diff
from vmem_tui.widgets.reader import BLANK, Block, Fact, quoted
from vmem_tui.widgets.text import aged, heading, line, muted, neighbour, plain, speaker, spread
from vmem_tui.widgets.triggers import trigger_facts

SOURCES: dict[Source, str] = {
    "summarizer": phrase("Said in a session"),
    "promoter": phrase("Keeps coming up"),
    "invalidator": phrase("May be out of date"),
    "file": phrase("A followed file changed"),
    "agent": phrase("An agent's change to your rule"),
}
# The mark, its colour, and what approving does.
_EFFECTS = {
    "add": ("+", "$success", phrase("Approving saves it")),
    "replace": ("≈", "$accent", phrase("Approving saves it in place of the memories below")),
    "update": ("~", "$warning", phrase("Approving rewrites the memory")),
    "forget": ("-", "$error", phrase("Approving forgets the memory")),
}
_UNTRUSTED = "▲"

Turns = Callable[[Quotation], Sequence[Said]]
"""Finds the messages around a quotation."""


def legend() -> list[Fact]:
    return [
        *(Fact(mark, plain(tr(meaning)), colour) for mark, colour, meaning in _EFFECTS.values()),
        Fact(_UNTRUSTED, plain(tr("It rests on tool output or a fetched page")), "$warning"),
        Fact("×3", plain(tr("It came up in that many sessions"))),
    ]


def row(candidate: Candidate, width: int, *, with_scope: bool) -> Content:
    mark, colour, _ = _EFFECTS[candidate.effect]
    sessions = len(candidate.sessions)
    right = Content.assemble(
        (f"{_UNTRUSTED} " if candidate.untrusted else "", "$warning"),
        muted(f"×{sessions} " if sessions > 1 else ""),
        line(candidate.scope if with_scope else "", "$muted").truncate(width // 5 + 1, ellipsis=True),
        " " if with_scope else "",
        aged(candidate.updated_at),
    )
    return spread(Content.assemble((f"{mark} ", f"bold {colour}"), line(candidate.text)), right, width)


def detail(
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
    blocks: list[Block] = [Fact(tr("Title"), plain(title, "bold"))] if title else []
    blocks += [plain(candidate.text, "bold"), plain(f"{mark} {tr(effect)}", colour)]
    if candidate.sets.get("pinned"):
        blocks.append(Fact(tr("Pinned"), plain(tr("yes"), "$warning")))
    if candidate.sets.get("guard"):
        blocks.append(Fact(tr("Guard"), plain(tr("not in force until you confirm it"), "$warning")))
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
        blocks += [quoted(muted(f"{hit.memory.short_id}  ") + line(hit.memory.content)) for hit in others]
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
    return [*map(neighbour, turns[:place]), _quote(quote), *map(neighbour, turns[place + 1 :]), BLANK]


def _quote(quote: Quotation) -> Block:
    colour = "$warning" if quote.untrusted else "$muted"
    about = " · ".join([speaker(quote.role), *([age(quote.at)] if quote.at else [])])
    text = Content.assemble(line(about, colour), "\n", plain(quote.text))
    return quoted(text, "$warning" if quote.untrusted else "$frame")


def _facts(candidate: Candidate) -> Iterator[Fact]:
    kind = tr("{kind}, importance {level}", kind=translated(candidate.kind), level=candidate.importance)
    values = {
        tr("Scope"): candidate.scope,
        tr("Kind"): kind,
        tr("From"): candidate.origin,
        tr("Id"): candidate.short_id,
    }
    yield from (Fact(label, plain(value)) for label, value in values.items() if value)
