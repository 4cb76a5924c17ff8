"""Gives every screen the engine, the way to call it, the keys and toasts."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from textual.app import App
from textual.binding import Binding
from textual.content import Content
from textual.notifications import SeverityLevel

from vmem.engine import Engine
from vmem.errors import StoreError, VmemError
from vmem.model.revision import Caller
from vmem.text.display import visible
from vmem_tui import keys
from vmem_tui.keymap import Keymap
from vmem_tui.language import explained, phrase, tr
from vmem_tui.runtime.calls import Calls, Cancelled, OnFailure, RunningJob
from vmem_tui.runtime.store_watcher import StoreWatcher

T = TypeVar("T")
CALLER = Caller("person", "tui")
_LONGEST_TOAST = 600
_JOB_STOPS_WITHIN_SECONDS = 5


class Workbench:
    def __init__(self, app: App[Any], engine: Engine, keymap: Keymap, *, demo: bool) -> None:
        self.app = app
        self.engine = engine
        self.keymap = keymap
        self.demo = demo
        self.calls = Calls(app.call_later, self._report_read)
        self.job: RunningJob | None = None
        self.watcher = StoreWatcher(engine, self.calls, self.report, self._store_changed)
        self.on_change: Callable[[bool, str | None], None] = lambda _own, _record_id: None
        """Set by the open tab. Told whether the change was made here, and the record to go to."""
        self.to_review: tuple[str, Callable[[], None]] | None = None
        """A path for the Sync tab to plan, and what to call when that review ends."""
        self.view_wanted = ""
        """What the tab that is about to open should show, until it does."""
        self.numbers = False
        """Reasons come with their figures and ids."""
        self._last_error = ""

    def key(self, binding: Binding) -> str:
        """Return the first of the binding's keys, as a person would write it."""
        return self.keymap.labels(binding)[0]

    def hint(self, binding: Binding, words: str = "") -> Content:
        return Content.assemble((self.key(binding), "bold $primary"), " ", words or tr(binding.description))

    def toast(self, message: str, severity: SeverityLevel = "information") -> None:
        """Show a toast in place of the one before. Good news does not sweep an error away."""
        if severity == "error" or not self._last_error:
            self.app.clear_notifications()
        self._last_error = message if severity == "error" else ""
        seconds = 4 + min(len(message), _LONGEST_TOAST) / 25
        self.app.notify(visible(message[:_LONGEST_TOAST]), severity=severity, timeout=seconds, markup=False)

    def warn(self, message: str) -> None:
        self.toast(message, "warning")

    def report(self, error: VmemError) -> None:
        self.toast(explained(error), "error")

    def _report_read(self, error: VmemError) -> None:
        if not self.watcher.failure:  # The status line says it already.
            self.report(error)

    def _store_changed(self, recovered: bool) -> None:
        if recovered:
            self.app.clear_notifications()
        self.on_change(False, None)

    def undoable(self, message: str) -> str:
        return f"{message[:1].upper()}{message[1:]}  ·  {tr('{key} undoes', key=self.key(keys.UNDO))}"

    def fetch(self, read: Callable[[], T], then: Callable[[T], object]) -> None:
        """Read what a key needs, in a thread, and go on with it. Later keys wait until then."""
        self.calls.read(object(), read, then, hold_keys=True)

    def act(
        self,
        work: Callable[[], T],
        describe: str | Callable[[T], str],
        *,
        go_to: Callable[[T], str | None] = lambda _: None,
        failed: OnFailure | None = None,
        finished: Callable[[], None] = lambda: None,
        typed: str = "",
    ) -> None:
        """Make a change, say what happened in a toast, and show the result."""

        def done(result: T) -> None:
            self.toast(describe if isinstance(describe, str) else describe(result))
            finished()
            self.show_changes(go_to(result))

        def fail(error: VmemError) -> None:
            (failed or self.report)(error)
            finished()
            self.show_changes()

        self.calls.write(work, done, fail, typed)

    def run_job(self, label: str, work: Callable[[RunningJob], T], describe: Callable[[T], str]) -> None:
        """Start long work, with progress above the footer. `describe` gives the toast, or "" for none."""
        if self.job:
            busy = phrase("One job at a time: “{job}” is running. {key} cancels it.")
            self.warn(tr(busy, job=self.job.label, key=self.key(keys.CANCEL)))
            return
        job = self.job = RunningJob(label)

        def run() -> list[T]:
            try:
                return [work(job)]
            except Cancelled:
                return []
            finally:
                job.ended.set()

        def ended(results: list[T]) -> None:
            self.job = None
            if message := describe(results[0]) if results else tr("Stopped. It can be started again."):
                self.toast(message)
            self.show_changes()

        def failed(error: VmemError) -> None:
            self.job = None
            self.report(error)
            self.show_changes()

        self.calls.read(job, run, ended, failed=failed)

    def review(self, path: str, then: Callable[[], None] = lambda: None) -> None:
        """Open the review of an import on the Sync tab."""
        self.to_review = path, then
        self.app.switch_mode("sync")
        self.show_changes()

    def show_changes(self, record_id: str | None = None) -> None:
        self.on_change(True, record_id)
        self.watcher.poll(hold_keys=True)

    def finish(self, on_wait: Callable[[], None]) -> list[str]:
        """End the writes in flight once the screen has closed, and return any failures among them."""
        self.watcher.stop()
        if self.job:
            self.job.stopping.set()
        if self.calls.writing or self.job:
            on_wait()
        if job := self.job:  # Each job survives a kill, so one that is slow to stop is left.
            job.ended.wait(_JOB_STOPS_WITHIN_SECONDS)
        failures = self.calls.finish()
        if not self.watcher.failure:
            with suppress(StoreError):  # A read-only store can be browsed all the same.
                self.engine.visits.record()
        return failures
