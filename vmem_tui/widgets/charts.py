"""Small charts, drawn to fit whatever width they are given."""

from collections.abc import Mapping
from datetime import date

from textual.content import Content

from vmem_tui.language import tr
from vmem_tui.widgets.reader import Drawing
from vmem_tui.widgets.text import line, muted, spread

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_HEIGHT = 3
_MOST_SHARES = 6


def by_day(title: str, values: Mapping[date, int], colour: str) -> Drawing:
    def draw(width: int) -> list[Content]:
        days = list(values)[-width:]
        column = max(1, min(width // len(days), 3))
        highest = max(values[day] for day in days)
        heights = [-(-values[day] * _HEIGHT * 8 // (highest or 1)) for day in days]
        span = column * len(days)
        summary = muted(
            tr("{total} in all, peak {peak}", total=f"{sum(values.values()):,}", peak=f"{highest:,}")
            if highest
            else tr("none")
        )
        lines = [spread(line(title, "bold"), summary, max(span, min(width, 46)))]
        for level in reversed(range(_HEIGHT if highest else 1)):
            cells = [
                (_EIGHTHS[max(0, min(height - 8 * level, 8))], colour) if height or level else ("▁", "$frame")
                for height in heights
            ]
            gap = " " if column > 2 else ""
            lines.append(
                Content.assemble(*((bar * (column - len(gap)) + gap, style) for bar, style in cells))
            )
        return [*lines, spread(muted(f"{days[0]:%m-%d}"), muted(tr("today")), span)]

    return draw


def shares(counts: Mapping[str, int], colour: str) -> Drawing:
    """Draw the largest few counts as bars."""

    def draw(width: int) -> list[Content]:
        largest = sorted(counts.items(), key=lambda item: -item[1])[:_MOST_SHARES]
        room = max(min(width, 60) - 24, 1)
        return [
            Content.assemble(
                line(name or tr("unknown")).truncate(14, ellipsis=True, pad=True),
                muted(f"{count:>8,} "),
                ("━" * -(-count * room // largest[0][1]), colour),
            )
            for name, count in largest
        ]

    return draw
