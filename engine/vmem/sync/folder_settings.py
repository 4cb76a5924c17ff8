"""Which folders this machine syncs with. They are kept outside the database, which a restore replaces."""

import socket
from contextlib import suppress
from pathlib import Path

import msgspec

from vmem.errors import InvalidInputError
from vmem.files import failures_named, write_private
from vmem.model.ids import digest, new_id
from vmem.ports.storage import VectorBackend
from vmem.sync.formats.jsonfile import JsonSerializer


class FolderChoice(msgspec.Struct, frozen=True):
    path: str
    scopes: tuple[str, ...] = ()
    active: bool = True


class _Choices(msgspec.Struct, frozen=True):
    own_file: str = msgspec.field(default_factory=lambda: f"vmem-{new_id()[:12]}.json")
    """This machine's file in every folder. Its name is the machine's id."""
    folders: tuple[FolderChoice, ...] = ()


class FolderSettings:
    def __init__(self, backend: VectorBackend, data: Path) -> None:
        self._backend = backend
        self._data = data
        # A copy of the data folder, or another store that uses it, must not write this one's file.
        self._path = data / f"sync-{digest(str(data), backend.address)[:12]}.json"

    def load(self) -> _Choices:
        if not self._path.exists():
            return self._migrated()
        try:
            with failures_named(self._path, "read"):
                return msgspec.json.decode(self._path.read_bytes(), type=_Choices)
        except msgspec.MsgspecError:
            template = "{path} is damaged. Delete it, and name the sync folders again."
            raise InvalidInputError(template, path=str(self._path)) from None

    def save(self, settings: _Choices) -> None:
        with failures_named(self._path, "written"):
            write_private(self._path, msgspec.json.encode(settings), durable=True)

    def _migrated(self) -> _Choices:
        """Return the settings that vmem 0.1 kept in the database, under the host's name of that day."""
        rows, key = self._backend.local.all("sync"), digest(socket.gethostname(), str(self._data))
        settings, is_certain = _Choices(), bool(rows)
        newest_first = sorted(rows, key=lambda name: rows[name].get("written_at") or "", reverse=True)
        for name in [key] if key in rows else newest_first:
            state, own_file = rows[name]["state"], rows[name]["own_file"]
            host = socket.gethostname() if name == key else _writer(Path(state["folder"], own_file))
            if name == digest(host, str(self._data)):
                folder = FolderChoice(state["folder"], tuple(state["scopes"]), rows[name]["active"])
                settings, is_certain = _Choices(own_file, (folder,)), True
                break
            is_certain &= bool(host)  # Its folder may not be mounted now.
        if is_certain:
            self.save(settings)
        return settings


def _writer(path: Path) -> str:
    with suppress(InvalidInputError):
        return JsonSerializer().read(path).machine
    return ""
