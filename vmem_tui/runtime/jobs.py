"""Long work, one job at a time: it reports progress, can be cancelled, and leaves the keys free."""

import threading
from collections.abc import Callable
from typing import TypeVar

from vmem.errors import VmemError
from vmem.model.progress import Progress
from vmem_tui.runtime.calls import Calls, OnFailure

T = TypeVar("T")


class Cancelled(BaseException):
    """Like KeyboardInterrupt, so that the engine unwinds as it does for Ctrl-C."""


class Job:
    """A running job. Its methods are for the thread that does the work."""

    def __init__(self, label: str) -> None:
        self.label = label
        self.progress = Progress(label)
        self.stopping = threading.Event()
        self.ended = threading.Event()

    def should_stop(self) -> bool:
        return self.stopping.is_set()

    def report(self, progress: Progress) -> None:
        self.progress = progress

    def report_or_stop(self, progress: Progress) -> None:
        """Note progress, or raise Cancelled. It is for work that does not ask `should_stop`."""
        if self.should_stop():
            raise Cancelled
        self.progress = progress


class Jobs:
    def __init__(self, calls: Calls) -> None:
        self.current: Job | None = None
        self._calls = calls

    def start(
        self,
        label: str,
        work: Callable[[Job], T],
        done: Callable[[T], object],
        cancelled: Callable[[], object],
        failed: OnFailure,
    ) -> None:
        job = self.current = Job(label)

        def run() -> list[T]:
            try:
                return [work(job)]
            except Cancelled:
                return []
            finally:
                job.ended.set()

        def ended(results: list[T]) -> None:
            self.current = None
            if results:
                done(results[0])
            else:
                cancelled()

        def fail(error: VmemError) -> None:
            self.current = None
            failed(error)

        self._calls.read(job, run, ended, failed=fail)

    def cancel(self) -> None:
        if self.current:
            self.current.stopping.set()
