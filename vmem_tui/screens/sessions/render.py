"""Draws sessions, their messages and receipts, and the notes in those, as rows and in full."""

from collections.abc import Iterator, Sequence

from textual.content import Content

from vmem.engine import Engine
from vmem.model.injection import TOPICS, Receipt
from vmem.model.session import EARLIER_SESSION, Said
from vmem.presentation import reasons
from vmem.presentation.words import local_time, origin_name
from vmem_tui.language import phrase, sentences, tr, translated, trn
from vmem_tui.screens.sessions.timeline import ListedNote, SessionOrStep, SessionRow, SessionStep
from vmem_tui.widgets.reader import BLANK, Block, Labelled, quoted
from vmem_tui.widgets.text import (
    UNREVIEWED,
    aged,
    flattened,
    heading,
    highlighted,
    line,
    markdown,
    muted,
    neighbour,
    own_words,
    plain,
    speaker,
    spread,
)

_SENT, _HELD = plain("● ", "$success"), muted("○ ")
_SPEAKERS = {"user": ("› ", "bold $primary"), "assistant": ("◆ ", "$accent")}
_REFERENCES = {
    "summary": phrase("Session summary"),
    EARLIER_SESSION: phrase("Earlier session"),
    "snapshot": phrase("Snapshot"),
    "passage": phrase("Document"),
    TOPICS: phrase("Topics of what was left out"),
}
# Each moment's word in a row, and its colour.
_MOMENTS = {
    "start": (phrase("start"), "$muted"),
    "read": (phrase("read"), "$primary"),
    "edit": (phrase("edit"), "$primary"),
    "command": (phrase("ran"), "$accent"),
    "failure": (phrase("failed"), "$error"),
    "guard": (phrase("refused"), "$warning"),
    "collection": (phrase("collection"), "$muted"),
}
_MESSAGES_PREVIEWED = 20
_ROOM_FOR_THE_HOST = 70


LEGEND = (
    ("›", "$primary", phrase("You")),
    ("◆", "$accent", phrase("The agent")),
    ("●", "$success", phrase("Went in")),
    ("○", "$muted", phrase("Held back")),
    ("↳", "$muted", phrase("For a subagent")),
)


def is_prompt(event: SessionStep) -> bool:
    if event.said:
        return event.said.role == "user"
    return event.receipt is not None and event.receipt.moment not in _MOMENTS


def row(shown: SessionOrStep, width: int, sought: Sequence[str]) -> Content:
    if isinstance(shown, SessionRow):
        host = origin_name(shown.host) if width >= _ROOM_FOR_THE_HOST else ""
        cost = f" {_tokens(shown.tokens)}" if shown.receipts else ""
        goal = flattened(shown.text) if shown.text else muted(tr("(prompt not kept)"))
        return spread(goal, line(f"{host}{cost}", "$muted") + " " + aged(shown.at), width)
    receipt = shown.receipt
    text = highlighted(flattened(shown.text) if shown.said else line(shown.text), sought)
    if receipt and receipt.moment in _MOMENTS:
        word, colour = _MOMENTS[receipt.moment]
        lead = Content.assemble(muted("↳ " if receipt.agent else "  "), plain(f"{tr(word)} ", colour))
    else:
        lead = plain(*_SPEAKERS["user" if is_prompt(shown) else "assistant"])
        text = text or muted(tr("(prompt not kept)"))
    return spread(lead + text, (_outcome(receipt) + " " if receipt else BLANK) + aged(shown.at), width)


def note_row(note: ListedNote, width: int) -> Content:
    memory, went_in = note.memory, bool(note.line.tier)
    since = plain(f"{state} ", "$warning") if (state := _since(note)) else BLANK
    cost = _tokens(note.line.tokens) if went_in else translated(reasons.outcome(note.line))
    right = since + muted(cost)
    text = (
        own_words(memory.text, memory.title, width - right.cell_length - 3) if memory else line(_text(note))
    )
    gone = memory.forgotten if memory else not note.reference and note.line.kind != TOPICS
    mark = UNREVIEWED + " " if memory and memory.unreviewed and not memory.forgotten else BLANK
    text = text.stylize("strike $muted" if gone else "" if went_in else "$muted")
    return spread((_SENT if went_in else _HELD) + mark + text, right, width)


def origin(shown: SessionOrStep) -> str:
    if isinstance(shown, SessionRow):
        host = shown.host
    else:
        host = shown.said.host if shown.said else shown.receipts[0].origin
    return f"{origin_name(host)} · {local_time(shown.at)}"


def tally(shown: SessionOrStep) -> tuple[str, str]:
    """Return the title and the subtitle of the list of its notes."""
    sent, tokens = sum(len(each.sent) for each in shown.receipts), sum(each.tokens for each in shown.receipts)
    if isinstance(shown, SessionRow) or (receipt := shown.receipt) is None:
        return tr("{sent} in this session", sent=sent), tr("{count} tok", count=f"{tokens:,}")
    return (
        tr("{sent} in · {held} held back", sent=sent, held=len(receipt.held) + receipt.unlisted),
        tr("{used} of {budget} tokens", used=f"{tokens:,}", budget=f"{receipt.budget:,}"),
    )


