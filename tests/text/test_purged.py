import pytest

from vmem.text.purged import PurgedTexts, sentence_digests, whole_digests


def purged(text):
    return PurgedTexts(whole_digests(text) | sentence_digests(text))


@pytest.mark.parametrize(
    ("text", "quotation", "left"),
    [
        ("Quillmark owes us 4000", "Note that **QUILLMARK**  owes us\n4000. Thanks", "Note that **# Thanks"),
        (
            "Deploy to staging first.\nAsk Quillmark on Fridays.",
            "Canary. Ask Quillmark on Fridays.",
            "Canary. #",
        ),
        ("客户青墨公司欠款四千元。", "记住：客户青墨公司 欠款四千元，下月结清", "记住：#，下月结清"),
        ("Quillmark owes us 4000", r'{"text": "a\nQuillmark owes us 4000"}', r'{"text": "a\n#"}'),
        ("hunter22", "log in with hunter22 now", "log in with # now"),
        ("Red fox", "red fox.", "#"),
        (" ".join(f"w{n}" for n in range(150)), "a " + " ".join(f"w{n}" for n in range(150)) + " b", "a # b"),
    ],
)
def test_a_quotation_is_struck_whatever_its_case_spacing_and_markup(text, quotation, left):
    assert purged(text).strike({"said": [quotation]}, "#") == {"said": [left]}


@pytest.mark.parametrize(
    ("text", "other"),
    [
        ("Red fox", "The red fox runs"),
        ("summary", "summary"),
        ("my secret project", "/home/me/my-secret-project"),
        ("Quillmark owes us 4000", "Quillmark owes us 40000"),
    ],
)
def test_a_coincidence_is_left_alone(text, other):
    assert not purged(text).quoted_in(other)


def test_digests_hold_none_of_the_text_and_malformed_ones_are_harmless():
    digests = purged("Quillmark owes us 4000").digests
    assert not any("quillmark" in digest.lower() for digest in digests)
    assert PurgedTexts([*digests, "", "x-y", "9" * 5000 + "-1-a"]).is_all_of("- Quillmark owes us 4000!")


def test_a_brief_text_is_not_struck_from_a_note_that_only_has_its_words():
    texts = purged("Use pnpm")
    assert texts.is_all_of("- **Use pnpm**")
    assert texts.quoted_in("Do not use pnpm")
    assert not texts.in_notes.quoted_in("Do not use pnpm")


def test_a_purge_never_garbles_another_note_unseen():
    texts = purged("Run the tests. Quillmark owes us 4000.").in_notes
    assert not texts.quoted_in("Always run the tests before a commit")
    assert texts.strike("Lint. Run the tests. Push.", "") == "Lint.  Push."
    assert texts.strike("Deny that Quillmark owes us 4000 now", "") == "Deny that [purged] now"
