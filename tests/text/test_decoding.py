import random

import pytest

from vmem.errors import InvalidInputError
from vmem.text.cleaning import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_text_is_never_mistaken_for_another_encoding(encoding):
    rng = random.Random(1)
    for _ in range(150):
        text = "".join(rng.choices(" \n°<!-{éü部署迁移，。a1\x1b", k=rng.randrange(1, 12)))
        assert decode(text.encode(encoding), "It") == text


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "Don’t deploy on Friday’s freeze. Größe prüfen."),
        ("cp1251", "Не выкатывать в пятницу"),
        ("shift_jis", "リリースの前に必ずテストを実行します。"),
        ("big5", "資料庫遷移之前要先備份。"),
        ("euc_kr", "배포하기 전에 모든 테스트를 실행합니다."),
        ("gbk", "数据库迁移之前要先备份。"),
        ("utf-8", "\x1b[31merror\x1b[0m: failed"),
        pytest.param("utf-8", "plain " * 50_000 + "部署", id="late"),
        pytest.param("gbk", "Run the tests before you deploy.\n" * 50 + "退款按 event_id 去重", id="sparse"),
        pytest.param("big5", "Run the tests before you deploy.\n" * 50 + "資料庫要先備份", id="sparse Big5"),
        ("utf-8", 'Start each page with <meta charset="gbk">，不要省略'),
        ("gbk", 'Start each page with <meta charset="utf-8">，部署之前先检查'),
        ("utf-8", 'Never use <meta charset="iso-2022-kr">'),
        pytest.param("cp1252", "Run the tests before you deploy.\n" * 50 + "It’s 5 °C", id="sparse Latin"),
    ],
)
def test_text_is_read_in_the_encoding_that_it_was_saved_in(encoding, text):
    assert decode(text.encode(encoding), "It") == text


def test_bytes_that_are_not_text_are_refused_by_name():
    with pytest.raises(InvalidInputError, match="photo"):
        decode(b"\xff\xd8\xff\xe0\x00\x10JFIF\x80\xff", "photo")


def test_damaged_utf_8_is_refused_and_a_stray_nul_is_dropped():
    with pytest.raises(InvalidInputError, match="UTF-8"):
        decode("不要直接推送到主分支，先开合并请求".encode()[:-1], "It")
    assert decode("先\0迁移".encode(), "It") == "先迁移"