def detail(
    engine: Engine,
    shown: SessionOrStep,
    notes: Sequence[ListedNote],
    sought: Sequence[str],
    *,
    preview: bool,
    numbers: bool,
) -> list[Block]:
    """Draw a row in full. It reads messages, so call it in a thread."""
    if isinstance(shown, SessionRow):
        count = muted(trn("{count} message", "{count} messages", shown.messages))
        opening = engine.conversations.read(shown.id, _MESSAGES_PREVIEWED)
        messages = [_message(said, said.text[:600], ()) for said in opening]
        ids = _ids(shown.id, None) if numbers else ()
        return [*ids, *([count, *messages] if messages else [plain(shown.text, "bold")])]
    blocks: list[Block] = list(_ids(shown.session, shown.receipt)) if numbers and not preview else []
    if shown.receipt:
        occasion = [] if preview or not shown.text else [plain(shown.text, "bold")]
        return [*blocks, *occasion, *_receipt(shown.receipt, notes, preview, numbers)]
    assert shown.said
    turns = engine.conversations.around(shown.session, shown.said.message)
    place = turns.index(shown.said) if shown.said in turns else 0
    # One short line comes before it, so that the message is in view on the smallest screen.
    before = [neighbour(said, 100) for said in turns[:place][-1:]]
    after = [block for said in turns[place + 1 :] for block in (BLANK, neighbour(said, 600))]
    return [*blocks, *before, _message(shown.said, shown.text, sought), *after]


def note_detail(note: ListedNote, *, numbers: bool, brief: bool = False) -> list[Block]:
    sent, since = note.line, _since(note)
    how = translated(reasons.outcome(sent))
    went_in = trn("Went in: {how}, {count} token", "Went in: {how}, {count} tokens", sent.tokens, how=how)
    figures = ", ".join(map(translated, reasons.figures(sent.evidence))) if numbers else ""
    as_sent: list[Block] = [quoted(plain(sent.text), "$success")] if sent.text and not brief else []
    text = _text(note)
    now = (lambda width: [flattened(text).truncate(width, ellipsis=True)]) if brief else plain(text)
    return [
        heading(went_in) if sent.tier else plain(tr("Held back"), "bold $muted"),
        *([now] if brief else []),
        muted(sentences(reasons.why_sent(sent))),
        *([plain(figures, "$accent")] if figures else []),
        *as_sent,
        *([plain(tr("Since then: {state}", state=since), "$warning")] if since else []),
        *([now] if not brief and (since or not as_sent) else []),
    ]


def _receipt(receipt: Receipt, notes: Sequence[ListedNote], preview: bool, numbers: bool) -> Iterator[Block]:
    if receipt.keyword_only:
        yield plain(tr("The model was not ready, so only keywords were searched."), "$warning")
    if receipt.text:
        yield muted(tr("It would be sent this:") if preview else tr("Exactly this was sent:"))
        yield quoted(plain(receipt.text), "$success")
    elif not notes:
        yield muted(
            tr("Injection was paused.") if receipt.paused else tr("No memory came close, so nothing went in.")
        )
    for note in notes:
        yield from (BLANK, *note_detail(note, numbers=numbers, brief=True))
    if receipt.unlisted:
        others = trn("{count} other note held back.", "{count} other notes held back.", receipt.unlisted)
        yield from (BLANK, muted(others))


def _ids(session: str, receipt: Receipt | None) -> Iterator[Labelled]:
    facts: dict[str, str | None] = {tr("Session"): session}
    if receipt:
        facts |= {tr("Scope"): receipt.scope, tr("Subagent"): receipt.agent}
    return (Labelled(label, line(value, "$accent")) for label, value in facts.items() if value)


def _message(said: Said, text: str, sought: Sequence[str]) -> Block:
    colour = "$primary" if said.role == "user" else "$accent"
    words = highlighted(markdown(text), sought)
    return quoted(Content.assemble(line(speaker(said.role), f"bold {colour}"), "\n", words), colour)


def _outcome(receipt: Receipt) -> Content:
    if receipt.paused:
        return plain(tr("paused"), "$warning")
    if receipt.sent:
        return Content.assemble((f"{len(receipt.sent)}● ", "$success"), muted(_tokens(receipt.tokens)))
    return muted(tr("nothing"))


def _tokens(count: int) -> str:
    return tr("{count} tok", count=f"{count:>4,}")


def _text(note: ListedNote) -> str:
    if note.line.kind == "memory":
        return note.memory.text if note.memory else tr("(purged)")
    kind = tr(_REFERENCES.get(note.line.kind, note.line.kind))
    if note.line.kind == TOPICS:
        return kind
    if note.reference is None:
        return tr("{kind}, no longer kept", kind=kind)
    return f"{' · '.join(filter(None, (kind, origin_name(note.reference.source))))}:\n{note.reference.text}"


def _since(note: ListedNote) -> str:
    """Say what has happened to the memory since."""
    if (memory := note.memory) is None:
        return tr("purged") if note.line.kind == "memory" else ""
    states = {
        tr("no longer in use"): memory.forgotten and memory.unreviewed,
        tr("forgotten"): memory.forgotten,
        tr("expired"): memory.expired,
        tr("approved"): memory.id != note.line.memory_id,
        tr("unhelpful"): memory.unhelpful and note.line.held_back != "demoted",
        tr("changed"): memory.version != note.line.version,
    }
    return next((state for state, holds in states.items() if holds), "")
