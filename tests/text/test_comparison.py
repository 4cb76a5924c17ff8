import json
import random
from itertools import combinations
from pathlib import Path

import pytest

from vmem.text.comparison import MIN_COSINE, Verdict, compare

PAIRS = json.loads((Path(__file__).parents[2] / "benchmarks/data/own-pairs.json").read_bytes())["pairs"]


def kind(a, b, cosine=0.9):
    verdict = compare(a, b, cosine)
    return verdict and verdict.kind


@pytest.mark.parametrize("cosine", [0.9, None])
@pytest.mark.parametrize(
    ("a", "b", "reason"),
    [
        ("API port is 8080", "API port is 9090", "one says 8080 and the other 9090"),
        ("端口是８０８０", "端口是9090", "one says 8080 and the other 9090"),
        ("The project needs Python 3.1", "The project needs Python 3.10", "one says 3.1 and the other 3.10"),
        ("日志保留七天", "日志保留三十天", "one says 七天 and the other 三十天"),
        (
            "Send a key, kept for 2 days",
            "Send a key, kept for 3 days",
            "one says 2 days and the other 3 days",
        ),
        ("Always rebase first", "Never rebase first", 'only one says "never"'),
        ("允许直接推送 main", "禁止直接推送 main", 'only one says "禁止"'),
        ("Use pnpm, not npm", "Use npm, not pnpm", "one rules out what the other says"),
        ("From now on, use pnpm, not npm.", "No, use npm, not pnpm.", "one rules out what the other says"),
        ("Going forward, wrap at 80", "Actually, wrap at 100 from now on", "one says 80 and the other 100"),
        ("从现在开始，日志保留七天", "记住，以后日志保留三十天", "one says 七天 and the other 三十天"),
        ("Migrate before deploying", "Migrate after deploying", "one says before and the other after"),
        ("先迁移再部署", "先部署再迁移", "the order differs"),
        ("Use pnpm for installs", "Use yarn for installs", "one says pnpm and the other yarn"),
        ("The default branch is main", "The default branch is trunk", "one says main and the other trunk"),
        (
            "Docs are built with Sphinx",
            "MkDocs replaced Sphinx for the docs",
            "one says that this has changed",
        ),
    ],
)
def test_a_disagreement_says_what_differs(a, b, reason, cosine):
    assert compare(a, b, cosine) == Verdict("disagree", reason)
    assert kind(b, a, cosine) == "disagree"


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("The cache TTL is 60 seconds", "The cache TTL is one minute"),
        ("缓存一个小时后过期", "缓存 60 分钟后过期"),
        ("Use pnpm here, never npm", "Use pnpm here and never npm"),
        ("We use pnpm as the package manager", "The package manager for this project is pnpm"),
        ("Never push to main", "Do not push to main!"),
        ("The request timeout is 30 seconds", "请求超时时间为 30 秒"),
    ],
)
def test_another_wording_is_probably_the_same(a, b):
    assert kind(a, b) == kind(b, a) == "same"


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("The staging port is 5433", "The prod port is 5432"),
        ("测试环境允许打印日志", "生产环境禁止打印日志"),
        ("The billing service waits 30 s", "The search service waits 5 s"),
        ("Use pytest", "Use ruff"),
        ("Step 1 is setup", "Step 2 is setup"),
        ("The build needs Node and Python", "The build needs Python and Node"),
        ("billing uses Redis", "billing uses Kafka"),
        ("The billing service uses Redis", "The billing service uses Kafka"),
        ("Drivers can upload PNG files", "Drivers can upload PDF files"),
        ("The pool has 8 threads", "The pool has 2 queues"),
        ("Run the linter before committing", "Run the tests before committing"),
        ("Is the API port 8080?", "The API port is 9090"),
        ("Billing\nThe request timeout is 30 s", "Search\nThe request timeout is 5 s"),
    ],
)
def test_claims_that_can_both_hold_are_merely_related(a, b):
    assert kind(a, b, 0.95) is kind(b, a, 0.95) is None


@pytest.mark.parametrize("cosine", [0.99, None])
def test_a_translation_is_never_a_disagreement(cosine):
    assert kind("Do not log tokens for 24 hours", "token 一天内要从 log 里去掉", cosine) != "disagree"


@pytest.mark.parametrize(
    "template",
    [
        "note {0} about topic {1}",
        "Service {0} listens on port 80{0}",
        "第 {0} 条笔记，关于主题 {1}",
        "Added src/file{0}.py",
        "The value of setting_{0} is {1}",
    ],
)
def test_templated_notes_stay_quiet(template):
    notes = [template.format(number, number % 3) for number in range(10, 20)]
    assert {kind(a, b, 0.97) for a, b in combinations(notes, 2)} == {None}


def test_a_title_is_part_of_the_subject():
    a, b = "Listens on port 7010", "Listens on port 7020"
    assert compare(a, b, 0.9, ("billing", "billing")).kind == "disagree"
    assert compare(a, b, 0.9, ("billing", "search")) is compare(a, b, 0.9, ("billing", "")) is None
    assert compare("Never commit builds", "Commit builds", 0.9, ("Rules", "Rules > Avoid")) is None


def test_below_the_least_cosine_there_is_no_verdict():
    assert kind("API port is 8080", "API port is 9090", MIN_COSINE - 0.01) is None


def test_one_changed_sentence_is_found_in_long_texts():
    filler = " ".join(f"Module m{number} exports f{number}." for number in range(2000))
    a, b = (f"{filler} The admin API listens on port {port}." for port in (8080, 9090))
    assert compare(a, b, 0.99).reason == "one says 8080 and the other 9090"


def test_many_contradictions_and_few_other_pairs_are_flagged(real_model):
    left, right = (real_model.embed_passages([pair[side] for pair in PAIRS]) for side in "ab")
    flagged = {True: [], False: []}
    for pair, x, y in zip(PAIRS, left, right, strict=True):
        flagged[pair["label"] == "contradicts"].append(kind(pair["a"], pair["b"], float(x @ y)) == "disagree")
    assert sum(flagged[True]) >= 0.4 * len(flagged[True])
    assert sum(flagged[False]) <= 0.05 * len(flagged[False])


def test_any_text_is_safe_and_never_disagrees_with_itself():
    chance = random.Random(4)
    pieces = [word for pair in PAIRS for word in pair["a"].split()]
    pieces += [
        "",
        "\n",
        "\x1b[2J",
        "\ud800",
        "9" * 30,
        "1:2:3",
        "٣",
        "İ",
        "ſix",
        "十万",
        "not",
        "before",
    ] * 15
    for _ in range(1500):
        words = chance.choices(pieces, k=chance.randrange(9))
        a = " ".join(words)
        b = " ".join(chance.choice(pieces) if chance.random() < 0.2 else word for word in words)
        assert kind(a, a) != "disagree"
        verdict = compare(a, b, None)
        assert verdict is None or verdict.reason.isprintable()
