import re
from pathlib import Path

import polib

from tests.tui.driver import running, save
from tests.tui.messages import SOURCE, messages
from vmem_tui.language.engine_phrases import PHRASES

PLACE = re.compile(r"\{[^}]*\}")


def test_the_catalogue_has_every_message_with_its_places_and_no_other():
    catalogue = {entry.msgid: entry for entry in polib.pofile(str(SOURCE / "language" / "zh.po"))}
    assert catalogue.keys() == messages().keys() | PHRASES
    for message, entry in catalogue.items():
        assert set(PLACE.findall(entry.msgstr or entry.msgstr_plural[0])) == set(PLACE.findall(message))


def test_the_engine_still_says_what_the_catalogue_expects():
    engine = Path(__file__).parents[2] / "engine" / "vmem"
    source = "".join(path.read_text("utf-8") for path in engine.rglob("*.py"))
    for phrase in PHRASES:
        for words in re.split(r"\{[^}]*\}|sessions?\b|other machines?", phrase):
            assert words.strip(" .`") in source, phrase


async def test_a_chinese_locale_is_followed_and_full_width_keys_work(store, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "zh_CN")
    save(store, "部署前先执行迁移", "other")
    async with running(store) as ui:
        await ui.press("／", *"部署", "enter", "d")
        await ui.sees("1 记忆", "遗忘了", "撤销")
        await ui.press("？")
        await ui.sees("按键", "遗忘这条记忆")
