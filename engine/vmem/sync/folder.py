"""Syncs through folders that something else carries. Each machine writes one file, and reads the rest."""

import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from msgspec.structs import replace

from vmem.config.sources import nearest_hint
from vmem.errors import InvalidInputError, Message, NotFoundError, StoreBusyError, StoreError
from vmem.files import failures_named
from vmem.locks import locked
from vmem.model.health import Check
from vmem.model.ids import new_id
from vmem.model.plan import Difference, Item, Synced, SyncState, in_order
from vmem.model.progress import OnProgress, ignore_progress
from vmem.model.revision import fold
from vmem.model.scope import SCOPE, scope_from
from vmem.ports.storage import VectorBackend
from vmem.scopes.directory import Scopes
from vmem.scopes.names import checked_name
from vmem.spool import Spool
from vmem.sync.exporter import Exporter
from vmem.sync.folder_settings import FolderChoice, FolderSettings
from vmem.sync.formats.jsonfile import JsonSerializer
from vmem.sync.importer import Importer
from vmem.sync.planner import by_record
from vmem.sync.selection import named_scopes
from vmem.sync.sync_folder import SyncFolder, missing_message, sync_files

_LEAST_SECONDS_BETWEEN = 120


class FolderSync:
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
            folder = SyncFolder(self._backend, self._exporter, self._importer, choice, settings.own_file)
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

    def _folders(self) -> list[SyncFolder]:
        settings = self._settings.load()
        return [
            SyncFolder(self._backend, self._exporter, self._importer, folder, settings.own_file)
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
