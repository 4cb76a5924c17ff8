"""Syncs through folders that something else carries. Each machine writes one file, and reads the rest."""

import re
import socket
import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from datetime import datetime, timedelta
from pathlib import Path

import msgspec
from msgspec.structs import replace

from vmem.config.sources import nearest_hint
from vmem.errors import InvalidInputError, Message, NotFoundError, StoreBusyError, StoreError
from vmem.files import failures_named, stamp_of, write_private
from vmem.journal.withdrawal import withdrawn
from vmem.locks import locked
from vmem.model.clock import now
from vmem.model.health import Check
from vmem.model.ids import digest, new_id
from vmem.model.plan import Difference, Item, Machine, Review, Synced, SyncState, in_order
from vmem.model.progress import OnProgress, ignore_progress
from vmem.model.record import links_of
from vmem.model.revision import Revision, fold, with_ancestors
from vmem.model.scope import SCOPE, scope_from
from vmem.ports.storage import VectorBackend
from vmem.scopes.directory import Scopes
from vmem.scopes.project import checked_name
from vmem.spool import Spool
from vmem.sync.exchange import Exporter, from_bundle
from vmem.sync.formats.exports import JsonSerializer
from vmem.sync.importer import Importer
from vmem.sync.planner import by_record, make_plan
from vmem.sync.selection import named_scopes

_AREA = "folder-progress"
_REWRITE_AFTER = timedelta(days=1)
_ABANDONED_AFTER_SECONDS = 600
_LEAST_SECONDS_BETWEEN = 120
_MACHINE_ID = re.compile("vmem-[0-9a-f]{12}")
_IN_TRANSIT = re.compile(r"\A[.~]|\.(?:tmp|part|partial|!sync)\Z")


class FolderChoice(msgspec.Struct, frozen=True):
    path: str
    scopes: tuple[str, ...] = ()
    active: bool = True


class _Contact(msgspec.Struct):
    """What is known of one machine's file."""

    stamp: str = ""
    """The file's size and time when it was last merged whole, or written."""
    name: str = ""
    at: datetime | None = None
    error: str = ""
    held: bool = False


class _Progress(msgspec.Struct):
    """What has been merged and written. It is in the database, so what a restore takes is merged again."""

    files: dict[str, _Contact] = {}
    mark: str = ""
    written_at: datetime | None = None
    last_sync: datetime | None = None


