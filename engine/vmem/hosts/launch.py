"""The processes that hosts start. No server returns: see `exit_now`."""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NoReturn

from vmem.config.paths import INSIDE_SUMMARIZER
from vmem.hosts import activity
from vmem.ports.hosts import Host, find_host
from vmem.servers.hooks import Answer, Hook, answer_event, serve_hooks
from vmem.servers.service import Service
from vmem.servers.shared_model import shared_embedder

_REFRESH_AFTER_SECONDS = 1
_LAST_WORK_SECONDS = 4
# A hook waits this long after each of its queries while background work holds the interpreter.
_SWITCH_SECONDS = 0.0005


def answer_alone(event: Mapping[str, Any], seconds: float) -> Answer:
    """Answer a hook in its own process. Only a person's command or a session's end may wait for a model."""
    logging.getLogger("vmem").addHandler(logging.NullHandler())  # Or warnings would go to the host's screen.
    service = Service(event["host"], embedder=partial(shared_embedder, may_hold=False), is_lasting=False)
    return answer_event(_handle, event, seconds, lambda *_: service)


def run_stdio(host: str, folder: str | None = None) -> NoReturn:
    from vmem.servers.stdio import serve_stdio

    def note_activity(operation: str) -> None:
        if is_plugin:
            activity.record(host, operation)

    is_plugin, service = (find_host(host) or Host()).has_plugin, _hosted(host, folder)
    serve_stdio(service, note_activity, lends_model=is_plugin)
    _end(service)


def run_mcp(host: str, folder: str | None, *, ask_folder: bool, allowed_seconds: float) -> NoReturn:
    def hook_tool(data: bytes) -> str:
        fields = {"host": host, "event": "", "input": data, "environment": os.environ, "folder": "."}
        return answer_event(_handle, fields | {"repeated": False}, allowed_seconds, lambda *_: service).output

    # Cursor may leave its variable unexpanded. The client's roots then name the project.
    unexpanded = bool(folder and "${" in folder and not os.path.isdir(folder))  # noqa: PTH112
    service = _hosted(host, None if unexpanded else folder)
    client = find_host(host) or Host()
    service.host_session = os.environ.get(client.session_variable)

    from vmem.servers.mcp_server import McpTools

    tools = McpTools(
        service,
        project="agent" if ask_folder else "roots" if unexpanded else "server",
        has_hooks=client.gets_notes,
        hook=hook_tool if host == "claude-code" else None,
    )
    tools.serve_stdio(service.start_maintenance, handshake_only=client.needs_handshake)
    _end(service)


def run_http(
    host: str, folder: str | None, port: int, token: str | None, on_listening: Callable[[str], None]
) -> None:
    from vmem.servers.http_server import serve_http
    from vmem.servers.lifetime import remove_leftovers

    service = _warm(host, folder)
    service.start_maintenance()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        serve_http(service, port, token, on_listening)
    finally:
        remove_leftovers()
        service.close()


def _handle(hook: Hook) -> Answer:
    from vmem.hosts.hooks import answer

    return answer(hook)


def _warm(host: str, folder: str | None) -> Service:
    """Return a service that other processes can ask for hooks and embeddings."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    lasting = not os.environ.get(INSIDE_SUMMARIZER)
    service = Service(host, folder, embedder=partial(shared_embedder, may_hold=lasting))
    serve_hooks(service, _handle)
    return service


def _hosted(host: str, folder: str | None) -> Service:
    from vmem.servers.lifetime import exit_with_host

    def refresh() -> None:
        time.sleep(_REFRESH_AFTER_SECONDS)
        service.wait_until_idle()

        from vmem.hosts.registry import refresh_plugin

        refresh_plugin(host)

    service = _warm(host, folder)
    exit_with_host(lambda: _end(service))
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):  # How hosts end their children. Windows has no SIGHUP.
        signal.signal(getattr(signal, name, signal.SIGTERM), lambda *_: _end(service))
    threading.Thread(target=refresh, name="vmem-refresh", daemon=True).start()
    return service


def _end(service: Service) -> NoReturn:
    from vmem.servers.lifetime import end_children, exit_now

    service.finish(_LAST_WORK_SECONDS)
    end_children()
    exit_now()
