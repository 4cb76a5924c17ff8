import pytest

from tests.support.transcripts import transcript_of
from vmem.learning.outline import MAX_DECISIONS, MAX_FILES, MAX_LINE, MAX_STEPS, outline
from vmem.model.transcript import Outline


def touched(tool, path):
    return ("tool", "ok", {"call": f"{tool}: {path}", "files": (path,)})


def test_a_session_is_outlined():
    turns = [
        ("user", "Good morning!"),
        ("assistant", "Hello!"),
        ("user", "Hi, add refunds to the billing API."),
        ("assistant", "Next I'll read the models."),
        touched("edit", "refunds.py"),
        touched("read", "models.py"),
        ("user", "Let's go with Stripe because finance knows it."),
        (
            "assistant",
            "Refunds work in the sandbox.\n\n## Next steps\n- Handle partial refunds\n- Write the docs",
        ),
        ("user", "Thanks!"),
        ("assistant", "You're welcome!"),
    ]
    assert outline(transcript_of(turns)) == Outline(
        goal="add refunds to the billing API.",
        decisions=("Let's go with Stripe because finance knows it.",),
        open_steps=("Handle partial refunds", "Write the docs"),
        files=("refunds.py", "models.py"),
        outcome="Refunds work in the sandbox.",
    )


@pytest.mark.parametrize(
    ("ending", "steps"),
    [
        ([("assistant", "导出已经写好。下一步是补测试。")], ("下一步是补测试。",)),
        ([("user", "Tomorrow we add paging."), ("assistant", "Understood.")], ("Tomorrow we add paging.",)),
        ([("user", "Next, add paging."), ("assistant", "Paging is in place.")], ()),
        ([("assistant", "Next I'll add paging."), ("user", "ok"), ("assistant", "Paging is in place.")], ()),
        (
            [("tool", "No.", {"call": "todowrite", "failed": True}), ("assistant", "Next, add docs.")],
            ("Next, add docs.",),
        ),
        ([("tool", "No open steps.", {"call": "todowrite"}), ("assistant", "Next I'll rest.")], ()),
    ],
)
def test_open_steps_are_those_that_nobody_has_done_since(ending, steps):
    assert outline(transcript_of([("user", "Build the export."), *ending])).open_steps == steps


def test_an_empty_session_has_an_empty_outline():
    assert outline(transcript_of([])) == Outline()


def test_every_part_is_bounded():
    turns = [("user", "word " * 9000), *(touched("edit", f"{n}.py") for n in range(50))]
    turns += [("user", f"We decided on plan{n} {'because of costs ' * 20}.") for n in range(50)]
    turns += [("assistant", "Next steps:\n" + "\n".join(f"- step {n} {'word ' * 90}" for n in range(50)))]
    found = outline(transcript_of(turns))
    assert [*map(len, (found.decisions, found.open_steps, found.files))] == [
        MAX_DECISIONS,
        MAX_STEPS,
        MAX_FILES,
    ]
    assert all(0 < len(line) <= MAX_LINE for line in (found.goal, *found.decisions, *found.open_steps))
