import pytest

from tests.support.transcripts import transcript_of
from vmem.learning.summarizers import patterns
from vmem.learning.summarizers.rules import MOST_FACTS_IN_A_MESSAGE, NoOpSummarizer, RuleSummarizer

PATTERNS = [each for each in vars(patterns).values() if isinstance(each, patterns.Pattern)]
PATTERNS += [pattern for _, _, pattern in patterns.STANDING]
OWN = "From now on, indent with tabs."
PASTES = [
    "Cache entries\nIt is in blobs.\nEntries are not edited.\nNever delete the lock file.\nIt is checked.",
    "2026-01-02 10:00:00 WARN pool is low\nNever share a pool between threads.",
    "## Style\n\nAlways wrap errors.\n\nNever log tokens.\n\nDo not use globals.",
    "1. Never use eval in this module.\n2. Always close the handle.",
    "缓存说明\n目录默认是 blobs。\n条目不能直接编辑。\n不要删除锁文件。\n每次启动都会检查。",
]


def facts(*turns):
    return RuleSummarizer().summarize(transcript_of(turns), 0)


def texts(said):
    return [fact.text for fact in facts(("user", said))]


@pytest.mark.parametrize("pattern", PATTERNS, ids=lambda pattern: pattern.takes[:30])
def test_each_pattern_takes_one_example_and_leaves_the_other(pattern):
    assert (bool(pattern.search(pattern.takes)), bool(pattern.search(pattern.leaves))) == (True, False)


@pytest.mark.parametrize(
    "text",
    [
        *(pattern.takes for _, _, pattern in patterns.STANDING),
        "Can you write tests first from now on?",
        "Never run `git add .` or edit **/*.lock, e.g. in a hook.",
        "Never commit code that might leak credentials.",
        "Always validate input so that later stages can trust it.",
        "Never swallow an error: rethrow it.",
        "Don't use floats for prices. They lose cents.",
        "别用 latest 标签。否则回滚不了。",
    ],
)
def test_a_standing_instruction_is_kept_word_for_word(text):
    [fact] = facts(("user", text))
    assert fact.text == text
    assert all(quote.role == "user" and quote.text in text for quote in fact.quotes)


@pytest.mark.parametrize(
    "text",
    [
        *(pattern.leaves for _, _, pattern in patterns.STANDING),
        "Should we always use pytest?",
        "Add a retry to the upload function.",
        "Don't push to main yet.",
        "Never mind, I always forget that flag.",
        'Change the banner to "Never share your password".',
        "```\n# We always use tabs.\nNever edit this file.\n```",
        "> From now on, use tabs.",
        "The manual says: never delete the lock file.",
        "Build a form:\n- Every field must be required",
        "我们是不是应该统一用 pnpm？",
        "这次先不要跑测试",
        "Rename the table across the project.",
        "The header should not wrap.",
        "Follow the convention there.",
        "Don't touch the rest. Leave the rest alone.",
        "No, not that one",
        "We decided to make it 180.",
        "We decided to make it blue.",
        "Never do that again.",
        "以后别再这样做",
    ],
)
def test_anything_else_gives_nothing(text):
    assert texts(text) == []


@pytest.mark.parametrize("paste", PASTES)
@pytest.mark.parametrize(
    ("layout", "kept"),
    [
        ("{paste}", []),
        ("what do you make of this\n\n{paste}", []),
        ("{own} Here is the page:\n{paste}", [OWN]),
        ("{own}\n\n{paste}", [OWN]),
        ("{paste}\n\n{own}", [OWN]),
        ("{own}\n```\n{paste}\n```", [OWN]),
    ],
)
def test_nothing_comes_from_a_paste_but_the_persons_own_rule_does(paste, layout, kept):
    assert texts(layout.format(own=OWN, paste=paste)) == kept


def test_a_review_in_the_first_person_is_a_paste():
    assert texts("The reviewer wrote:\n\nI prefer small functions. Please never use globals.") == []


def test_a_list_of_the_persons_rules_is_kept_up_to_a_limit():
    rules = [f"Never call function{n} directly." for n in range(9)]
    assert texts("\n- ".join(["My rules:", *rules])) == rules[:MOST_FACTS_IN_A_MESSAGE]


@pytest.mark.parametrize("role", ["tool", "web", "assistant"])
def test_only_the_person_is_listened_to(role):
    assert facts((role, "The root cause was the clock. From now on we use UTC."), ("user", "OK")) == []


def test_the_no_op_summarizer_proposes_nothing():
    assert NoOpSummarizer().summarize(transcript_of([("user", OWN)]), 0) == []
