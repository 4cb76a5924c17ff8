"""Syncs with one folder: merges the other machines' files, and writes this machine's own."""

import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

import msgspec
from msgspec.structs import replace

from vmem.errors import InvalidInputError, Message, NotFoundError
from vmem.files import failures_named, stamp_of
from vmem.journal.withdrawal import withdrawn
from vmem.model.clock import now
from vmem.model.ids import digest
from vmem.model.plan import Difference, Machine, Review, Synced, SyncState, in_order
from vmem.model.progress import OnProgress
from vmem.model.record import links_of
from vmem.model.revision import Revision, fold, with_ancestors
from vmem.ports.storage import VectorBackend
from vmem.sync.exchange import from_bundle
from vmem.sync.exporter import Exporter
from vmem.sync.folder_settings import FolderChoice
from vmem.sync.formats.jsonfile import JsonSerializer
from vmem.sync.importer import Importer
from vmem.sync.planner import by_record, make_plan

_AREA = "folder-progress"
_REWRITE_AFTER = timedelta(days=1)
_ABANDONED_AFTER_SECONDS = 600
_MACHINE_ID = re.compile("vmem-[0-9a-f]{12}")
_IN_TRANSIT = re.compile(r"\A[.~]|\.(?:tmp|part|partial|!sync)\Z")


class _Contact(msgspec.Struct):
    stamp: str = ""
    """The file's size and time when it was last merged whole, or written."""
    name: str = ""
    at: datetime | None = None
    error: str = ""
    held: bool = False


class _Progress(msgspec.Struct):
    """It is kept in the database, so that what a restore takes away is merged again."""

    files: dict[str, _Contact] = {}
    mark: str = ""
    written_at: datetime | None = None
    last_sync: datetime | None = None


class SyncFolder:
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
