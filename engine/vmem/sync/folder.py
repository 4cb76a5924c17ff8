"""Sync through a folder that something else carries. Each machine writes one file, and reads the rest."""

import socket
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path

import msgspec

from vmem.errors import InvalidInputError, NotFoundError, StoreBusyError
from vmem.files import failures_named, make_private_folder, write_private
from vmem.model.action import counted
from vmem.model.clock import now
from vmem.model.health import Check
from vmem.model.ids import digest, new_id
from vmem.model.plan import DIFFERENCES, Difference, Item, Machine, Review, Synced, SyncState
from vmem.model.progress import OnProgress, ignore_progress
from vmem.ports.storage import VectorBackend
from vmem.scopes.names import checked_name
from vmem.sync.exchange import from_bundle
from vmem.sync.exporter import Exporter
from vmem.sync.formats.jsonfile import JsonSerializer
from vmem.sync.importer import Importer
from vmem.sync.planner import make_plan

_AREA = "sync"
_REWRITE_AFTER = timedelta(days=1)
_LEAST_SECONDS_BETWEEN = 120
_ABANDONED_AFTER_SECONDS = 600


@dataclass(slots=True)
class _Memo:
    """What this machine remembers."""

    state: SyncState
    own_file: str
    stamps: dict[str, str] = field(default_factory=dict)
    """The size and time of each file when it was last merged whole, or written."""
    mark: str = ""
    written_at: datetime | None = None
    active: bool = True


