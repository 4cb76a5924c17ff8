import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from vmem.model.immutable import immutable

Result = TypeVar("Result")


@immutable
class Deadline:
    """A moment by which some work must end."""

    at: float | None = None
    """On the monotonic clock. None is no limit."""

    @classmethod
    def after(cls, seconds: float | None) -> "Deadline":
        return cls(None if seconds is None else time.monotonic() + seconds)

    def left(self, reserve: float = 0) -> float | None:
        """Return the seconds that remain once `reserve` is set aside, or None if there is no limit."""
        return None if self.at is None else max(self.at - time.monotonic() - reserve, 0)

    def passed(self) -> bool:
        return self.left() == 0

    def run(self, work: Callable[[], Result]) -> Result:
        """Run `work` in a thread. Raise TimeoutError if it overruns, and leave it to finish there."""
        outcome: Future[Result] = Future()

        def attempt() -> None:
            try:
                outcome.set_result(work())
            except Exception as error:  # noqa: BLE001 - raised again in the calling thread
                outcome.set_exception(error)

        threading.Thread(target=attempt, name="vmem-deadline", daemon=True).start()
        return outcome.result(self.left())


NO_DEADLINE = Deadline()
