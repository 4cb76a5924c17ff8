"""A receipt, and the notes that it names, as rows and in full."""

from dataclasses import dataclass

from textual.content import Content

from vmem.engine import Engine
from vmem.model.action import counted
from vmem.model.injection import Receipt, ReceiptLine
from vmem.model.memory import Memory
from vmem.presentation.words import age, local_time
from vmem_tui.widgets.reader import BLANK, Block, Fact
from vmem_tui.widgets.text import heading, line, muted, plain, spread

LEGEND = (Fact("●", plain("Went in"), "$success"), Fact("○", plain("Held back")))
_SENT, _HELD = (Content.assemble((f"{fact.label} ", fact.label_style)) for fact in LEGEND)
_TIERS = {"relevant": "in full", "pointer": "as a pointer", "corrected": "as a correction"}


@dataclass(frozen=True)
class Note:
    line: ReceiptLine
    memory: Memory | None
    """As it is now. None if it has been purged."""

    @property
    def id(self) -> str:
        return self.line.memory_id

    @property
    def fate(self) -> str:
        return self.line.held_back or _TIERS.get(self.line.tier or "", self.line.tier or "")

    @property
    def since(self) -> str:
        """What has happened to the memory since."""
        if self.memory is None:
            return "purged"
        states = {
            "forgotten": self.memory.forgotten,
            "expired": self.memory.expired,
            "unhelpful": self.memory.unhelpful,
            "changed": self.memory.version != self.line.version,
        }
        return next((state for state, holds in states.items() if holds), "")


def read_notes(engine: Engine, receipt: Receipt) -> list[Note]:
    memories = engine.catalog.existing([each.memory_id for each in receipt.lines])
    return [Note(each, memories.get(each.memory_id)) for each in receipt.lines]


def receipt_row(receipt: Receipt, width: int, *, with_scope: bool) -> Content:
    prompt = line(receipt.prompt) if receipt.prompt else muted("(prompt not kept)")
    if receipt.paused:
        outcome = plain("paused", "$warning")
    elif receipt.sent:
        outcome = Content.assemble((f"{len(receipt.sent)}● ", "$success"), muted(f"{receipt.tokens:>4} tok"))
    else:
        outcome = muted("nothing")
    scope = line(receipt.scope, "$muted").truncate(12, ellipsis=True) + " " if with_scope else ""
    return spread(muted(f"{age(receipt.at):>3} ") + prompt, Content.assemble(scope, outcome), width)


def note_row(note: Note, width: int) -> Content:
    gone = note.memory is None or note.memory.forgotten
    style = "strike $muted" if gone else "" if note.line.tier else "$muted"
    text = line(note.memory.content if note.memory else "(purged)", style)
    since = plain(f"{note.since} ", "$warning") if note.since else ""
    cost = f" {note.line.tokens:>3} tok" if note.line.tier else ""
    right = Content.assemble(since, muted(f"{note.fate}{cost}"))
    return spread((_SENT if note.line.tier else _HELD) + text, right, width)


def receipt_detail(receipt: Receipt, notes: list[Note], *, preview: bool) -> list[Block]:
    blocks: list[Block] = [plain(receipt.prompt, "bold")] if receipt.prompt and not preview else []
    blocks.append(Fact("Tokens", plain(f"{receipt.tokens:,} of {receipt.budget:,}")))
    if not preview:
        session = f", session {receipt.session}" if receipt.session else ""
        blocks.append(Fact("From", line(f"{receipt.origin} in {receipt.scope}{session}")))
        blocks.append(Fact("When", plain(local_time(receipt.at))))
    if receipt.keyword_only:
        blocks.append(plain("The model was not ready, so only keywords were searched.", "$warning"))
    for note in notes:
        blocks += [BLANK, *note_detail(note)]
    if receipt.unlisted:
        blocks += [BLANK, muted(f"{counted(receipt.unlisted, 'other note')} held back.")]
    return blocks


def note_detail(note: Note) -> list[Block]:
    sent = note.line
    verdict = (
        f"Went in: {note.fate}, {counted(sent.tokens, 'token')}" if sent.tier else f"Held back: {note.fate}"
    )
    strength = f"; a {sent.strength} match" if sent.strength else ""
    since = [plain(f"Since then: {note.since}", "$warning")] if note.since else []
    return [
        heading(verdict) if sent.tier else plain(verdict, "bold $muted"),
        muted(f"Why: {sent.why}{strength}"),
        *since,
        *([plain(note.memory.content)] if note.memory else []),
    ]
