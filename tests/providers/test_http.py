import os
import socket
import subprocess
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from tests.support.chat import Answer, MockServer, refusal
from vmem.errors import ProviderError, UnbilledError
from vmem.providers import http
from vmem.providers.http import JsonEndpoint


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr(
        http, "time", SimpleNamespace(sleep=asked.append, time=time.time, monotonic=time.monotonic)
    )
    return asked


def post(url, key_variable=None, timeout=10):
    return JsonEndpoint(url, "/things", key_variable, timeout).post({"text": "你好"})


@pytest.mark.parametrize("ending", ["", "/", "/things"])
def test_the_url_may_be_the_base_or_the_whole(ending):
    with MockServer(Answer({"ok": 1})) as server:
        assert post(f"{server.url}{ending}?api-version=2") == {"ok": 1}
    [request] = server.requests
    assert (request.path, request.body) == ("/v1/things?api-version=2", {"text": "你好"})
    assert "Authorization" not in request.headers


def test_a_passing_failure_is_tried_again_with_growing_waits(waits):
    with MockServer(refusal(503, "Loading model"), refusal(429), Answer([1])) as server:
        assert post(server.url) == [1]
    assert waits == [0.5, 1]


def test_retries_end():
    with (
        MockServer(refusal(500, "out of memory")) as server,
        pytest.raises(UnbilledError, match="out of memory"),
    ):
        post(server.url)
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"Retry-After": "7"}, 7),
        ({"Retry-After": "7", "retry-after-ms": "250"}, 0.25),
        ({"Retry-After": formatdate(1e9, usegmt=True)}, 0),
        ({"Retry-After": "soon"}, 0.5),
        ({"Retry-After": "nan"}, 0),
    ],
)
def test_the_server_sets_the_wait(headers, wait, waits):
    with MockServer(refusal(429, headers=headers), Answer({})) as server:
        post(server.url)
    assert waits == [wait]


@pytest.mark.parametrize(
    ("answer", "fix"),
    [
        (refusal(429, headers={"Retry-After": "3600"}), "later"),
        (refusal(429, type="insufficient_quota"), "account"),
        (refusal(401), "api_key_env"),
        (refusal(404), "/v1"),
        (refusal(504), "later"),
        (refusal(307, headers={"Location": "/elsewhere"}), "final address"),
        (Answer(b"<html>Welcome</html>"), "did not answer with JSON"),
        (Answer(b"{", headers={"Content-Length": 99}), "broke"),
    ],
)
def test_what_another_try_cannot_fix_fails_at_once(answer, fix):
    with MockServer(answer) as server, pytest.raises(ProviderError, match=fix):
        post(server.url)
    assert len(server.requests) == 1


def test_a_silent_server_times_out_and_may_have_billed():
    with (
        MockServer(Answer(stall=True)) as server,
        pytest.raises(ProviderError, match="Raise timeout") as caught,
    ):
        post(server.url, timeout=0.2)
    assert not isinstance(caught.value, UnbilledError)


def test_an_endless_reply_is_cut_off(monkeypatch):
    monkeypatch.setattr(http, "MAX_REPLY_BYTES", 100)
    with MockServer(Answer("x" * 200)) as server, pytest.raises(ProviderError, match="over 100 bytes"):
        post(server.url)


def test_a_server_that_is_down_is_named():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(UnbilledError, match=r"127\.0\.0\.1.*Start the server"):
            post(f"http://127.0.0.1:{unheard.getsockname()[1]}", timeout=1)


def test_no_error_repeats_a_key_or_a_password(monkeypatch):
    secrets = ["plumtree", "pear/tree", "figtree"]
    monkeypatch.setenv("MY_KEY", "plumtree\n")
    with MockServer(refusal(401, f"Wrong: {' '.join(secrets)}")) as server:
        url = server.url.replace("//", "//me:pear%2Ftree@") + "?k=figtree"
        with pytest.raises(ProviderError, match="401") as caught:
            post(url, "MY_KEY")
    assert "tree" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    ("value", "cause"), [("", "MY_KEY is not set"), ("密钥", "characters"), ("a\nb", "characters")]
)
def test_a_missing_or_mangled_key_sends_nothing(value, cause, monkeypatch):
    monkeypatch.setenv("MY_KEY", value)
    with MockServer(Answer({})) as server, pytest.raises(UnbilledError, match=cause):
        post(server.url, "MY_KEY")
    assert not server.requests


def test_a_local_server_is_not_reached_through_a_proxy(monkeypatch):
    with MockServer(Answer("proxy")) as proxy, MockServer(Answer("direct")) as server:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("NO_PROXY", "")
        assert post(server.url) == "direct"


@pytest.mark.parametrize(
    "url",
    ["", "localhost:11434", "http://", "http://me:plum/tree@localhost", "http://me:12/tree@localhost", None],
)
def test_a_wrong_url_is_refused_without_being_repeated(url):
    with pytest.raises(ValueError, match=r"^url must look like http://localhost:11434/v1$"):
        JsonEndpoint(url, "/things", None, 1)


def test_httpx_is_not_imported_before_a_call():
    code = "import sys, vmem.providers.chat; sys.exit('httpx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_socks_proxy_is_spoken_to(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with socket.create_server(("127.0.0.1", 0)) as proxy, ThreadPoolExecutor() as pool:
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{proxy.getsockname()[1]}")
        proxy.settimeout(20)
        posted = pool.submit(JsonEndpoint("http://model.invalid/v1", "/embeddings", None, 20).post, {})
        with proxy.accept()[0] as connection:
            assert connection.recv(16).startswith(b"\x05")
            connection.sendall(b"\x05\xff")
        assert isinstance(posted.exception(), ProviderError)
