import random

import pytest
from rich.cells import cell_len
from textual.content import Content

from tests.tui.driver import running
from vmem_tui.widgets.diff import ADDED, REMOVED, side_by_side, text_diff
from vmem_tui.widgets.text import markdown, own_words, plain, wrap


def styled(content, style):
    return [content.plain[span.start : span.end].strip() for span in content.spans if span.style == style]


@pytest.mark.parametrize(
    "before, after, removed, added",
    [
        ("Use pnpm in this repo", "Use npm in this repo", "pnpm", "npm"),
        ("生产环境允许直接推送", "生产环境禁止直接推送", "允许", "禁止"),
        ("word " * 20_000 + "old", "word " * 20_000 + "new", "old", "new"),
    ],
    ids=["English", "Chinese", "long"],
)
def test_a_diff_marks_only_what_changed(before, after, removed, added):
    diff = text_diff(before, after)
    assert (styled(diff, REMOVED), styled(diff, ADDED)) == ([removed], [added])
    left, right = side_by_side(before, after, [REMOVED, ADDED])
    assert (left.plain, right.plain) == (before, after)
    assert (styled(left, REMOVED), styled(right, ADDED)) == ([removed], [added])


def test_wrapping_loses_nothing_and_fits():
    chance = random.Random(0)
    for _ in range(200):
        text = "".join(chance.choices(["word", " ", "中文", "。", "x" * 30, "é"], k=30))
        width = chance.randint(4, 40)
        lines = [line.plain for line in wrap(Content(text), width)]
        assert "".join(lines) == text
        assert all(cell_len(line.rstrip()) <= width for line in lines)


@pytest.mark.parametrize(
    "source, shown",
    [
        ("## Deploys\n- run `make` **first**", "Deploys\n• run make first"),
        ("```sh\n# a comment\n```", "sh\n│ # a comment"),
        ("api/**/*.py, **/a/** and __init__.py", None),
        ("<!-- hidden --> [text](https://example.org)", None),
    ],
)
def test_markdown_loses_only_its_marks(source, shown):
    assert markdown(source).plain == (shown or source)


async def test_a_toast_is_shown_to_its_end_however_it_wraps(store):
    async with running(store, size=(60, 20)) as ui:
        for length in range(20, 28):
            ui.app.workbench.toast(f"/notes/NOTES.md {'改' * length} END{length}", "error")
            await ui.sees("/notes/NOTES.md", f"END{length}")


@pytest.mark.parametrize(
    "text, room, shown",
    [
        ("Mock the clock", 60, "Mock the clock  Testing > Best Practices"),
        ("Mock the clock", 30, "Mock the clock"),
        ("Keep utility functions pure and testable: Use types", 40, "Keep utility …: Use types"),
        (
            "Things that you must never do here: Use moment.js",
            40,
            "Things that you must never do here: Use moment.js",
        ),
        ("These are legacy. Do not extend these: _kill()", 30, "…Do not extend these: _kill()"),
        (
            "Keep them in step. Both engines share this: retries",
            30,
            "Keep them in step. Both engines share this: retries",
        ),
        ("Run:\n```sh\nmake docs\n```", 20, "Run: make docs"),
    ],
)
def test_a_row_gives_its_room_to_the_notes_own_words(text, room, shown):
    assert own_words(text, "Testing > Best Practices", room).plain == shown


@pytest.mark.parametrize("draw", [markdown, plain])
def test_a_long_line_of_code_goes_on_behind_a_mark_and_loses_nothing(draw):
    code = "    total = price(order, currency) + tax(order, region) + shipping(order)"
    lines = [each.plain.removeprefix("│ ") for each in wrap(draw(f"```\n{code}\nreturn total\n```"), 40)]
    first, *rest, last = (each for each in lines if each != "```")
    assert rest
    assert all(each.startswith("    ↪ ") for each in rest)
    assert (first + "".join(each[6:] for each in rest), last) == (code, "return total")
