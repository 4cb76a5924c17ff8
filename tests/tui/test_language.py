import re

import polib

from tests.tui.driver import running, save
from tests.tui.messages import SOURCE, engine_messages, engine_strings, messages, untranslatable

PLACE = re.compile(r"\{[^}]*\}")


CATALOGUE = {entry.msgid: entry for entry in polib.pofile(str(SOURCE / "language" / "zh.po"))}


def test_the_catalogue_has_every_message_of_the_interface():
    assert messages().keys() - CATALOGUE.keys() == set()


def test_the_catalogue_keeps_up_with_the_engine():
    untranslated = engine_messages().keys() - CATALOGUE.keys()
    unused = CATALOGUE.keys() - engine_strings() - messages().keys()
    assert (untranslated, unused, untranslatable()) == (set(), set(), [])


def test_each_translation_has_the_places_of_its_message():
    for message, entry in CATALOGUE.items():
        assert set(PLACE.findall(entry.msgstr or entry.msgstr_plural[0])) == set(PLACE.findall(message))


async def test_an_engine_message_is_translated_with_its_values(store, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "zh_CN")
    async with running(store) as ui:
        await ui.press("n", "x", *["tab"] * 6, *"{soon}", "ctrl+s")
        await ui.sees("'{soon}' 不是时长")


async def test_a_chinese_locale_is_followed_and_full_width_keys_work(store, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "zh_CN")
    save(store, "部署前先执行迁移", "other")
    async with running(store) as ui:
        await ui.press("／", *"部署", "enter", "d")
        await ui.sees("1 记忆", "遗忘了", "撤销")
        await ui.press("？")
        await ui.sees("按键", "遗忘这条记忆")