class FolderSync:
    def __init__(self, backend: VectorBackend, data: Path, exporter: Exporter, importer: Importer) -> None:
        self._backend = backend
        self._data = data
        self._exporter = exporter
        self._importer = importer
        # A copy of the database, or a second machine on one server, must not write this one's file.
        self._key = digest(socket.gethostname(), str(data))
        self._wanted = data / "sync-wanted"
        self._not_before = 0.0

    def state(self) -> SyncState | None:
        memo = self._memo()
        return memo.state if memo and memo.active else None

    def set_up(self, folder: str | Path, scopes: Sequence[str] | None = None) -> None:
        """Without `scopes` the choice stays as it was, which at first is all of them."""
        path, memo = Path(folder).expanduser().resolve(), self._memo()
        with failures_named(path, "used for sync"):
            path.mkdir(mode=0o700, exist_ok=True)
        earlier = memo.state if memo else SyncState(str(path))
        names = earlier.scopes if scopes is None else tuple(sorted(set(map(checked_name, scopes))))
        if not (memo and memo.active) or (earlier.folder, earlier.scopes) != (str(path), names):
            self._save(
                _Memo(SyncState(str(path), names), memo.own_file if memo else f"vmem-{new_id()[:12]}.json")
            )

    def stop(self) -> None:
        """The files stay in the folder."""
        if memo := self._memo():
            self._save(replace(memo, active=False))

    def request(self) -> None:
        """Have the upkeep sync soon. It touches nothing slow, so a session's start may call it."""
        if self.state():
            with suppress(OSError):
                write_private(self._wanted, b"")

    def run_if_requested(self, *, at_once: bool, insist: bool) -> None:
        due = self._wanted.exists() and (at_once or time.monotonic() > self._not_before)
        if (due or insist) and self.state():
            self._not_before = time.monotonic() + _LEAST_SECONDS_BETWEEN
            self.run()

    def run(self, on_progress: OnProgress = ignore_progress) -> Synced:
        with self._locked():
            if not ((memo := self._memo()) and memo.active):
                raise NotFoundError("No folder is set up. Name one: `vmem sync FOLDER`.")
            folder = Path(memo.state.folder)
            if not folder.is_dir():
                raise NotFoundError(f"The sync folder {folder} is missing. Mount it, or name another.")
            self._wanted.unlink(missing_ok=True)
            with failures_named(folder, "used for sync"):
                synced = self._merge_all(memo, folder, on_progress)
                synced = replace(synced, wrote=self._write(memo, folder / memo.own_file, on_progress))
            self._save(replace(memo, state=replace(memo.state, last_sync=now())))
        return synced

    def unconfirmed_purges(self) -> list[Item]:
        return self._importer.unconfirmed_purges()

    def confirm_purges(self, record_ids: Sequence[str]) -> list[str]:
        return self._importer.confirm_purges(record_ids)

    def checks(self) -> Iterator[Check]:
        if state := self.state():
            troubles = [machine.trouble for machine in state.machines if machine.trouble]
            detail = f"Through {state.folder}, with {counted(len(state.machines), 'other machine')}."
            yield Check("Sync", "yellow" if troubles else "green", detail, " ".join(troubles))
        if waiting := self.unconfirmed_purges():
            detail = f"Purged elsewhere, and hidden here but not erased: {counted(len(waiting), 'record')}."
            yield Check("Purges", "yellow", detail, "Confirm them in the Sync tab, or run `vmem sync`.")

    def _merge_all(self, memo: _Memo, folder: Path, on_progress: OnProgress) -> Synced:
        counts: Counter[Difference] = Counter()
        held, remarks, machines = 0, list[str](), []
        known = {machine.file: machine for machine in memo.state.machines}
        # Its own file too: the store may have been restored from a backup since it was written.
        for path in sorted(folder.glob("vmem-*.json")):
            machine, stamp = known.get(path.name, Machine(path.name)), _stamp(path)
            if memo.stamps.get(path.name) != stamp:
                try:
                    bundle = JsonSerializer().read(path)
                except InvalidInputError as error:
                    machine = replace(machine, trouble=f"{error} If it is still being copied, just wait.")
                else:
                    plan = make_plan(
                        self._backend, from_bundle(path.name, bundle), on_progress, memo.state.scopes
                    )
                    done = self._importer.apply(plan, Review(), on_progress, attended=False)
                    counts.update(done.counts)
                    held += done.held
                    remarks += [*plan.warnings, *(f"{path.name}: {reason}" for reason in plan.skipped)]
                    waiting = f"Decide its conflicts by opening {path} in vmem-tui." if done.held else ""
                    machine = Machine(path.name, bundle.machine, bundle.exported_at, waiting)
                    memo.stamps[path.name] = "" if done.held else stamp
            if path.name != memo.own_file:
                machines.append(machine)
                remarks += filter(None, [machine.trouble])
        memo.state = replace(memo.state, machines=tuple(machines))
        return Synced({kind: counts[kind] for kind in reversed(DIFFERENCES)}, held, False, tuple(remarks))

    def _write(self, memo: _Memo, path: Path, on_progress: OnProgress) -> bool:
        for draft in path.parent.glob(".vmem-*.tmp"):  # What a kill left may hold text that is purged later.
            with suppress(OSError):
                if time.time() - draft.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                    draft.unlink()
        mark = self._backend.revisions.mark()
        recent = memo.written_at and abs(now() - memo.written_at) < _REWRITE_AFTER
        if recent and mark == memo.mark and memo.stamps.get(path.name) == _stamp(path):
            return False
        self._exporter.write(JsonSerializer(), path, memo.state.scopes, on_progress, overwrite=True)
        memo.mark, memo.written_at, memo.stamps[path.name] = mark, now(), _stamp(path)
        return True

    def _memo(self) -> _Memo | None:
        stored = self._backend.local.get(_AREA, self._key)
        return msgspec.convert(stored, _Memo) if stored else None

    def _save(self, memo: _Memo) -> None:
        with self._backend.transaction():
            self._backend.local.put(_AREA, self._key, memo)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        make_private_folder(self._data)
        try:
            with FileLock(self._data / "sync.lock", timeout=30, mode=0o600):
                yield
        except Timeout:
            raise StoreBusyError("Another vmem process is syncing. Try again when it has finished.") from None


def _stamp(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return "absent"
    return f"{status.st_size}/{status.st_mtime_ns}"
