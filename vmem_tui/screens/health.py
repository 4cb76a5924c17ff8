from collections.abc import Iterator, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container
from textual.content import Content
from textual.widget import Widget

from vmem.hosts.checks import host_checks
from vmem.model.calibration import Calibrated
from vmem.model.health import Check, Stats
from vmem.presentation.words import byte_size, trial_rows
from vmem_tui import keys
from vmem_tui.dialogs.dialog import Notice
from vmem_tui.language import tr
from vmem_tui.language.engine_words import things, translated
from vmem_tui.screens.tab import TabScreen
from vmem_tui.widgets import charts
from vmem_tui.widgets.bars import Hint
from vmem_tui.widgets.reader import BLANK, Block, Fact, Reader
from vmem_tui.widgets.text import muted, plain
from vmem_tui.workbench import Workbench

# Worst first. The marks differ in shape too, for those who cannot tell the colours apart.
_MARKS = {"red": ("✗", "$error"), "yellow": ("!", "$warning"), "green": ("✓", "$success")}


class HealthScreen(TabScreen):
    BINDINGS: ClassVar[list[BindingType]] = keys.HEALTH.bindings
    KEY_GROUPS = (keys.HEALTH,)

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.checks = Reader([muted(tr("Checking…"))], id="checks", classes="pane")
        self.checks.border_title = tr("Checks")
        self.charts = Reader(id="charts", classes="pane")
        self.charts.border_title = tr("Growth and use · all scopes")
        self._checked_when: object = None

    def body(self) -> ComposeResult:
        yield Container(self.checks, self.charts, id="health")

    def panes(self) -> Sequence[Widget]:
        return self.checks, self.charts

    def hints(self) -> Sequence[Hint]:
        return keys.CHECK_AGAIN, keys.REEMBED, keys.CALIBRATE, keys.NEXT_PANE, (keys.DOWN, tr("scroll"))

    def reload(self, own: bool, go_to: str | None) -> None:
        watcher = self.workbench.watcher
        self.workbench.calls.read(self.charts, self.workbench.engine.stats, self._show_stats)
        # The checks read the whole database, so another process's every write does not set them off.
        checked = watcher.state and (
            watcher.state.in_force,
            watcher.state.model_ready,
            watcher.progress is None,
        )
        if own or checked != self._checked_when:
            self._checked_when = checked
            self.action_check_again()

    def action_check_again(self) -> None:
        self.checks.border_subtitle = tr("checking…")
        self.workbench.calls.read(self.checks, self._run_checks, self._show_checks)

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

    def _run_checks(self) -> list[Check]:
        checks = self.workbench.engine.doctor.checks()
        return checks if self.workbench.demo else [*checks, *host_checks()]

    def _calibrated(self, done: Calibrated) -> str:
        rows = [
            Fact(translated(name), plain(f"{before:>6} → {after}"))
            for name, before, after in trial_rows(done)
        ]
        self.app.push_screen(
            Notice(self.workbench, tr("Before and after"), [muted(done.model), BLANK, *rows])
        )
        return ""

    def _show_checks(self, checks: list[Check]) -> None:
        troubles = sum(check.status != "green" for check in checks)
        self.checks.border_subtitle = (
            tr("{count} to look at", count=troubles) if troubles else tr("all is well")
        )
        worst_first = sorted(checks, key=lambda check: list(_MARKS).index(check.status))
        self.checks.show([_check(check) for check in worst_first])

    def _show_stats(self, stats: Stats) -> None:
        self.charts.show(list(_stats(stats)))


def _check(check: Check) -> Fact:
    mark, colour = _MARKS[check.status]
    fix = plain(f"\n{translated(check.mend)}", colour) if check.mend else ""
    return Fact(
        f"{mark} {translated(check.name)}", Content.assemble(plain(translated(check.detail)), fix), colour
    )


def _stats(stats: Stats) -> Iterator[Block]:
    yield Content.assemble(
        (things(stats.memories, "memory"), "bold"), muted(f" · {byte_size(stats.store_bytes)}")
    )
    yield muted(
        tr(
            "{pinned:,} pinned, {unused:,} never used, {forgotten:,} forgotten, {expired:,} expired",
            pinned=stats.pinned,
            unused=stats.never_used,
            forgotten=stats.forgotten,
            expired=stats.expired,
        )
    )
    for title, values, colour in (
        (tr("Memories added"), stats.added_by_day, "$primary"),
        (tr("Prompts given notes"), stats.injections_by_day, "$success"),
        (tr("Tokens injected"), stats.tokens_by_day, "$accent"),
    ):
        yield from (BLANK, charts.by_day(title, values, colour))
    for title, counts in (
        (tr("By scope"), stats.by_scope),
        (tr("By origin"), stats.by_origin),
        (tr("By kind"), {translated(kind): count for kind, count in stats.by_kind.items()}),
    ):
        if counts:
            yield from (BLANK, plain(title, "bold"), charts.shares(counts, "$primary"))
