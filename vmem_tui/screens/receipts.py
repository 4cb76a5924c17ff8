"""A receipt, and the notes that it names, as rows and in full."""

from dataclasses import dataclass

from textual.content import Content

from vmem.engine import Engine
from vmem.model.injection import Receipt, ReceiptLine
from vmem.model.memory import Memory
from vmem.model.session import Reference
from vmem.presentation.words import local_time
from vmem_tui.language import phrase, tr, trn
from vmem_tui.language.engine_words import translated
from vmem_tui.language.matches import why_matched
from vmem_tui.widgets.reader import BLANK, Block, Fact
from vmem_tui.widgets.text import aged, heading, line, muted, plain, spread

_SENT, _HELD = plain("● ", "$success"), muted("○ ")
_TIERS = {
    "pinned": phrase("pinned"),
    "relevant": phrase("in full"),
    "pointer": phrase("as a pointer"),
    "corrected": phrase("as a correction"),
    "withdrawn": phrase("as withdrawn"),
}
_REFERENCES = {
    "summary": phrase("Session summary"),
    "snapshot": phrase("Snapshot"),
    "passage": phrase("Document"),
}


@dataclass(frozen=True)
class Note:
    line: ReceiptLine
    memory: Memory | None
    """As it is now. None if it has been purged, or the line is not a memory's."""
    reference: Reference | None = None

    @property
    def text(self) -> str:
        if self.line.kind == "memory":
            return self.memory.content if self.memory else tr("(purged)")
        kind = tr(_REFERENCES.get(self.line.kind, self.line.kind))
        if self.reference is None:
            return tr("{kind}, no longer kept", kind=kind)
        return f"{' · '.join(filter(None, (kind, self.reference.source)))}:\n{self.reference.text}"

    @property
    def id(self) -> str:
        return self.line.memory_id

    @property
    def outcome(self) -> str:
        return translated(self.line.held_back or "") or tr(
            _TIERS.get(self.line.tier or "", self.line.tier or "")
        )

    @property
    def since(self) -> str:
        """What has happened to the memory since."""
        if self.memory is None:
            return tr("purged") if self.line.kind == "memory" else ""
        states = {
            tr("forgotten"): self.memory.forgotten,
            tr("expired"): self.memory.expired,
            tr("unhelpful"): self.memory.unhelpful and self.line.held_back != "demoted",
            tr("changed"): self.memory.version != self.line.version,
        }
        return next((state for state, holds in states.items() if holds), "")


def legend() -> list[Fact]:
    return [Fact("●", plain(tr("Went in")), "$success"), Fact("○", plain(tr("Held back")))]


def read_notes(engine: Engine, receipt: Receipt) -> list[Note]:
    memories = engine.catalog.existing([each.memory_id for each in receipt.lines])
    return [
        Note(each, memories.get(each.memory_id))
        if each.kind == "memory"
        else Note(each, None, next(iter(engine.references.find(each.memory_id)), None))
        for each in receipt.lines
    ]


def receipt_row(receipt: Receipt, width: int, *, with_scope: bool) -> Content:
    prompt = line(receipt.prompt) if receipt.prompt else muted(tr("(prompt not kept)"))
    if receipt.paused:
        outcome = plain(tr("paused"), "$warning")
    elif receipt.sent:
        outcome = Content.assemble(
            (f"{len(receipt.sent)}● ", "$success"), muted(tr("{count} tok", count=f"{receipt.tokens:>4}"))
        )
    else:
        outcome = muted(tr("nothing"))
    scope = line(receipt.scope, "$muted").truncate(12, ellipsis=True) + " " if with_scope else ""
    return spread(aged(receipt.at) + " " + prompt, Content.assemble(scope, outcome), width)


def note_row(note: Note, width: int) -> Content:
    gone = note.memory.forgotten if note.memory else note.reference is None
    style = "strike $muted" if gone else "" if note.line.tier else "$muted"
    text = line(note.text, style)
    since = plain(f"{note.since} ", "$warning") if note.since else ""
    cost = tr("{count} tok", count=f"{note.line.tokens:>4}") if note.line.tier else ""
    right = Content.assemble(since, muted(f"{note.outcome}{cost}"))
    return spread((_SENT if note.line.tier else _HELD) + text, right, width)


def receipt_detail(receipt: Receipt, notes: list[Note], *, preview: bool) -> list[Block]:
    blocks: list[Block] = [plain(receipt.prompt, "bold")] if receipt.prompt and not preview else []
    blocks.append(
        Fact(
            tr("Tokens"),
            plain(tr("{done} of {total}", done=f"{receipt.tokens:,}", total=f"{receipt.budget:,}")),
        )
    )
    if not preview:
        blocks.append(Fact(tr("From"), line(f"{receipt.origin} · {receipt.scope}")))
        if receipt.session:
            blocks.append(Fact(tr("Session"), line(receipt.session)))
        blocks.append(Fact(tr("When"), plain(local_time(receipt.at))))
    if receipt.keyword_only:
        blocks.append(plain(tr("The model was not ready, so only keywords were searched."), "$warning"))
    for note in notes:
        blocks += [BLANK, *note_detail(note)]
    if receipt.unlisted:
        blocks += [
            BLANK,
            muted(trn("{count} other note held back.", "{count} other notes held back.", receipt.unlisted)),
        ]
    return blocks


def note_detail(note: Note) -> list[Block]:
    sent = note.line
    verdict = (
        trn(
            "Went in: {how}, {count} token",
            "Went in: {how}, {count} tokens",
            sent.tokens,
            how=note.outcome,
        )
        if sent.tier
        else tr("Held back: {why}", why=note.outcome)
    )
    demoted = tr("It was marked unhelpful or cites a deleted file, so it goes in only on a strong match.")
    since = [plain(tr("Since then: {state}", state=note.since), "$warning")] if note.since else []
    return [
        heading(verdict) if sent.tier else plain(verdict, "bold $muted"),
        muted(tr("Why: {reason}", reason=why_matched(sent.why, sent.strength))),
        *([muted(demoted)] if sent.held_back == "demoted" else []),
        *since,
        plain(note.text),
    ]
