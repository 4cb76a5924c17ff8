import json
import re
import subprocess
from contextlib import contextmanager

import httpx2
import psutil
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.servers.processes import VMEM
from tests.support.systems import IN_WINE, is_private
from vmem.servers.calls import MAX_REQUEST_BYTES


@contextmanager
def serving(*options):
    with subprocess.Popen(
        [*VMEM, "serve", "--http", "--port", "0", *options], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            address = re.search(r"http://\S+", server.stderr.readline())[0]
            with httpx2.Client(base_url=address, trust_env=False, timeout=60) as client:
                yield client, server
        finally:
            server.terminate()


def bearer(home):
    return {"Authorization": f"Bearer {(home / 'http-token').read_text()}"}


async def test_the_json_api_and_mcp_share_one_store(home, tmp_path):
    with serving() as (api, _):
        api.headers.update(bearer(home))
        saved = api.post("/v1/memory_save", json={"arguments": {"content": "部署 on Tuesdays"}}).json()
        assert api.post("/v1/memory_list", json={"folder": str(tmp_path / "home")}).json()["total"] == 0
        assert api.post("/v1/memory_save", json={"content": "x"}).status_code == 400
        assert api.post("/v1/memory_save", content="{oops").status_code == 400
        assert api.post("/v1/command", json={"arguments": {"name": "memory-tui"}}).status_code == 404
        async with httpx2.AsyncClient(headers=bearer(home), trust_env=False, timeout=60) as http:
            for query, expected in {"": [saved["id"]], f"?folder={tmp_path / 'home'}": []}.items():
                async with Client(
                    streamable_http_client(f"{api.base_url}/mcp{query}", http_client=http)
                ) as client:
                    result = await client.call_tool("memory_recall", {"query": "部署"})
                assert [memory["id"] for memory in json.loads(result.content[0].text)["memories"]] == expected


@pytest.mark.skipif(IN_WINE, reason="Wine does not tell which process has a socket")
def test_it_listens_on_loopback_alone():
    with serving() as (_, server):
        # On Windows, a virtual environment's python.exe starts the real one.
        processes = [parent := psutil.Process(server.pid), *parent.children()]
        sockets = [each for process in processes for each in process.net_connections()]
        assert [each.laddr.ip for each in sockets if each.status == "LISTEN"] == ["127.0.0.1"]


def test_every_route_is_guarded(home):
    with serving() as (api, _):
        assert is_private(home / "http-token")
        assert api.get("/health").json() == {"status": "ok"}
        for path in ("/v1/memory_list", "/mcp"):
            assert api.post(path).status_code == 401
            assert api.post(path, headers={"Authorization": "Bearer wrong"}).status_code == 401
            assert api.post(path, headers=bearer(home) | {"Host": "site.example"}).status_code == 421
            assert (
                api.post(path, headers=bearer(home) | {"Origin": "https://site.example"}).status_code == 403
            )
            assert (
                api.post(path, headers=bearer(home), content=b" " * (MAX_REQUEST_BYTES + 1)).status_code
                == 413
            )
        second = subprocess.run(
            [*VMEM, "serve", "--http", "--port", str(api.base_url.port)], capture_output=True, text=True
        )
        assert (second.returncode, "--port" in second.stderr) == (1, True)


def test_without_a_token_web_pages_are_still_refused():
    with serving("--no-token") as (api, _):
        assert api.post("/v1/memory_list").status_code == 200
        assert api.post("/v1/memory_list", headers={"Origin": "null"}).status_code == 403
