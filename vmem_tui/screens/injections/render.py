"""Draws sessions, their receipts and the notes in them, as rows and in full."""

from textual.content import Content

from vmem.model.injection import TOPICS, Receipt
from vmem.presentation.words import local_time
from vmem.text.display import one_line
from vmem_tui.language import phrase, tr, trn
from vmem_tui.language.engine_words import translated, why_sent
from vmem_tui.screens.injections.timeline import Note, Row, Session
from vmem_tui.widgets.reader import BLANK, Block, Fact, quoted
from vmem_tui.widgets.text import aged, heading, line, muted, plain, spread

_SENT, _HELD = plain("● ", "$success"), muted("○ ")
_TIERS = {
    "pinned": phrase("pinned"),
    "standing": phrase("at the start"),
    "relevant": phrase("in full"),
    "pointer": phrase("as a pointer"),
    "corrected": phrase("as a correction"),
    "withdrawn": phrase("as withdrawn"),
}
_REFERENCES = {
    "summary": phrase("Session summary"),
    "snapshot": phrase("Snapshot"),
    "passage": phrase("Document"),
    TOPICS: phrase("Topics of what was left out"),
}
# Each moment's word in a row, and its colour.
_MOMENTS = {
    "start": (phrase("start"), "$muted"),
    "prompt": (phrase("prompt"), "$muted"),
    "read": (phrase("read"), "$primary"),
    "edit": (phrase("edit"), "$primary"),
    "command": (phrase("ran"), "$accent"),
    "failure": (phrase("failed"), "$error"),
    "guard": (phrase("refused"), "$warning"),
    "collection": (phrase("collection"), "$muted"),
}


def legend() -> list[Fact]:
    return [
        Fact("●", plain(tr("Went in")), "$success"),
        Fact("○", plain(tr("Held back"))),
        Fact("↳", plain(tr("For a subagent"))),
    ]


def row(shown: Row, width: int, *, with_scope: bool) -> Content:
    if isinstance(shown, Session):
        latest = shown.receipts[0]
        name = f"{latest.origin} · {latest.scope}" if with_scope else latest.origin
        label = line(name, "bold $primary") + line(latest.session or tr("no session"), "$muted").pad_left(1)
        return spread(label, plain(_tokens(shown.tokens), "bold"), width)
    if shown.paused:
        outcome = plain(tr("paused"), "$warning")
    elif shown.sent:
        outcome = Content.assemble((f"{len(shown.sent)}● ", "$success"), muted(_tokens(shown.tokens)))
    else:
        outcome = muted(tr("nothing"))
    word, colour = _MOMENTS.get(shown.moment or "prompt", (shown.moment, "$muted"))
    moment = plain(f"{tr(word)} ", colour) if word != "prompt" else ""
    left = Content.assemble(
        aged(shown.at), muted(" ↳ " if shown.agent else " "), moment, line(_occasion(shown))
    )
    return spread(left, outcome, width)


def note_row(note: Note, width: int) -> Content:
    gone = note.memory.forgotten if note.memory else note.reference is None and note.line.kind != TOPICS
    text = line(_text(note), "strike $muted" if gone else "" if note.line.tier else "$muted")
    since = plain(f"{state} ", "$warning") if (state := _since(note)) else ""
    cost = _tokens(note.line.tokens) if note.line.tier else ""
    right = Content.assemble(since, muted(f"{_outcome(note)}{cost}"))
    return spread((_SENT if note.line.tier else _HELD) + text, right, width)


def detail(shown: Row, notes: list[Note], *, preview: bool) -> list[Block]:
    if isinstance(shown, Session):
        return _session_detail(shown)
    blocks: list[Block] = [plain(_occasion(shown), "bold")] if _occasion(shown) and not preview else []
    if shown.keyword_only:
        blocks.append(plain(tr("The model was not ready, so only keywords were searched."), "$warning"))
    if shown.text:
        title = tr("It would be sent this:") if preview else tr("Exactly this was sent:")
        blocks += [muted(title), quoted(plain(shown.text), "$success"), BLANK]
    facts = {
        tr("Moment"): tr(_MOMENTS.get(shown.moment, (shown.moment,))[0]),
        tr("From"): f"{shown.origin} · {shown.scope}",
        tr("Session"): shown.session,
        tr("Subagent"): shown.agent,
        tr("When"): local_time(shown.at),
    }
    blocks += [Fact(label, line(value)) for label, value in facts.items() if value and not preview]
    for note in notes:
        blocks += [BLANK, *note_detail(note, brief=bool(shown.text))]
    if shown.unlisted:
        others = trn("{count} other note held back.", "{count} other notes held back.", shown.unlisted)
        blocks += [BLANK, muted(others)]
    return blocks


def note_detail(note: Note, *, brief: bool = False) -> list[Block]:
    sent, outcome, since = note.line, _outcome(note), _since(note)
    went_in = trn("Went in: {how}, {count} token", "Went in: {how}, {count} tokens", sent.tokens, how=outcome)
    demoted = tr("It was marked unhelpful or cites a deleted file, so it goes in only on a strong match.")
    as_sent: list[Block] = [quoted(plain(sent.text), "$success")] if sent.text and not brief else []
    now = line(one_line(_text(note), 120)) if brief else plain(_text(note))
    return [
        heading(went_in) if sent.tier else plain(tr("Held back: {why}", why=outcome), "bold $muted"),
        *([muted(tr("Why: {reason}", reason=why))] if (why := why_sent(sent)) else []),
        *([muted(demoted)] if sent.held_back == "demoted" else []),
        *as_sent,
        *([plain(tr("Since then: {state}", state=since), "$warning")] if since else []),
        *([now] if since or not as_sent else []),
    ]


def _session_detail(session: Session) -> list[Block]:
    latest, first = session.receipts[0], session.receipts[-1]
    facts = {
        tr("Tokens"): f"{session.tokens:,}",
        tr("From"): f"{latest.origin} · {latest.scope}",
        tr("Session"): latest.session,
        tr("When"): f"{local_time(first.at)} – {local_time(latest.at)}",
    }
    return [Fact(label, line(value)) for label, value in facts.items() if value]


def _occasion(receipt: Receipt) -> str:
    """Return the command, the files or the prompt that the receipt is for."""
    if action := receipt.action:
        return action.command or " ".join(action.files)
    return receipt.prompt or ("" if receipt.moment == "start" else tr("(prompt not kept)"))


def _tokens(count: int) -> str:
    return tr("{count} tok", count=f"{count:>4,}")


def _text(note: Note) -> str:
    if note.line.kind == "memory":
        return note.memory.content if note.memory else tr("(purged)")
    kind = tr(_REFERENCES.get(note.line.kind, note.line.kind))
    if note.line.kind == TOPICS:
        return kind
    if note.reference is None:
        return tr("{kind}, no longer kept", kind=kind)
    return f"{' · '.join(filter(None, (kind, note.reference.source)))}:\n{note.reference.text}"


def _outcome(note: Note) -> str:
    tier = note.line.tier or ""
    return translated(note.line.held_back or "") or tr(_TIERS.get(tier, tier))


def _since(note: Note) -> str:
    """Say what has happened to the memory since."""
    if (memory := note.memory) is None:
        return tr("purged") if note.line.kind == "memory" else ""
    states = {
        tr("forgotten"): memory.forgotten,
        tr("expired"): memory.expired,
        tr("unhelpful"): memory.unhelpful and note.line.held_back != "demoted",
        tr("changed"): memory.version != note.line.version,
    }
    return next((state for state, holds in states.items() if holds), "")
