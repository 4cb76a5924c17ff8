import pytest

from vmem.text.cleaning import dedupe_key
from vmem.text.terms import index_terms, query_terms


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Use pnpm", "Use  pnpm."),
        ("Use pnpm\nfor installs", "Use pnpm for installs"),
        ("用 pnpm 安装", "用pnpm安装。"),
        ("不要部署！", "不要部署"),
    ],
)
def test_spacing_and_a_full_stop_make_no_new_memory(first, second):
    assert dedupe_key(first) == dedupe_key(second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The exit code is $!", "The exit code is $?"),
        ("The type is String", "The type is String?"),
        ("类型是 String", "类型是 String?"),
        ("all:\n    cc a.c", "all:\n\tcc a.c"),
        ("分隔符是 `,`", "分隔符是 `，`"),
        ("Call save", "Call save!"),
        ("End with x", "End with x;"),
        ("Write t = 1", "Write t = 1,"),
        ("Run git add", "Run git add ."),
        ("The range is 1..", "The range is 1..."),
        ("if x:\n    a()\n    b()", "if x:\n    a()\nb()"),
        ("a:\n  b:\n  c: 1", "a:\n  b:\n    c: 1"),
    ],
)
def test_a_correction_to_code_is_another_memory(first, second):
    assert dedupe_key(first) != dedupe_key(second)


@pytest.mark.parametrize(
    ("word", "text", "other"),
    [
        ("ทดสอบ", "ต้องรันการทดสอบก่อนปล่อย", "สำรองฐานข้อมูลทุกคืน"),
        ("ທົດສອບ", "ຕ້ອງທົດສອບກ່ອນ", "ສຳຮອງຂໍ້ມູນ"),
        ("ទិន្នន័យ", "បម្រុងទុកទិន្នន័យរាល់យប់", "សាកល្បងមុន"),
        ("ဒေတာ", "ညတိုင်းဒေတာကိုသိမ်းပါ", "စမ်းသပ်ပါ"),
        ("परीक्षण", "पहले परीक्षण चलाएँ", "पर क्षमा"),
        ("pnpm", "ใช้pnpmเสมอ", "ใช้npm"),
    ],
)
def test_a_word_is_found_in_scripts_without_spaces_or_with_vowel_signs(word, text, other):
    assert query_terms(word).keys() <= index_terms(text).keys()
    assert not query_terms(word).keys() & index_terms(other).keys()
