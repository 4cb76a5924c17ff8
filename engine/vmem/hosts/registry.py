"""Finds the agents on this machine, and puts vmem into them. Nothing here prints or asks."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from vmem.config import jsonc
from vmem.config.paths import Paths, find_program
from vmem.errors import ConfigError, Message, NotFoundError, VmemError
from vmem.files import rewrite
from vmem.hosts import activity
from vmem.hosts.layouts import as_json
from vmem.hosts.user_files import changing, read, understanding
from vmem.ports.hosts import FileEdit, Host, Launch, Setup, all_hosts, find_host
from vmem.presentation.programs import hook_client, vmem_command
from vmem.problems import Problems
from vmem.servers.turns import DEADLINE_SECONDS

_RECORD = "installed.json"
_UPGRADE_AREA = Message("Plugin upgrade")


class Agent(Struct, frozen=True):
    """A host, as it stands on this machine."""

    name: str
    title: str
    found: bool
    """Its program is on PATH, or its folder exists."""
    installed: bool
    gets_notes: bool
    """Otherwise it gets only the tools."""
    lends_model: bool
    paths: list[Path]
    """What installing writes or edits."""
    next_step: Message
    problem: str
    """Why a file of the host's cannot be read, if one cannot."""


class _Record(Struct, frozen=True):
    launch: Launch
    files: list[str]


def agents() -> list[Agent]:
    """Return every host that vmem knows, found or not. No process is started."""
    launch = _launch()
    return [_agent(host, launch) for host in all_hosts()]


def install(name: str, deadline: float = DEADLINE_SECONDS) -> Agent:
    """Write the files and the edits, once every file of the user's has been understood."""
    host, launch = _host(name), _launch(deadline)
    setup = host.setup(launch)
    edited = {edit.path: read(edit.path) for edit in setup.edits}
    for edit in setup.edits:
        with understanding(edit.path):
            edited[edit.path] = edit.added_to(edited[edit.path])
    if setup.folder and not _is_installed(setup):
        for path in setup.places:
            if path not in edited and (path.is_file() or any(path.glob("*"))):
                raise ConfigError(
                    "{path} exists, and vmem did not make it. Move it away, and try again.", path=path
                )
    _write_own_files(setup, launch)
    for path, text in edited.items():
        _write(path, text)
    return _agent(host, launch)


def uninstall(name: str) -> bool:
    """Take vmem out of a host, and return whether it was there."""
    setup = _host(name).setup(_launch())
    activity.forget(name)
    edited = _without([*setup.edits, *setup.leftovers])
    for path, text in edited.items():
        if text in (jsonc.EMPTY, "") and not path.is_symlink():
            _remove(path)
        else:
            _write(path, text)
    if not setup.folder or not _is_installed(setup):
        return bool(edited)
    with changing(setup.folder):
        shutil.rmtree(setup.folder.resolve())
    for path in (setup.folder / _RECORD, *setup.files):
        _remove(path)
    return True


def refresh_plugin(name: str) -> None:
    """Bring an older plugin's own files up to date, from the server that it started."""
    if not (host := find_host(name)) or not (record := _record(host.setup(_launch()).folder)):
        return
    problems = Problems(Paths.locate())
    try:
        launch = replace(record.launch, hook_client=hook_client())
        _write_own_files(host.setup(launch), launch)
    except VmemError as error:
        problems.report(
            _UPGRADE_AREA, Message("{reason} Run `vmem install {host}`.", reason=error.message, host=name)
        )
    else:
        problems.clear(_UPGRADE_AREA)


def started_programs(host: Host) -> list[str]:
    """Return the programs and scripts that the installed files tell the host to start."""
    record = _record(host.setup(_launch()).folder)
    return [record.launch.command[0], *record.launch.hook_client] if record else host.started_programs()


def _agent(host: Host, launch: Launch) -> Agent:
    setup = host.setup(launch)
    try:
        installed, problem = _is_installed(setup), ""
    except ConfigError as error:
        installed, problem = False, str(error)
    found = host.home().is_dir() or bool(find_program(host.program))
    return Agent(
        host.name,
        host.title,
        found,
        installed,
        host.gets_notes,
        host.lends_model,
        setup.places,
        host.next_step,
        problem,
    )


def _host(name: str) -> Host:
    if host := find_host(name):
        return host
    names = ", ".join(host.name for host in all_hosts())
    raise NotFoundError("No host is named {name}. These are: {hosts}.", name=name, hosts=names)


def _launch(deadline: float = DEADLINE_SECONDS) -> Launch:
    return Launch(vmem_command(), deadline, hook_client())


def _is_installed(setup: Setup) -> bool:
    if setup.folder:
        return (setup.folder / _RECORD).is_file()
    return any(_without([edit]) for edit in setup.edits)


def _without(edits: Sequence[FileEdit]) -> dict[Path, str]:
    """Return the new text of each file that holds any of the edits."""
    before = {edit.path: read(edit.path) for edit in edits}
    after = dict(before)
    for edit in reversed(edits):
        with understanding(edit.path):
            after[edit.path] = edit.removed_from(after[edit.path])
    return {path: text for path, text in after.items() if text != before[path]}


def _record(folder: Path | None) -> _Record | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode((folder / _RECORD).read_bytes(), type=_Record) if folder else None
    return None


def _write_own_files(setup: Setup, launch: Launch) -> None:
    if not (folder := setup.folder):
        return
    names = [path.relative_to(folder).as_posix() for path in setup.files if path.is_relative_to(folder)]
    earlier = _record(folder)
    _write(folder / _RECORD, as_json(msgspec.to_builtins(_Record(launch, names))))
    for path, text in setup.files.items():
        _write(path, text)
    for path in list(folder.rglob("*")) if earlier else ():
        if earlier and (name := path.relative_to(folder).as_posix()) in earlier.files and name not in names:
            _remove(path)


def _write(path: Path, text: str) -> None:
    if read(path) != text:
        with changing(path):
            rewrite(path, text.encode("utf-8", "surrogateescape"))


def _remove(path: Path) -> None:
    """Remove a file, and the folders that it leaves empty, short of one that a variable names."""
    with changing(path):
        path.unlink(missing_ok=True)
    named = {Path.home(), *map(Path, os.environ.values())}
    with suppress(OSError):
        for folder in takewhile(lambda folder: folder not in named, path.parents):
            with suppress(FileNotFoundError):
                folder.rmdir()
