"""The processes that hosts start. None of them returns: see `exit_now`."""

import logging
import signal
import threading
import time
from typing import NoReturn

from vmem.servers.lifetime import exit_now, exit_with_parent
from vmem.servers.service import Service

_REFRESH_AFTER_SECONDS = 1
_LAST_WORK_SECONDS = 4


def run_hook(deadline: float) -> NoReturn:
    """`deadline` is in seconds since 1970."""
    from vmem.hosts.claude_hook import answer_standard_input

    logging.getLogger("vmem").addHandler(logging.NullHandler())  # Or warnings would go to the host's screen.
    if output := answer_standard_input(Service("claude-code"), deadline):
        print(output)
    exit_now()


def run_stdio(host: str, folder: str | None = None) -> NoReturn:
    from vmem.servers.stdio import serve_stdio

    service = _long_lived(host, folder)
    serve_stdio(service, lends_model=host == "opencode")
    service.finish(_LAST_WORK_SECONDS)
    exit_now()


def run_mcp(host: str, folder: str | None, *, ask_folder: bool, allowed_seconds: float) -> NoReturn:
    from vmem.hosts.claude_hook import answer
    from vmem.servers.mcp_server import McpTools

    service = _long_lived(host, folder)
    hook = (
        (lambda event: answer(service, event, time.time() + allowed_seconds))
        if host == "claude-code"
        else None
    )
    service.start_maintenance()
    McpTools(service, ask_folder=ask_folder, hook=hook).serve_stdio()
    service.finish(_LAST_WORK_SECONDS)
    exit_now()


def _long_lived(host: str, folder: str | None) -> Service:
    def refresh() -> None:
        time.sleep(_REFRESH_AFTER_SECONDS)  # The first prompt comes first.

        from vmem.hosts.registry import refresh_plugin

        refresh_plugin(host)

    def end(*_signal: object) -> NoReturn:
        service.finish(_LAST_WORK_SECONDS)
        exit_now()

    service = Service(host, folder)
    exit_with_parent(end)
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):  # How hosts end their children. Windows has no SIGHUP.
        signal.signal(getattr(signal, name, signal.SIGTERM), end)
    threading.Thread(target=refresh, name="vmem-refresh", daemon=True).start()
    return service
