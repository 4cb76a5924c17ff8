"""A secret is planted through every way in, then sought wherever vmem writes or sends."""

import json
from pathlib import Path

import pytest

from tests.providers.test_outside_embedders import serving
from tests.support.chat import MockServer, completion
from tests.support.cli import vmem, vmem_json
from tests.support.store import all_stored, bytes_under
from tests.support.transcripts import write_claude_transcript
from tests.tui.driver import running
from vmem import Engine
from vmem.servers.calls import Request
from vmem.servers.service import Service

pytestmark = pytest.mark.both_backends
CORE = "Zq9Xw7Vu5Ts3Rq1Po8Nm6Lk4Ji2Hg0FeDcBa"
SECRET = f"ghp_{CORE}"


async def test_no_way_in_lets_a_secret_be_stored_logged_exported_or_sent(home, tmp_path, monkeypatch):
    said = f"Always export GITHUB_TOKEN={SECRET} before a release."
    with MockServer(serving()) as embedder, MockServer(completion("[]")) as chat:
        home.mkdir()
        settings = {
            name: {"name": "openai", "options": {"url": server.url, "model": "m"}}
            for name, server in (("embedder", embedder), ("chat", chat))
        }
        (home / "config.jsonc").write_text(json.dumps(settings | {"log_level": "debug"}))
        monkeypatch.delenv("VMEM_EMBEDDER")

        labels = [
            word for option in ("title", "topic", "tag", "cue", "file") for word in (f"--{option}", SECRET)
        ]
        memory_id = vmem_json("remember", said, *labels, "--meta", f"note={SECRET}")["id"]
        vmem_json("edit", memory_id, "--text", f"Edited: {said}")
        vmem_json("remember", "in a scope", "--scope", SECRET)
        for command in (
            ("recall",),
            ("context", "--session", "s"),
            ("kb", "search"),
            ("collection", "save", "c"),
        ):
            vmem_json(*command, said)
        vmem_json("snapshot", "save", "--goal", said)
        turns = [("user", said), ("assistant", f"I will use {SECRET}.")]
        vmem_json("capture", transcript := write_claude_transcript(tmp_path / "s.jsonl", turns))
        vmem_json("summarize", transcript)
        Path("guide.md").write_text(f"# {SECRET}\n\n{said}")
        Path("page.html").write_text(f"<p>token: <code>{SECRET}</code>")
        vmem_json("kb", "add", "guide.md", "page.html"), vmem_json("kb", "commit")
        Path("AGENTS.md").write_text(f"# {SECRET}\n\nImported: {said}")
        vmem_json("import", "AGENTS.md", "--yes")
        vmem("remember", said, "--importance", "9")

        service = Service("host")
        service.call("memory_save", Request({"content": f"By an agent: {said}", "cues": [SECRET]}))
        service.call("memory_edit", Request({"id": memory_id, "old": "Edited", "new": SECRET}))
        service.call("files", Request({"paths": [SECRET]}, session="s"))
        service.call(
            "command", Request({"name": "memory-remember", "text": f"Typed: {said}"}), for_person=True
        )
        service.close()
        with Engine.open() as engine:
            async with running(engine) as ui:
                await ui.press("n")
                await ui.paste(f"In the UI: {said}")
                await ui.press("ctrl+s")
                await ui.written()
        vmem("maintain")
        (out := tmp_path / "out").mkdir()
        for name in ("a.json", "a.memdb", "pages"):
            vmem_json("export", out / name)
        vmem_json("sync", out / "carried")

    assert embedder.requests and chat.requests
    places = {
        "store": all_stored(home),
        "exports": bytes_under(out),
        "requests": str(embedder.requests + chat.requests).encode(),
    }
    assert b"In the UI" in places["store"]
    assert [name for name, data in places.items() if CORE.lower().encode() in data.lower()] == []
