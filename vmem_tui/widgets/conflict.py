"""Two sides of anything that a person must decide between, with what differs marked in each."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from msgspec import Struct
from textual.content import Content

from vmem.model.conflict import Conflict, Side
from vmem.presentation.words import local_time, origin_name
from vmem_tui import keys
from vmem_tui.language import phrase, tr
from vmem_tui.language.engine_words import translated
from vmem_tui.widgets.diff import side_by_side
from vmem_tui.widgets.reader import BLANK, Block
from vmem_tui.widgets.text import line, muted, plain, wrap
from vmem_tui.workbench import Workbench

_ROOM_FOR_TWO_COLUMNS = 72
_COLOURS = ("$primary", "$accent")


class _Kind(Struct, frozen=True):
    mark: str
    colour: str
    name: str
    headline: str


KINDS = {
    "disagree": _Kind("!", "$error", phrase("disagree"), phrase("These disagree")),
    "same": _Kind("=", "$muted", phrase("alike"), phrase("Probably the same")),
    "edit": _Kind("⇄", "$warning", phrase("edits"), phrase("Changed in two places at once")),
    "document": _Kind("§", "$warning", phrase("document"), phrase("A document says otherwise")),
}
_OTHER = _Kind("?", "$warning", phrase("conflict"), phrase("These conflict"))
# A side's title, and the hint for choosing it.
_NEWER, _OLDER = (phrase("Newer"), phrase("keep newer")), (phrase("Older"), phrase("keep older"))
_WINNER, _LOSER = (
    (phrase("In force"), phrase("keep this one")),
    (phrase("Set aside"), phrase("take the other")),
)
_DOCUMENT = (phrase("Document"), phrase("trust document"))
_MEMORY = (phrase("Memory"), phrase("trust memory"))


def kind_of(conflict: Conflict) -> _Kind:
    return KINDS.get(conflict.kind, _OTHER)


def side_names(conflict: Conflict) -> Sequence[tuple[str, str]]:
    if conflict.kind == "document" and any(side.memory_id for side in conflict.sides):
        return [_MEMORY if side.memory_id else _DOCUMENT for side in conflict.sides]
    return (_WINNER, _LOSER) if conflict.kind == "edit" else (_NEWER, _OLDER)


def conflict_blocks(
    workbench: Workbench,
    conflict: Conflict,
    titles: Sequence[str] = (),
    chosen: Sequence[bool] = (False, False),
) -> list[Block]:
    """Draw both sides: in two columns where they fit, else one above the other."""
    kind = kind_of(conflict)
    titles = titles or [tr(title) for title, _ in side_names(conflict)]
    left, right = conflict.sides
    texts = side_by_side(left.text, right.text, [f"bold {c} on {c} 18%" for c in _COLOURS])
    labels = [workbench.key(binding) for binding in (keys.KEEP_LEFT, keys.KEEP_RIGHT)]

    def column(place: int, width: int) -> list[Content]:
        colour, side = _COLOURS[place], conflict.sides[place]
        title = Content.assemble(
            line(f"{labels[place]} {titles[place]}", f"bold {colour}"),
            (" ✓" if chosen[place] else "", "bold $success"),
            "  ",
            _about(side),
        )
        lines = [piece for text in (title, texts[place]) for piece in wrap(text, width - 2)]
        return [Content.assemble(("▎ ", colour), piece) for piece in lines]

    def draw(width: int) -> list[Content]:
        if width < _ROOM_FOR_TWO_COLUMNS:
            return [*column(0, width), BLANK, *column(1, width)]
        half = (width - 2) // 2
        pairs = zip_longest(column(0, half), column(1, half), fillvalue=BLANK)
        return [left.truncate(half + 2, pad=True) + right for left, right in pairs]

    def gap(width: int) -> list[Content]:
        return [BLANK] if width >= _ROOM_FOR_TWO_COLUMNS else []

    reason = muted(f"  {translated(conflict.reason)}")
    return [plain(tr(kind.headline), f"bold {kind.colour}") + reason, gap, draw, *_advice(conflict)]


def _about(side: Side) -> Content:
    where = line(
        " · ".join(filter(None, (local_time(side.at), side.scope, origin_name(side.origin)))), "$muted"
    )
    return (
        Content.assemble(where, muted(" · "), line(translated(side.note), "$warning")) if side.note else where
    )


def _advice(conflict: Conflict) -> Iterator[Content]:
    if conflict.advice:
        yield from (BLANK, muted(tr("The chat model says: {advice}", advice=conflict.advice)))