class _Folder:
    """One folder: merges the other machines' files, and writes this machine's own."""

    def __init__(
        self,
        backend: VectorBackend,
        exporter: Exporter,
        importer: Importer,
        folder: FolderChoice,
        own_file: str,
    ) -> None:
        self._backend = backend
        self._exporter = exporter
        self._importer = importer
        self._scopes = folder.scopes
        self._key = digest(own_file, folder.path, *folder.scopes)
        self.path = Path(folder.path)
        self.own_file = self.path / own_file

    def state(self) -> SyncState:
        progress = self._progress()
        machines = tuple(
            Machine(name, contact.name, contact.at, self._trouble(name, contact))
            for name, contact in progress.files.items()
            if name != self.own_file.name and not _original(name)
        )
        return SyncState(str(self.path), self._scopes, progress.last_sync, machines)

    def conflict_copies(self) -> list[Path]:
        """Return the file-sync tool's copies of other machines' files, which keep what is purged later."""
        return [path for path in sync_files(self.path) if _original(path.name) and not self._is_own(path)]

    def run(self, on_progress: OnProgress, *, own_only: bool = False) -> Synced:
        """Merge and write. With `own_only`, other machines' files are left for the next time."""
        if not self.path.is_dir():
            raise NotFoundError(missing_message(self.path))
        progress, counts, held, remarks = self._progress(), Counter[Difference](), 0, list[str]()
        with failures_named(self.path, "used for sync"):
            paths = sync_files(self.path)
            progress.files = {path.name: progress.files.get(path.name, _Contact()) for path in paths}
            # Oldest first, since a notice that a record has gone acts only on a record that is here.
            paths.sort(key=lambda path: int(stamp_of(path).partition(":")[2].partition(":")[0] or 0))
            # Its own file too: the store may have been restored from a backup since it was written.
            for path in filter(self._is_own, paths) if own_only else paths:
                if progress.files[path.name].stamp != stamp_of(path):
                    progress.files[path.name], merged = self._merge(path, on_progress)
                    counts.update(merged.counts)
                    held += merged.held
                    remarks += merged.remarks
            wrote = self._write(progress, on_progress)
            self._remove_leftovers(progress)
        progress.last_sync = progress.last_sync if own_only else now()
        with self._backend.transaction():
            self._backend.local.put(_AREA, self._key, progress, about=())
        remarks += [machine.trouble for machine in self.state().machines if machine.trouble]
        return Synced(in_order(counts), held, wrote, tuple(remarks))

    def _merge(self, path: Path, on_progress: OnProgress) -> tuple[_Contact, Synced]:
        stamp = stamp_of(path)
        try:
            bundle = JsonSerializer().read(path)
        except InvalidInputError as error:
            known = self._progress().files.get(path.name, _Contact())
            return _Contact("", known.name, known.at, str(error)), Synced({}, 0, False, ())
        bundle = replace(bundle, revisions=list(_less_undone(self._backend, bundle.revisions)))
        incoming = replace(from_bundle(path.name, bundle), is_own=not self._scopes)
        plan = make_plan(self._backend, incoming, on_progress, self._scopes)
        done = self._importer.apply(plan, Review(), on_progress, attended=False)
        remarks = (*plan.warnings, *(f"{path.name}: {reason}" for reason in plan.skipped))
        contact = _Contact("" if done.held else stamp, bundle.machine, bundle.exported_at, "", done.held > 0)
        return contact, Synced(done.counts, done.held, False, remarks)

    def _write(self, progress: _Progress, on_progress: OnProgress) -> bool:
        mark, path = self._backend.revisions.mark(), self.own_file
        recent = progress.written_at and abs(now() - progress.written_at) < _REWRITE_AFTER
        if recent and mark == progress.mark and progress.files.get(path.name) == _Contact(stamp_of(path)):
            return False
        self._exporter.write(JsonSerializer(), path, self._scopes, on_progress, overwrite=True)
        progress.mark, progress.written_at, progress.files[path.name] = mark, now(), _Contact(stamp_of(path))
        return True

    def _remove_leftovers(self, progress: _Progress) -> None:
        """Remove merged copies of this machine's file, and what a kill left: they keep what is purged."""
        copies = [path for name in progress.files if self._is_own(path := self.path / name)]
        for path in {*copies, *self.path.glob(".vmem-*.tmp")} - {self.own_file}:
            contact = progress.files.get(path.name, _Contact())
            with suppress(OSError):
                abandoned = time.time() - path.stat().st_mtime > _ABANDONED_AFTER_SECONDS
                if contact.stamp == stamp_of(path) or (abandoned and not contact.held):
                    path.unlink()

    def _is_own(self, path: Path) -> bool:
        return self.own_file.name in (path.name, _original(path.name))

    def _trouble(self, name: str, contact: _Contact) -> str:
        if contact.held:
            return Message("Decide its conflicts by opening {path} in vmem-tui.", path=str(self.path / name))
        return contact.error and Message(
            "{error} If it is still being copied, just wait.", error=contact.error
        )

    def _progress(self) -> _Progress:
        return msgspec.convert(self._backend.local.get(_AREA, self._key) or {}, _Progress)


def sync_files(folder: Path) -> list[Path]:
    """Return the machines' files in a folder, and their conflict copies."""
    return sorted(
        path for path in folder.glob("*vmem-*") if path.match("vmem-*.json") or _original(path.name)
    )


def missing_message(folder: Path) -> Message:
    template = "The sync folder {folder} is missing. Mount it, or stop syncing with it."
    return Message(template, folder=str(folder))


def _original(name: str) -> str:
    """Return the name of the file that this is a conflict copy of, if it is one."""
    found = None if _IN_TRANSIT.search(name) else _MACHINE_ID.search(name)
    return f"{found[0]}.json" if found and name != f"{found[0]}.json" else ""


