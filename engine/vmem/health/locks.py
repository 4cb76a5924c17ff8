"""The lock under which one process at a time does the maintenance."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from vmem.errors import Message, StoreBusyError, StoreError
from vmem.files import make_private_folder
from vmem.model.clock import now
from vmem.model.health import Check

_OVERDUE_AFTER = timedelta(minutes=10)


class MaintenanceLock:
    def __init__(self, data_folder: Path) -> None:
        self._path = data_folder / "maintenance.lock"
        self._taken = data_folder / "maintenance.taken"

    @contextmanager
    def held(self, wait: float) -> Iterator[None]:
        from filelock import FileLock, Timeout

        with ExitStack() as held:
            try:
                make_private_folder(self._path.parent)
                held.enter_context(FileLock(self._path, timeout=wait, mode=0o600))
                self._taken.touch(0o600)
            except Timeout:
                raise StoreBusyError(
                    "Another vmem process is doing the maintenance. Leave it to finish, or see `vmem doctor`."
                ) from None
            except OSError as error:
                template = "Cannot write {path}: {reason}."
                raise StoreError(template, path=self._path, reason=error.strerror) from error
            yield

    def checks(self) -> Iterator[Check]:
        """Name the process that holds the lock, if it does not let go within a moment."""
        with suppress(StoreError):
            try:
                with self.held(wait=1):
                    return
            except StoreBusyError:
                pass
            since = self._taken if self._taken.exists() else self._path
            taken = datetime.fromtimestamp(since.stat().st_mtime, UTC)
            detail = Message(
                "Background work has waited since {time} for this process: {process}.",
                time=f"{taken.astimezone():%Y-%m-%d %H:%M}",
                process=", ".join(self._holders()) or "?",
            )
            if now() - taken < _OVERDUE_AFTER:
                yield Check("Maintenance", "green", detail)
            else:
                yield Check("Maintenance", "yellow", detail, "If it is stuck, end it. Another takes over.")

    def _holders(self) -> Iterator[str]:
        import psutil

        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if any(file.path == str(self._path.resolve()) for file in process.open_files()):
                    yield f"{process.pid} ({' '.join(Path(word).name for word in process.cmdline()[:3])})"
