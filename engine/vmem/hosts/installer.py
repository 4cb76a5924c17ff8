"""What an installation consists of: files that are vmem's own, and entries in files that are the user's."""

import json
import os
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import Any, Protocol

import msgspec
from msgspec import Struct, field

from vmem.config import jsonc
from vmem.errors import ConfigError
from vmem.files import rewrite

RECORD = "installed.json"


class Launch(Struct, frozen=True):
    """The choices made at installation. An upgrade rewrites the files and keeps these."""

    command: list[str]
    deadline: float


class Edit(Protocol):
    """vmem's part of a user's file. Both changes raise ValueError for text that they cannot understand."""

    @property
    def path(self) -> Path: ...

    def added_to(self, text: str) -> str: ...

    def removed_from(self, text: str) -> str: ...


class Entry(Struct, frozen=True):
    """A member of an object in a user's JSONC file or, with no key, an item of an array."""

    path: Path
    section: str
    """With dots between the names of nested sections."""
    key: str | None
    value: Any
    mark: str = ""
    """Text that tells vmem's item from the others, where another installation's may differ from `value`."""

    def added_to(self, text: str) -> str:
        earlier, value = self._earlier(text), self.value
        if self.key and isinstance(earlier, dict):
            value = _merged(earlier, value)
        return jsonc.with_entry(text, self.section.split("."), self.key, value, earlier)

    def removed_from(self, text: str) -> str:
        return jsonc.without_entry(text, self.section.split("."), self.key, self._earlier(text) or self.value)

    def _earlier(self, text: str) -> Any:
        entries = jsonc.entries_at(jsonc.parse(text), self.section.split("."))
        if isinstance(entries, list) and self.mark:
            return next((item for item in entries if self.mark in json.dumps(item)), None)
        return entries.get(self.key) if isinstance(entries, dict) else None


class Setup(Struct, frozen=True):
    folder: Path | None = None
    """A folder that is vmem's own. It holds a record of the installation."""
    files: Mapping[Path, str] = field(default_factory=dict)
    entries: Sequence[Edit] = ()
    leftovers: Sequence[Edit] = ()
    """What the host writes by itself about `entries`."""

    @property
    def places(self) -> list[Path]:
        outside = [path for path in self.files if not (self.folder and path.is_relative_to(self.folder))]
        edited = dict.fromkeys(entry.path for entry in self.entries)
        return [*filter(None, [self.folder]), *outside, *edited]


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"


def is_installed(setup: Setup) -> bool:
    if setup.folder:
        return (setup.folder / RECORD).is_file()
    return any(_without([entry]) for entry in setup.entries)


def install(setup: Setup, launch: Launch) -> None:
    """Write the files and the entries, once every file of the user's has been understood."""
    edited = {entry.path: read(entry.path) for entry in setup.entries}
    for entry in setup.entries:
        with understanding(entry.path):
            edited[entry.path] = entry.added_to(edited[entry.path])
    if setup.folder and not is_installed(setup):
        for path in setup.places:
            if path not in edited and (path.is_file() or any(path.glob("*"))):
                raise ConfigError(
                    "{path} exists, and vmem did not make it. Move it away, and try again.", path=path
                )
    _write_own_files(setup, launch)
    for path, text in edited.items():
        _write(path, text)


def installed_launch(folder: Path) -> Launch | None:
    return record.launch if (record := _record(folder)) else None


def refresh(plan: Callable[[Launch], Setup], folder: Path) -> None:
    """Bring installed files up to this version of vmem. The user's own files are not touched."""
    if launch := installed_launch(folder):
        _write_own_files(plan(launch), launch)


def uninstall(setup: Setup) -> bool:
    """Remove the files and the entries, and return whether there were any."""
    edited = _without([*setup.entries, *setup.leftovers])
    for path, text in edited.items():
        if text in (jsonc.EMPTY, "") and not path.is_symlink():
            _remove(path)
        else:
            _write(path, text)
    if not setup.folder or not is_installed(setup):
        return bool(edited)
    with _changing(setup.folder):
        shutil.rmtree(setup.folder.resolve())
    for path in (setup.folder / RECORD, *setup.files):
        _remove(path)
    return True


def _without(entries: Sequence[Edit]) -> dict[Path, str]:
    """Return the new text of each file that holds any of the entries."""
    before = {entry.path: read(entry.path) for entry in entries}
    after = dict(before)
    for entry in reversed(entries):
        with understanding(entry.path):
            after[entry.path] = entry.removed_from(after[entry.path])
    return {path: text for path, text in after.items() if text != before[path]}


class _Record(Struct, frozen=True):
    launch: Launch
    files: list[str]


def _record(folder: Path) -> _Record | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode((folder / RECORD).read_bytes(), type=_Record)
    return None


def _write_own_files(setup: Setup, launch: Launch) -> None:
    if not (folder := setup.folder):
        return
    names = [path.relative_to(folder).as_posix() for path in setup.files if path.is_relative_to(folder)]
    earlier = _record(folder)
    _write(folder / RECORD, as_json(msgspec.to_builtins(_Record(launch, names))))
    for path, text in setup.files.items():
        _write(path, text)
    for path in list(folder.rglob("*")) if earlier else ():
        if earlier and (name := path.relative_to(folder).as_posix()) in earlier.files and name not in names:
            _remove(path)


def _merged(earlier: dict[str, Any], ours: dict[str, Any]) -> dict[str, Any]:
    """Update vmem's entry, and keep what the user added to it."""
    return earlier | {
        key: earlier[key] | value if isinstance(value, dict) and isinstance(earlier.get(key), dict) else value
        for key, value in ours.items()
    }


def read(path: Path) -> str:
    """Read a file, and carry through any bytes that are not UTF-8, as in a comment saved in GBK."""
    with _changing(path):
        return path.read_bytes().decode("utf-8", "surrogateescape") if path.exists() else ""


def _write(path: Path, text: str) -> None:
    if read(path) != text:
        with _changing(path):
            rewrite(path, text.encode("utf-8", "surrogateescape"))


def _remove(path: Path) -> None:
    """Remove a file, and the folders that it leaves empty, short of one that a variable names."""
    with _changing(path):
        path.unlink(missing_ok=True)
    named = {Path.home(), *map(Path, os.environ.values())}
    with suppress(OSError):
        for folder in takewhile(lambda folder: folder not in named, path.parents):
            with suppress(FileNotFoundError):
                folder.rmdir()


@contextmanager
def _changing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ConfigError("Cannot change {path}: {reason}.", path=path, reason=error.strerror) from error


@contextmanager
def understanding(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, RecursionError) as error:
        reason = str(error).replace("<string>:", "line ")
        raise ConfigError(
            "{path} was left as it is: {reason}. Fix it, and try again.", path=path, reason=reason
        ) from error
