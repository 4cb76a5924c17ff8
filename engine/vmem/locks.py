"""The lock by which vmem's processes take turns. The system frees it however its holder ends."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from vmem.errors import StoreError
from vmem.files import make_private_folder


@contextmanager
def locked(path: Path, wait: float, busy: Exception, *, poll: float = 0.05) -> Iterator[None]:
    """Hold the lock on a file, or raise `busy` after `wait` seconds without it."""
    from filelock import FileLock, Timeout

    with ExitStack() as held:
        try:
            make_private_folder(path.parent)
            held.enter_context(FileLock(path, mode=0o600, thread_local=False).acquire(wait, poll))
        except Timeout:
            raise busy from None
        except OSError as error:
            raise StoreError("Cannot write {path}: {reason}.", path=path, reason=error.strerror) from error
        yield
