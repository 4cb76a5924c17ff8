from pathlib import Path

import pytest

from tests.support.store import texts as found
from tests.tui.driver import running, texts

pytestmark = pytest.mark.both_backends


@pytest.mark.parametrize(
    ("memory", "sentence"),
    [
        ("The API listens on port 8080", "The API listens on port 9090."),
        ("接口服务监听 8080 端口", "接口服务监听 9090 端口。"),
    ],
)
async def test_a_document_is_added_previewed_trusted_over_a_memory_and_published(store, memory, sentence):
    store.remember(memory)
    Path("manual").mkdir()
    Path("manual/ops.md").write_text(f"# Ops\n\n{sentence}\n", "utf-8")
    async with running(store) as ui:
        await ui.press("4")
        await ui.sees("No documents")
        await ui.press("n", *"man", "tab", "enter")
        await ui.sees("+ manual/ops.md", sentence, "1 staged · 1 conflict")
        await ui.press("2")
        await ui.sees("< Document", "> Memory", "trust document")
        await ui.press("<", "4", "a")
        await ui.sees("Published 1 document")
        assert (texts(store), found(store.recall("9090"))) == ([], [sentence])
        await ui.press("u", "u")
        await ui.until(lambda: texts(store) == [memory])


async def test_skipped_files_are_listed_and_staging_can_be_discarded(store):
    Path("good.md").write_text("Otters"), Path("empty.md").touch()
    async with running(store) as ui:
        await ui.press("4", "n", ".", "enter")
        await ui.sees("Skipped: 1", "is empty")
        await ui.press("escape")
        await ui.sees("+ good.md")
        await ui.press("r", "y")
        await ui.sees("No documents")
