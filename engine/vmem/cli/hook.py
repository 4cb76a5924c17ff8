"""The process that a host starts for a hook. It hands the event to a running server, or else answers it."""

# pathlib takes longer to import than a hook takes to run.
# ruff: noqa: PTH108, PTH109, PTH208
import _thread
import gc
import os
import sys
import time

from vmem.servers import sockets
from vmem.servers.sockets import connect, exchange, hook_key, socket_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

DEADLINE_SECONDS = 2.0
_MAX_INPUT_BYTES = 8_000_001
# Of the time that is left, how much a server may take to show that it is awake.
_GREETING_SHARE = 0.15
_MAX_GREETING_SECONDS = 0.5
_MAX_HUNG_SERVERS = 2


def run_hook(host: str, event: str, seconds: float, home: str | None = None) -> "NoReturn":
    until = time.monotonic() + seconds - time.process_time()  # Python's own start counts too.
    if home:
        os.environ["VMEM_HOME"] = home
    request = {
        "host": host,
        "event": event,
        "input": _read_input(until),
        "environment": dict(os.environ),
        "folder": _working_folder(),
        "repeated": False,
    }
    if (answer := _ask_servers(request, until)) is None:
        gc.disable()  # The process is about to end, and imports make no garbage.
        _find_packages()
        from vmem.hosts.launch import answer_alone

        answer = answer_alone(request, until - time.monotonic())
    output, status = answer
    try:
        if output:
            sys.stdout.buffer.write(f"{output}\n".encode(errors="backslashreplace"))
            sys.stdout.buffer.flush()
    finally:
        os._exit(status)


def _ask_servers(request: "dict[str, Any]", until: float) -> "tuple[str, int] | None":
    hung = 0
    for address, is_own in _servers():
        wait = min((until - time.monotonic()) * _GREETING_SHARE, _MAX_GREETING_SECONDS)
        try:
            connection = connect(address, wait)
        except (TimeoutError, BlockingIOError):
            if (hung := hung + 1) == _MAX_HUNG_SERVERS:
                break
            continue
        except OSError:
            _remove_if_orphaned(address)
            continue
        try:
            seconds = until - time.monotonic()
            answer: tuple[str, int] | None = exchange(connection, (request, seconds, is_own), seconds)
        except TimeoutError:
            return "", 0
        except OSError:  # It died, perhaps having recorded notes as sent.
            request["repeated"] = True
        else:
            if answer:
                return answer
    return None


def _servers() -> "list[tuple[str, bool]]":
    """Return each server's address and whether this hook's host started it. That one comes first."""
    if not (folder := socket_folder()):
        return []
    key = hook_key()
    names = [name for name in os.listdir(folder) if name.startswith(f"{key}-")]
    hosts = {name.split("-")[1] for name in names}
    own = f"{key}-{next((pid for pid in _ancestors() if pid in hosts), None)}-"
    found = [(f"{folder}/{name}", name.startswith(own)) for name in names]
    return sorted(found, key=lambda server: not server[1])


def _ancestors() -> "list[str]":
    """Return the processes that may be this hook's host, nearest first."""
    if sockets.USES_PIPES:  # Launchers stand in between.
        import psutil

        return [str(process.pid) for process in psutil.Process().parents()]
    # A shell that stands in between names its own parent.
    return [os.environ.get("HOOK_PARENT") or str(os.getppid())]


def _remove_if_orphaned(address: str) -> None:
    import contextlib

    _find_packages()
    import psutil

    if not psutil.pid_exists(int(address.rpartition("-")[2])):
        with contextlib.suppress(OSError):  # Another hook was quicker.
            os.unlink(address)


def _find_packages() -> None:
    """Do what Python was told to skip as it started."""
    if "site" not in sys.modules:
        import site

        site.main()


def _read_input(until: float) -> bytes:
    """Return what has arrived by the deadline, for a host may leave the pipe open."""
    data = bytearray()
    reading = _thread.allocate_lock()

    def read() -> None:
        try:
            while len(data) < _MAX_INPUT_BYTES and (piece := os.read(0, 1 << 16)):
                data.extend(piece)
        except OSError:  # The handler reports that it got no event.
            pass
        reading.release()

    reading.acquire()
    _thread.start_new_thread(read, ())
    reading.acquire(timeout=max(until - time.monotonic(), 0.1))
    return bytes(data)


def _working_folder() -> str:
    try:
        return os.getcwd()
    except OSError:  # It was deleted under the host, so no project may be found there.
        return os.devnull
