"""The spool: work that waits on disk beside a store, so that it needs no database and outlasts a crash."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Generic, Literal, TypeVar

import msgspec

from vmem.errors import Message, StoreError
from vmem.files import make_private_folder, write_private
from vmem.model.health import Check
from vmem.model.ids import digest, short_id

Item = TypeVar("Item")
Kind = Literal["saves", "sessions", "deliveries", "sync", "trails"]

_FOLDER = "spool"
_SET_ASIDE = ".unreadable"


class Spool(Generic[Item]):
    """One kind of work, with a file for each item.

    An item stays until it is acknowledged, which comes after its commit. So a crash, or a second process,
    can make it be done twice, and whoever claims it must make that harmless.
    """

    def __init__(
        self, store_folder: Path, kind: Kind, item_type: type[Item], *, may_use_temporary: bool = False
    ) -> None:
        """With `may_use_temporary`, items wait in the temporary folder where the store's is read-only."""
        self._own = store_folder / _FOLDER / kind
        self._temporary = None
        self._type = item_type
        if may_use_temporary:
            parent = os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp"
            self._temporary = Path(parent, f"vmem-{digest(str(self._own))}")

    def put(self, name: str, item: Item, *, durable: bool = False) -> None:
        data = msgspec.json.encode(item)
        try:
            write_private(self._own / f"{name}.json", data, durable=durable)
        except OSError as error:
            with suppress(OSError):
                if self._temporary:
                    make_private_folder(self._temporary)
                    if self._temporary in self._folders():
                        return write_private(self._temporary / f"{name}.json", data)
            template = "Cannot write in {folder}: {reason}."
            raise StoreError(template, folder=self._own, reason=error.strerror) from error

    def names(self, pattern: str = "*") -> list[str]:
        """Return the names that match a glob, in order."""
        return [path.stem for path in self._paths(pattern)]

    def claim(self, pattern: str = "*") -> Iterator[tuple[str, Item]]:
        """Yield the items in order of name. One that cannot be read is set aside, for the doctor to show."""
        for path in self._paths(pattern):
            try:
                item = msgspec.json.decode(path.read_bytes(), type=self._type)
            except (OSError, ValueError, msgspec.DecodeError):
                with suppress(OSError):  # Another process has just acknowledged it.
                    path.replace(path.with_suffix(_SET_ASIDE))
            else:
                yield path.stem, item

    def acknowledge(self, *names: str) -> None:
        for folder in self._folders() if names else ():
            for name in names:
                with suppress(OSError):
                    (folder / f"{name}.json").unlink()

    def _paths(self, pattern: str) -> list[Path]:
        found = (path for folder in self._folders() for path in folder.glob(f"{pattern}.json"))
        return sorted(found, key=lambda path: path.name)

    def _folders(self) -> Iterator[Path]:
        yield self._own
        with suppress(OSError):
            # Anyone can make a folder there.
            if self._temporary and (os.name == "nt" or self._temporary.lstat().st_uid == os.getuid()):
                yield self._temporary


def set_aside(store_folder: Path) -> list[Path]:
    return sorted((store_folder / _FOLDER).glob(f"*/*{_SET_ASIDE}"))


def spool_checks(data: Path, store_folder: Path) -> Iterator[Check]:
    """Tell of the saves that wait, for any store in the data folder, and of what was set aside."""
    own = set(store_folder.glob(saves := f"{_FOLDER}/saves/*.json"))
    others = {
        path for place in (saves, f"stores/*/{saves}", "outbox/*.json") for path in data.glob(place)
    } - own
    if own:
        detail = Message("Saves that wait on disk for the database: {count}.", count=len(own))
        yield Check("Outbox", "yellow", detail, "They are delivered when it can take them.")
    if others:
        detail = Message("Saves that wait on disk for another database: {count}.", count=len(others))
        fix = "Run `vmem maintain` with the settings that they were made with."
        yield Check("Outbox", "yellow", detail, fix)
    for path in set_aside(store_folder):
        detail = Message("Waiting work could not be read, and was set aside: {path}", path=path)
        yield Check("Outbox", "yellow", detail, "Copy out any text that you want to keep, then delete it.")


def adopt_older(data: Path, store_folder: Path, address: str, author: str, backend_setting: str) -> None:
    """Move in what vmem 0.1 and 0.2 kept for this store in the data folder. The files are the same."""
    # 0.1 did not name a save's store, and kept saves only for a server. Neither named a session's.
    saves = f"*.{short_id(digest(address, author if address else ''))}.json"
    older = (
        ("saves", data / "outbox", saves),
        ("saves", data / "outbox", f"*-{'?' * 32}.json" if address else saves),
        ("sessions", data / "queue", "*.json"),
        ("deliveries", data / "deliveries" / short_id(digest(backend_setting)), "*.json"),
    )
    for kind, folder, pattern in older:
        with suppress(OSError):
            for path in list(folder.glob(pattern)):
                make_private_folder(own := store_folder / _FOLDER / kind)
                path.replace(own / f"{path.name.partition('.')[0]}.json")
            folder.rmdir()
    # Past sessions go to the first store that is opened. The data folder's own leaves its spool as a sign.
    with suppress(OSError):
        if not address:
            make_private_folder(data / _FOLDER)
        elif not (data / _FOLDER).exists():
            for path in sorted(data.glob("sessions.db*"), reverse=True):
                make_private_folder(store_folder)
                path.replace(store_folder / path.name)
    if (request := data / "sync-wanted").exists():
        with suppress(OSError, StoreError):
            Spool(store_folder, "sync", bool).put("older", True)
            request.unlink()
