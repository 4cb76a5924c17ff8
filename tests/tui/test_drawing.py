import random

import pytest
from rich.cells import cell_len
from textual.content import Content

from tests.tui.driver import running
from vmem_tui.widgets.diff import ADDED, REMOVED, side_by_side, text_diff
from vmem_tui.widgets.text import markdown, wrap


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