def _less_undone(backend: VectorBackend, revisions: Sequence[Revision]) -> Iterator[Revision]:
    """Leave out what an undone import brought, until it is imported again on purpose."""
    logs = by_record(revisions)
    undone = withdrawn(backend, logs)
    for log in logs.values():
        record = fold(log) if any(revision.id in undone for revision in log) else None
        if record is None or record.purged:
            yield from log
            continue
        blocked: set[str] = set()
        for revision in record.revisions:
            if revision.id in undone or not blocked.isdisjoint(revision.parents):
                blocked.add(revision.id)
        if not backend.revisions.of_records([record.id]):
            again = backend.entries.linked(links_of(record))
            yield from log if again else ()
            continue
        # The memory itself is here, so what someone has built on the undone change must not be lost.
        wanted = [r.id for r in log if r.id not in blocked or (r.id not in undone and r.actor != "system")]
        yield from with_ancestors(log, wanted)


class _Choices(msgspec.Struct, frozen=True):
    own_file: str = msgspec.field(default_factory=lambda: f"vmem-{new_id()[:12]}.json")
    """This machine's file in every folder. Its name is the machine's id."""
    folders: tuple[FolderChoice, ...] = ()


class FolderSettings:
    """Which folders this machine syncs with. They are kept outside the database, which a restore replaces."""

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


