"""Calls the engine off the UI thread: reads, writes, and long jobs that can be cancelled."""

import logging
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from vmem.errors import VmemError
from vmem.model.progress import Progress
from vmem_tui.language import phrase

T = TypeVar("T")
OnFailure = Callable[[VmemError], object]

# How long later keys wait for an answer. A write can be stuck behind another process, so it gets little.
_READ_PATIENCE = 10.0
_WRITE_PATIENCE = 0.75

log = logging.getLogger("vmem.tui")


@dataclass(eq=False)
class _EngineCall:
    work: Callable[[], Any]
    done: Callable[[Any], object]
    failed: OnFailure
    holds_keys_until: float
    typed: str = ""
    error: VmemError | None = None


class Calls:
    """Runs engine calls in threads. Use it from the UI thread only."""

    def __init__(self, on_ui_thread: Callable[[Callable[[], None]], object], report: OnFailure) -> None:
        self._on_ui_thread = on_ui_thread
        self._report = report
        self._writer = ThreadPoolExecutor(1, "vmem-write")
        self._writes: list[_EngineCall] = []
        self._lanes: dict[Hashable, list[_EngineCall]] = {}

    def holding_keys(self, ignored_lane: Hashable = None) -> bool:
        """Check whether an answer is due that could change what the next key means."""
        reads = (call for lane, queue in self._lanes.items() if lane != ignored_lane for call in queue)
        return any(call.holds_keys_until > time.monotonic() for call in (*self._writes, *reads))

    @property
    def writing(self) -> bool:
        return bool(self._writes)

    def read(
        self,
        lane: Hashable,
        work: Callable[[], T],
        done: Callable[[T], object],
        *,
        failed: OnFailure | None = None,
        hold_keys: bool = False,
    ) -> None:
        """Queue a read. A lane runs one at a time, and of those that arrive meanwhile only the last."""
        call = _EngineCall(work, done, failed or self._report, time.monotonic() + _READ_PATIENCE * hold_keys)
        queue = self._lanes.setdefault(lane, [])
        if len(queue) > 1:
            call.holds_keys_until = max(call.holds_keys_until, queue.pop().holds_keys_until)
        queue.append(call)
        if len(queue) == 1:
            self._start(lane)

    def write(
        self, work: Callable[[], T], done: Callable[[T], object], failed: OnFailure, typed: str
    ) -> None:
        """Queue a write. `typed` is text that would be lost if it failed after quitting."""
        call = _EngineCall(work, done, failed, time.monotonic() + _WRITE_PATIENCE, typed)
        self._writes.append(call)
        self._writer.submit(self._run, call, lambda: self._writes.remove(call))

    def finish(self) -> list[str]:
        """Wait for the writes in flight, and describe the failures that the person has not seen."""
        self._writer.shutdown()
        return [
            f"{call.error}\nYour text:\n{call.typed}" if call.typed else str(call.error)
            for call in self._writes
            if call.error
        ]

    def _start(self, lane: Hashable) -> None:
        queue = self._lanes[lane]

        def retire() -> None:
            queue.pop(0)
            if queue:
                self._start(lane)
            else:
                del self._lanes[lane]

        # Not Textual's workers: their threads are joined on exit, so a slow read would delay quitting.
        threading.Thread(target=self._run, args=(queue[0], retire), name="vmem-read", daemon=True).start()

    def _run(self, call: _EngineCall, retire: Callable[[], None]) -> None:
        result = None
        try:
            result = call.work()
        except VmemError as error:
            call.error = error
        except Exception as error:
            log.exception("An engine call failed")
            call.error = VmemError(
                phrase("Something went wrong ({reason!r}). The log has the details."), reason=error
            )

        def answer() -> None:
            retire()
            if call.error:
                call.failed(call.error)
            else:
                call.done(result)

        self._on_ui_thread(answer)


class Cancelled(BaseException):
    """Like KeyboardInterrupt, so that the engine unwinds as it does for Ctrl-C."""


class RunningJob:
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
