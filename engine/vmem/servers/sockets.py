"""Reaches another vmem process of the same user. Every hook imports this, so it imports almost nothing."""

# pathlib takes longer to import than a hook takes to run.
# ruff: noqa: PTH100, PTH103, PTH111, PTH116

import _socket
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

GREETING = b"v"
AUTHOR_VARIABLE = "VMEM_AUTHOR"
"""Gemini CLI takes it for a credential, and keeps it from the server."""
USES_PIPES = sys.platform == "win32"
# Hosts strip or change TMPDIR, and the data folder's path may be too long for a socket.
_FOLDER = os.path.expanduser("~/AppData/Local/vmem/pipes") if USES_PIPES else f"/tmp/vmem-{os.getuid()}"
_PRIME = 2**64 - 59
# An upgrade writes this file anew, and is far cheaper to notice than the version is to look up.
_INSTALLATION = (__file__, os.stat(__file__).st_mtime_ns)


def socket_folder(*, create: bool = False) -> str | None:
    """Return the folder that only this user can enter, or None if there is none."""
    try:
        if create:
            os.makedirs(_FOLDER, 0o700, exist_ok=True)
        found = os.lstat(_FOLDER)
    except OSError:
        return None
    if USES_PIPES:  # A Windows profile is its owner's alone.
        return _FOLDER
    is_private_folder = found.st_mode & 0o170077 == 0o040000
    return _FOLDER if is_private_folder and found.st_uid == os.getuid() else None


def socket_key(*identity: object) -> str:
    """Return a short name that is the same only for this installation and this identity."""
    number = int.from_bytes(ascii((_INSTALLATION, identity)).encode())
    return f"{number % _PRIME:016x}"


def hook_key() -> str:
    """Return the key of all in the environment that chooses a store or its settings, but for the author."""
    chosen = {name: value for name, value in os.environ.items() if name.startswith("VMEM_") and value}
    chosen.pop(AUTHOR_VARIABLE, None)
    if home := chosen.pop("VMEM_HOME", None):
        return socket_key(os.path.abspath(os.path.expanduser(home)), sorted(chosen.items()))
    places = [os.environ.get(name, "") for name in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME")]
    return socket_key(places, sorted(chosen.items()))


def connect(address: str, seconds: float) -> "Any":
    """Return a connection once the server has greeted it, so that no request waits in one that hangs."""
    if USES_PIPES:
        from vmem.servers import pipes

        return pipes.connect(address, seconds)
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.settimeout(max(seconds, 0.001))
        connection.connect(address)
        if connection.recv(1) != GREETING:
            raise ConnectionResetError
    except OSError:
        connection.close()
        raise
    return connection


def exchange(connection: "Any", request: "Any", seconds: float) -> "Any":
    """Send a request, return its reply and close the connection. Raise OSError if no whole reply comes."""
    if USES_PIPES:
        from vmem.servers import pipes

        return pipes.exchange(connection, request, seconds)
    try:
        connection.settimeout(max(seconds, 0.001))
        send(connection, request)
        return receive(connection)
    finally:
        connection.close()


def send(connection: _socket.socket, message: "Any") -> None:
    # Both ends are the same installation, run by the same user, and marshal needs no import.
    connection.sendall(marshal.dumps(message))
    connection.shutdown(_socket.SHUT_WR)


def receive(connection: _socket.socket) -> "Any":
    try:
        return marshal.loads(b"".join(iter(lambda: connection.recv(1 << 16), b"")))
    except (EOFError, ValueError, TypeError):
        raise ConnectionResetError from None
