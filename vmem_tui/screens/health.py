"""The Health tab: what vmem has been worth this week, and the checks of `vmem doctor`."""

import time
from collections.abc import Sequence
from contextlib import suppress

from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.content import Content
from textual.widget import Widget

from vmem.config.layers import load_config
from vmem.engine import Engine
from vmem.engine.standalone import diagnose
from vmem.errors import ConfigError
from vmem.hosts.checks import host_checks
from vmem.model.calibration import Calibrated
from vmem.model.health import Check, NoteCost, Worth
from vmem.model.memory import Memory
from vmem.presentation.reasons import worth_rows
from vmem.presentation.words import trial_rows
from vmem_tui import keys
from vmem_tui.dialogs.dialog import Notice
from vmem_tui.flows.corrections import send_less
from vmem_tui.language import things, tr, translated
from vmem_tui.screens.memory_actions import MemoryActions
from vmem_tui.widgets.bars import Hint
from vmem_tui.widgets.reader import BLANK, Labelled, Reader
from vmem_tui.widgets.text import heading, line, muted, own_words, plain, spread
from vmem_tui.widgets.virtual_list import VirtualList
from vmem_tui.workbench import Workbench

# Worst first. The marks differ in shape too, for those who cannot tell the colours apart.
_MARKS = {"red": ("✗", "$error"), "yellow": ("!", "$warning"), "green": ("✓", "$success")}
# The checks repeat while they are in view: after each change, and now and then, since a model or a host can
# break with no write to the store. They read the whole database, so a rest of many times as long follows.
_IDLE_SECONDS = 30
_REST_FOR_EACH_SECOND = 20


class HealthScreen(MemoryActions):
    KEY_GROUPS = (keys.HEALTH, keys.ON_A_MEMORY, keys.UNREVIEWED)
    BINDINGS = keys.bindings(*KEY_GROUPS)

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.checks = Reader([muted(tr("Checking…"))], id="checks", classes="pane")
        self.checks.border_title = tr("Checks")
        self.summary = Reader(id="summary")
        self.summary.can_focus = False
        self.costly = VirtualList[NoteCost](workbench.calls, _cost)
        self._worth = Vertical(self.summary, self.costly, id="worth", classes="pane")
        self._rested_at = float("inf")
        self._is_stale = False

    def body(self) -> ComposeResult:
        yield Container(self._worth, self.checks, id="health")

    def panes(self) -> Sequence[Widget]:
        return self.costly, self.checks

    def hints(self) -> Sequence[Hint]:
        checking = (keys.CHECK_AGAIN, keys.REEMBED, keys.CALIBRATE)
        if self.memory():
            on_a_note = (keys.SEND_LESS, (keys.NEXT_PANE, tr("checks")), keys.FORGET, keys.EDIT, keys.UNDO)
            return *on_a_note, *checking
        return *checking, keys.NEXT_PANE, (keys.DOWN, tr("scroll"))

    def memory(self) -> Memory | None:
        return cost.memory if (cost := self.costly.current) and self.focused is self.costly else None

    def on_mount(self) -> None:
        self.set_interval(0.5, self._check_if_due)

    def on_virtual_list_changed(self) -> None:
        self.refresh_bars()

    def reload(self, own: bool, go_to: str | None) -> None:
        worth = self.workbench.engine.worth
        self.workbench.calls.read(self.costly, worth, self._show_worth, hold_keys=own)
        self._is_stale = True
        if own:
            self.action_check_again()

    def action_send_less(self) -> None:
        if memory := self._one():
            send_less(self.workbench, memory)

    def action_check_again(self) -> None:
        self.checks.border_subtitle = tr("checking…")
        self._check()

    def action_reembed(self) -> None:
        embeddings = self.workbench.engine.embeddings
        self.workbench.run_job(
            tr("Embedding"),
            lambda job: embeddings.reembed(job.report_or_stop),
            lambda done: tr(
                "Embedded {what}. In use: {model}", what=things(done.embedded, "memory"), model=done.model
            ),
        )

    def action_calibrate(self) -> None:
        calibrator = self.workbench.engine.calibrator
        self.workbench.run_job(
            tr("Calibrating"), lambda job: calibrator.calibrate(job.report_or_stop), self._calibrated
        )

    def _check_if_due(self) -> None:
        if self.is_current and time.monotonic() >= self._rested_at + (0 if self._is_stale else _IDLE_SECONDS):
            self._check()

    def _check(self) -> None:
        self._rested_at, self._is_stale, started = float("inf"), False, time.monotonic()

        def run() -> list[Check]:
            engine, demo = self.workbench.engine, self.workbench.demo
            return engine.doctor.checks() if demo else [*_as_doctor_sees_it(engine), *host_checks()]

        def show(checks: list[Check]) -> None:
            ended = time.monotonic()
            self._rested_at = ended + (ended - started) * _REST_FOR_EACH_SECOND
            troubles = sum(check.status != "green" for check in checks)
            verdict = tr("{count} to look at", count=troubles) if troubles else tr("all is well")
            self.checks.border_subtitle = verdict
            worst_first = sorted(checks, key=lambda check: list(_MARKS).index(check.status))
            self.checks.show([_check(check) for check in worst_first])

        self.workbench.calls.read(
            self.checks, run, show, failed=lambda error: show([Check(tr("Checks"), "red", error.message)])
        )

    def _calibrated(self, done: Calibrated) -> str:
        rows = [
            Labelled(translated(name), plain(f"{before:>6} → {after}"))
            for name, before, after in trial_rows(done)
        ]
        self.app.push_screen(
            Notice(self.workbench, tr("Before and after"), [muted(done.model), BLANK, *rows])
        )
        return ""

    def _show_worth(self, worth: Worth) -> None:
        self._worth.border_title = line(tr("Worth · {scope} · the last 7 days", scope=worth.scope))
        facts = [Labelled(translated(label), plain(translated(words))) for label, words in worth_rows(worth)]
        self.summary.show([*facts, *([heading(tr("The notes that cost most"))] if worth.costliest else [])])
        self.summary.refresh(layout=True)
        self.costly.show_rows(worth.costliest)


def _as_doctor_sees_it(engine: Engine) -> list[Check]:
    """Run the checks under the config as it is now, which may have changed since vmem-tui started."""
    own = engine.config
    with suppress(ConfigError):
        current = load_config(None, own.folder, own.overrides)
        if (current.settings, current.warnings) == (own.settings, own.warnings):
            return engine.doctor.checks()
    return diagnose(folder=own.folder, overrides=own.overrides)


def _cost(cost: NoteCost, width: int) -> Content:
    right = muted(f"×{cost.times:,} ") + plain(tr("{count} tok", count=f"{cost.tokens:>6,}"))
    return spread(own_words(cost.memory.text, cost.memory.title, width - right.cell_length), right, width)


def _check(check: Check) -> Labelled:
    mark, colour = _MARKS[check.status]
    fix = plain(f"\n{translated(check.mend)}", colour) if check.mend else ""
    return Labelled(
        f"{mark} {translated(check.name)}", Content.assemble(plain(translated(check.detail)), fix), colour
    )
