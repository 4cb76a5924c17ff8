"""What an installation consists of: files that are vmem's own, and entries in files that are the user's."""

import json
import os
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from vmem.errors import ConfigError
from vmem.hosts import jsonc
from vmem.model.ids import new_id

RECORD = "installed.json"


@dataclass(frozen=True, slots=True)
class Launch:
    """The choices made at installation. An upgrade rewrites the files and keeps these."""

    command: list[str]
    deadline: float


@dataclass(frozen=True, slots=True)
class Entry:
    """A member of an object in a user's JSONC file or, with no key, an item of an array."""

    path: Path
    section: str
    key: str | None
    value: Any

    def present(self) -> bool:
        text = _read(self.path)
        return self.removed_from(text) != text

    def added_to(self, text: str) -> str:
        with _understanding(self.path):
            entries, value = jsonc.parse(text).get(self.section), self.value
            if isinstance(entries, dict) and isinstance(earlier := entries.get(self.key), dict):
                value = _merged(earlier, value)
            return jsonc.with_entry(text, self.section, self.key, value)

    def removed_from(self, text: str) -> str:
        with _understanding(self.path):
            return jsonc.without_entry(text, self.section, self.key, self.value)


@dataclass(frozen=True, slots=True)
class Setup:
    folder: Path | None = None
    """A folder that is vmem's own. It holds a record of the installation."""
    files: Mapping[Path, str] = field(default_factory=dict)
    entries: Sequence[Entry] = ()
    leftovers: Sequence[Entry] = ()
    """Copies of `entries` that the host makes by itself."""

    @property
    def places(self) -> list[Path]:
        outside = [path for path in self.files if not (self.folder and path.is_relative_to(self.folder))]
        return [*filter(None, [self.folder]), *outside, *(entry.path for entry in self.entries)]


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"


def is_installed(setup: Setup) -> bool:
    if setup.folder:
        return (setup.folder / RECORD).is_file()
    return all(entry.present() for entry in setup.entries)


def install(setup: Setup, launch: Launch) -> None:
    """Nothing is written until every file of the user's has been understood."""
    edited = {entry.path: entry.added_to(_read(entry.path)) for entry in setup.entries}
    if setup.folder and not is_installed(setup):
        for path in setup.places:
            if path not in edited and (path.is_file() or any(path.glob("*"))):
                raise ConfigError(f"{path} exists, and vmem did not make it. Move it away, and try again.")
    _write_own_files(setup, launch)
    for path, text in edited.items():
        _write(path, text)


def refresh(plan: Callable[[Launch], Setup], folder: Path) -> None:
    """Bring installed files up to this version of vmem. The user's own files are not touched."""
    if record := _record(folder):
        _write_own_files(plan(record.launch), record.launch)


def uninstall(setup: Setup) -> bool:
    """Whether there was anything to remove."""
    entries = [entry for entry in (*setup.entries, *setup.leftovers) if entry.present()]
    for entry in entries:
        text = entry.removed_from(_read(entry.path))
        if text == jsonc.EMPTY and not entry.path.is_symlink():
            _remove(entry.path)
        else:
            _write(entry.path, text)
    if not setup.folder or not is_installed(setup):
        return bool(entries)
    for path in setup.files:
        _remove(path)
    with _changing(setup.folder):
        shutil.rmtree(setup.folder.resolve())
    return True


@dataclass(frozen=True, slots=True)
class _Record:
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
    """What the user added to vmem's entry stays."""
    return earlier | {
        key: earlier[key] | value if isinstance(value, dict) and isinstance(earlier.get(key), dict) else value
        for key, value in ours.items()
    }


def _read(path: Path) -> str:
    """Bytes that are not UTF-8, as in a comment saved in GBK, are carried through unchanged."""
    with _changing(path):
        return path.read_bytes().decode("utf-8", "surrogateescape") if path.exists() else ""


def _write(path: Path, text: str) -> None:
    """Atomically, through a symbolic link, and keeping the file's permissions."""
    if _read(path) == text:
        return
    target = path.resolve()
    partial = target.with_name(f".{new_id()}.partial")
    with _changing(path):
        if target.exists() and not os.access(target, os.W_OK):
            raise ConfigError(f"{path} is read-only, so it was left as it is.")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.touch()
            if target.exists():
                shutil.copymode(target, partial)
            partial.write_bytes(text.encode("utf-8", "surrogateescape"))
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def _remove(path: Path) -> None:
    with _changing(path):
        path.unlink(missing_ok=True)


@contextmanager
def _changing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ConfigError(f"Cannot change {path}: {error.strerror}.") from error


@contextmanager
def _understanding(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, RecursionError) as error:
        reason = str(error).replace("<string>:", "line ")
        raise ConfigError(f"{path} was left as it is: {reason}. Mend it, and try again.") from error