class FolderSync:
    """Sets up the sync folders, and syncs with each in turn."""

    def __init__(
        self,
        backend: VectorBackend,
        store_folder: Path,
        settings: FolderSettings,
        scopes: Scopes,
        exporter: Exporter,
        importer: Importer,
    ) -> None:
        self._backend = backend
        self._lock = store_folder / "sync.lock"
        self._settings = settings
        self._scopes = scopes
        self._exporter = exporter
        self._importer = importer
        self._requests = Spool(store_folder, "sync", bool)
        self._not_before = 0.0

    def states(self) -> list[SyncState]:
        """Return the folders that are synced, the one that was named last at the end."""
        return [folder.state() for folder in self._folders()]

    def set_up(self, folder: str | Path, scopes: Sequence[str] | None = None) -> None:
        """Add a folder, or change its scopes. An empty list means all of them.

        Without `scopes`, a folder keeps its own. A new one takes those of a folder that it replaces.
        """
        path = Path(folder).expanduser().resolve()
        if path == Path.home().resolve() and not sync_files(path):
            raise InvalidInputError("Name a folder of its own for sync, not your home folder.")
        with self._locked():
            settings = self._settings.load()
            others = [known for known in settings.folders if known.path != str(path)]
            same = [known for known in settings.folders if known not in others]
            replaced = [known for known in others[-1:] if not (known.active and Path(known.path).is_dir())]
            earlier = next((known.scopes for known in (*same, *replaced)), ())
            given = [scopes] if isinstance(scopes, str) else scopes
            names = earlier if given is None else tuple(sorted(set(map(checked_name, given))))
            self._must_know(set(names) - set(earlier), path)
            with failures_named(path, "used for sync"):
                path.mkdir(mode=0o700, exist_ok=True)
            self._settings.save(replace(settings, folders=(*others, FolderChoice(str(path), names))))

    def stop(self, folder: str | Path | None = None) -> None:
        """Stop syncing with one folder, or with all. The files stay there."""
        path = folder and str(Path(folder).expanduser().resolve())
        with self._locked():
            settings = self._settings.load()
            if path and all(known.path != path for known in settings.folders):
                template = "{folder} is not a sync folder. `vmem sync --status` lists them."
                raise NotFoundError(template, folder=path)
            folders = [replace(f, active=False) if path in (None, f.path) else f for f in settings.folders]
            self._settings.save(replace(settings, folders=tuple(folders)))

    def request(self) -> None:
        """Have maintenance sync soon. It touches nothing slow, so a session's start may call it."""
        with suppress(StoreError, InvalidInputError):
            if self._folders():
                earlier = self._requests.names()
                self._requests.put(new_id(), True)
                self._requests.acknowledge(*earlier)

    def run_if_requested(self, *, at_once: bool, force: bool) -> None:
        due = self._requests.names() and (at_once or time.monotonic() > self._not_before)
        if (due or force) and self._folders():
            self._not_before = time.monotonic() + _LEAST_SECONDS_BETWEEN
            self.run()

    def run(self, on_progress: OnProgress = ignore_progress) -> Synced:
        """Sync with every folder. One that fails is a remark, unless all do."""
        done: list[Synced] = []
        failures: list[InvalidInputError | NotFoundError] = []
        with self._locked():
            if not (folders := self._folders()):
                raise NotFoundError("No folder is set up. Name one: `vmem sync FOLDER`.")
            requests = self._requests.names()
            for folder in folders:
                try:
                    done.append(folder.run(on_progress))
                except (InvalidInputError, NotFoundError) as error:
                    failures.append(error)
            # What a later folder brought, a purge above all, goes into the files that were written before.
            for folder in folders[:-1]:
                with suppress(InvalidInputError, NotFoundError):
                    folder.run(on_progress, own_only=True)
        if not done:
            raise failures[0]
        self._requests.acknowledge(*requests)
        counts = sum((Counter(synced.counts) for synced in done), Counter[Difference]())
        remarks = (*(remark for synced in done for remark in synced.remarks), *(e.args[0] for e in failures))
        return Synced(in_order(counts), sum(s.held for s in done), any(s.wrote for s in done), remarks)

    def rewrite_files(self) -> list[str]:
        """Take purged text out of this machine's files at once. Return the files where it may remain."""
        out_of_reach: list[str] = []
        settings = self._settings.load()
        for choice in settings.folders:
            folder = _Folder(self._backend, self._exporter, self._importer, choice, settings.own_file)
            if choice.active and folder.path.is_dir():
                with self._locked():
                    folder.run(ignore_progress, own_only=True)
                out_of_reach += map(str, folder.conflict_copies())
            elif choice.active or folder.own_file.exists():
                out_of_reach.append(str(folder.own_file))
        return out_of_reach

    def unconfirmed_purges(self) -> list[Item]:
        return self._importer.unconfirmed_purges()

    def confirm_purges(self, record_ids: Sequence[str]) -> list[str]:
        return self._importer.confirm_purges(record_ids)

    def checks(self) -> Iterator[Check]:
        for folder in self._folders():
            machines = folder.state().machines
            troubles = [machine.trouble for machine in machines if machine.trouble]
            troubles += [] if folder.path.is_dir() else [missing_message(folder.path)]
            if copies := ", ".join(path.name for path in folder.conflict_copies()):
                template = "These conflict copies keep text that is purged later, so delete them: {files}."
                troubles.append(Message(template, files=copies))
            detail = Message(
                "Through {folder}. Other machines: {count}.", folder=str(folder.path), count=len(machines)
            )
            fix = troubles[0] if len(troubles) == 1 else " ".join(troubles)
            yield Check("Sync", "yellow" if troubles else "green", detail, fix)
        if waiting := self.unconfirmed_purges():
            detail = Message("Purged elsewhere, and hidden here but not erased: {count}.", count=len(waiting))
            fix = Message("Confirm them in the Sync tab, or run `vmem sync`.")
            yield Check("Purges", "yellow", detail, fix)

    def _folders(self) -> list[_Folder]:
        settings = self._settings.load()
        return [
            _Folder(self._backend, self._exporter, self._importer, folder, settings.own_file)
            for folder in settings.folders
            if folder.active
        ]

    def _must_know(self, names: Collection[str], folder: Path) -> None:
        """Refuse a name that is no scope, here or in the folder's files."""
        own = self._scopes.find()
        scopes = {**self._backend.scopes.all(), own.id: own}
        for path in sync_files(folder) if not all(named_scopes([name], scopes) for name in names) else ():
            with suppress(InvalidInputError):
                logs = by_record(r for r in JsonSerializer().read(path).revisions if r.record_type == SCOPE)
                scopes |= {id_: scope_from(record) for id_, log in logs.items() if (record := fold(log))}
        if unknown := [name for name in sorted(names) if not named_scopes([name], scopes)]:
            hint = nearest_hint(unknown[0], (scope.name for scope in scopes.values()))
            template = 'No scope is named "{name}", here or in {folder}.{hint} See `vmem scope list`.'
            raise NotFoundError(template, name=unknown[0], folder=str(folder), hint=hint)

    def _locked(self) -> AbstractContextManager[None]:
        busy = StoreBusyError("Another vmem process is syncing. Try again when it has finished.")
        return locked(self._lock, 30, busy)
