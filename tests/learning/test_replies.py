import pytest

from vmem.chat.replies import final_json
from vmem.errors import ProviderError


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        ("[]", []),
        ("Nothing to keep: []", []),
        ("```json\r\n[]\r\n```", []),
        ("```json[]```", []),
        ('<think>maybe {"x":1}</think>\n```json\n[{"y": 2}]\n```', [{"y": 2}]),
        ('maybe\n{"x": 1}\nor {"x</think>[]', []),
        ('结果如下：{"说明": "好"}。', {"说明": "好"}),
        ("A draft:\n[1]\nBetter:\n[2]", [2]),
        ("[2, 1]\nNote [2] fits best [1 of 2].", [2, 1]),
        ('Like {"text": ...}:\n```\n[3]\n```', [3]),
        ('["Strip <think> and </think>, and ``` too"]', ["Strip <think> and </think>, and ``` too"]),
        ('["two\nlines"]', ["two\nlines"]),
    ],
)
def test_only_the_final_json_is_used(reply, value):
    assert final_json(reply) == value


@pytest.mark.parametrize(
    "reply",
    [
        "",
        '<think>maybe [{"x": 1}]',
        '<think>maybe [{"x": 1}]</think>',
        '[{"text": "a"}, {"text": "b", "files": []',
        '[{"text": "a"} oops, {"text": "b"}]',
        '[]\nOr rather:\n[{"text": "a',
        "TypeError: expected string[]",
        "- [ ] write the tests",
        pytest.param("[" * 50_000, id="deep"),
        pytest.param("[1]" * 50_000, id="long"),
    ],
)
def test_an_unfinished_or_absent_answer_is_a_failure(reply):
    with pytest.raises(ProviderError):
        final_json(reply)


def test_a_services_complaint_is_quoted_but_other_text_is_not():
    with pytest.raises(ProviderError, match="quota reached"):
        final_json("quota reached")
    with pytest.raises(ProviderError) as caught:
        final_json("The user lives in Plumtree.")
    assert "Plumtree" not in str(caught.value)
