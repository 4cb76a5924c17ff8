"""The spool: work that waits on disk beside a store, so that it needs no database and outlasts a crash."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Generic, Literal, TypeVar

import msgspec

from vmem.errors import Message, StoreError
from vmem.files import make_private_folder, write_private
from vmem.model.health import Check

Item = TypeVar("Item")
Kind = Literal["saves", "sessions", "deliveries", "sync"]

_FOLDER = "spool"
_SET_ASIDE = ".unreadable"


class Spool(Generic[Item]):
    """One kind of work, with a file for each item.

    An item stays until it is acknowledged, which comes after its commit. So a crash, or a second process,
    can make it be done twice, and whoever claims it must make that harmless.
    """

    def __init__(self, store_folder: Path, kind: Kind, item_type: type[Item]) -> None:
        self._folder = store_folder / _FOLDER / kind
        self._type = item_type

    def put(self, name: str, item: Item, *, durable: bool = False) -> None:
        try:
            write_private(self._path(name), msgspec.json.encode(item), durable=durable)
        except OSError as error:
            template = "Cannot write in {folder}: {reason}."
            raise StoreError(template, folder=self._folder, reason=error.strerror) from error

    def names(self, pattern: str = "*") -> list[str]:
        """Return the names that match a glob, in order."""
        return sorted(path.stem for path in self._folder.glob(f"{pattern}.json"))

    def claim(self, pattern: str = "*") -> Iterator[tuple[str, Item]]:
        """Yield the items in order of name. One that cannot be read is set aside, for the doctor to show."""
        for name in self.names(pattern):
            try:
                item = msgspec.json.decode(self._path(name).read_bytes(), type=self._type)
            except (OSError, ValueError, msgspec.DecodeError):
                with suppress(OSError):  # Another process has just acknowledged it.
                    self._path(name).replace(self._folder / f"{name}{_SET_ASIDE}")
            else:
                yield name, item

    def acknowledge(self, *names: str) -> None:
        for name in names:
            with suppress(OSError):
                self._path(name).unlink()

    def _path(self, name: str) -> Path:
        return self._folder / f"{name}.json"


def set_aside(store_folder: Path) -> list[Path]:
    return sorted((store_folder / _FOLDER).glob(f"*/*{_SET_ASIDE}"))


def spool_checks(store_folder: Path) -> Iterator[Check]:
    for path in set_aside(store_folder):
        detail = Message("Waiting work could not be read, and was set aside: {path}", path=path)
        yield Check("Outbox", "yellow", detail, "Copy out any text that you want to keep, then delete it.")


def adopt(store_folder: Path, kind: Kind, paths: Iterable[Path]) -> None:
    """Move in the files that an earlier release queued elsewhere. Their contents are the same."""
    for path in paths:
        with suppress(OSError):
            make_private_folder(folder := store_folder / _FOLDER / kind)
            path.replace(folder / f"{path.name.partition('.')[0]}.json")
            path.parent.rmdir()
