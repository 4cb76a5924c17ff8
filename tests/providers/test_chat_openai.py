import pytest

from tests.support.chat import Answer, MockServer, completion, refusal
from vmem.errors import ProviderError
from vmem.ports.providers import Completion
from vmem.providers.chat import OpenAiChat


def ask(server, **options):
    return OpenAiChat(server.url, "tiny", **options).complete("Be brief.", "你好", 50)


def test_a_reply_comes_with_the_servers_count(monkeypatch):
    monkeypatch.setenv("MY_KEY", "plum")
    with MockServer(completion("Hi", usage={"prompt_tokens": 30, "completion_tokens": 2})) as server:
        assert ask(server, api_key_env="MY_KEY", extra={"reasoning_effort": "none"}) == Completion("Hi", 32)
    [request] = server.requests
    assert (request.path, request.headers["Authorization"]) == ("/v1/chat/completions", "Bearer plum")
    assert [message["content"] for message in request.body["messages"]] == ["Be brief.", "你好"]
    assert (request.body["max_tokens"], request.body["reasoning_effort"]) == (50, "none")


@pytest.mark.parametrize("usage", [None, {"total_tokens": 0}, {"total_tokens": "many"}, {"total_tokens": -9}])
def test_tokens_are_estimated_when_the_server_gives_no_count(usage):
    with MockServer(completion("Hi", usage=usage)) as server:
        assert ask(server).tokens == 6


def test_no_key_is_sent_unless_the_config_names_it(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "plum")
    with MockServer(completion("Hi")) as server:
        ask(server)
    assert "Authorization" not in server.requests[0].headers


def test_fields_that_a_reasoning_model_refuses_are_given_up_for_good():
    with MockServer(
        refusal(400, "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."),
        refusal(400, "'temperature' does not support 0 with this model."),
        completion("Hi"),
    ) as server:
        chat = OpenAiChat(server.url, "tiny")
        assert [chat.complete("a", "b", 50).text for _ in range(2)] == ["Hi", "Hi"]
    assert len(server.requests) == 4
    assert server.requests[-1].body.keys() == {"model", "messages", "stream", "max_completion_tokens"}


def test_content_in_parts_is_joined_without_the_thoughts():
    parts = [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "[]"}]
    with MockServer(completion(parts)) as server:
        assert ask(server).text == "[]"


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (completion("", reasoning_content="Perhaps []"), "thought, but gave no answer"),
        (completion(None, reasoning="Perhaps []"), "thought, but gave no answer"),
        (completion(" \n"), "empty answer"),
        (completion("Perhaps [] or", finish_reason="length"), "ran out of tokens"),
        (Answer({"error": {"message": "quota reached"}}), "quota reached"),
        (Answer({"choices": []}), "chat completion"),
        (Answer([1]), "chat completion"),
        (refusal(400, "temperature and max_tokens are not supported"), "answered 400"),
    ],
)
def test_anything_but_a_finished_answer_is_a_failure(answer, cause):
    with MockServer(answer) as server, pytest.raises(ProviderError, match=cause):
        ask(server)


@pytest.mark.parametrize(
    "options",
    [{"model": ""}, {"timeout": 0}, {"extra": {"max_tokens": 9}}, {"extra": []}, {"api_key_env": "sk-plum"}],
)
def test_a_wrong_option_is_named(options):
    with pytest.raises(ValueError, match=f"^{next(iter(options))} must") as caught:
        OpenAiChat(**{"url": "http://localhost/v1", "model": "tiny", **options})
    assert "plum" not in str(caught.value)
