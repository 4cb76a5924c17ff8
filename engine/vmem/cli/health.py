"""The commands that check, count and look after the store, its backups and its model."""

from collections.abc import Iterator, Mapping

from cyclopts import App
from msgspec.structs import asdict

from vmem.cli.options import COMMON, Common
from vmem.cli.output import confirm, showing_progress, warn
from vmem.engine.standalone import backups, diagnose, restore_backup
from vmem.model.health import Check, Stats, Worth
from vmem.model.revision import counted
from vmem.presentation.documents import to_json
from vmem.presentation.reasons import worth_rows
from vmem.presentation.words import byte_size, trial_rows
from vmem.text.display import one_line, visible

_COSTLIEST_SHOWN = 5


def doctor(*, rebuild: bool = False, common: Common = COMMON) -> int:
    """Check the config, the database and the model, and say how to fix what is wrong.

    Example: `vmem doctor --rebuild`

    Args:
        rebuild: First derive the current state and the indexes afresh from the revisions.
    """
    from vmem.hosts.checks import host_checks

    if rebuild:
        with common.engine() as engine, showing_progress() as on_progress:
            engine.maintenance.rebuild(on_progress)
    checks = [*diagnose(overrides=common.override), *host_checks()]
    if common.json:
        print(to_json(checks))
    else:
        _print_checks(checks)
    if failures := [check.name for check in checks if check.status == "red"]:
        warn(f"Red: {', '.join(failures)}. The report gives the fix.")
    return 1 if failures else 0


def stats(*, common: Common = COMMON) -> None:
    """Show what this project's notes cost and stopped in the last week, and count the memories.

    Example: `vmem stats --scope shop`
    """
    with common.engine() as engine:
        figures = engine.stats(None if common.scope is None else (engine.scopes.find(common.scope).id,))
        worth = engine.worth(common.scope)
    costs = [
        {"id": c.id, "text": c.memory.text, "tokens": c.tokens, "times": c.times} for c in worth.costliest
    ]
    document = {**asdict(figures), "worth": {**asdict(worth), "costliest": costs}}
    common.report(document, [*_worth_lines(worth), "", *_stats_lines(figures)])


def maintain(*, common: Common = COMMON) -> int:
    """Do the background work now: fetch the model, read queued sessions, fill in vectors, sync, back up.

    Example: `vmem maintain`
    """
    with common.engine() as engine, showing_progress() as on_progress:
        done = engine.maintenance.run(on_progress)
        wants_model, capture = bool(engine.embeddings.model), engine.learner.status()
    lines = [f"Embedded {counted(done.embedded, 'memory')}."] if done.embedded else []
    if done.without_vectors:
        lines.append(f"{counted(done.without_vectors, 'memory')} can be found only by keyword so far.")
    if capture.for_model:
        waiting = counted(capture.for_model, "session")
        lines.append(f"Waiting for the chat model, newest first: {waiting}. {capture.error}".strip())
    failed = bool(done.failures) or (wants_model and (not done.model_installed or bool(done.without_vectors)))
    common.report(done, lines or ([] if failed else ["Everything is up to date."]))
    return int(failed)


def _print_checks(checks: list[Check]) -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console(soft_wrap=True)
    width = max(len(check.name) for check in checks) + 2
    for check in checks:
        status = (f"{check.status:<8}", f"bold {check.status}")
        console.print(Text.assemble(status, check.name.ljust(width), visible(check.detail)))
        if check.mend:
            console.print(Text(f"{'':{8 + width}}{visible(check.mend)}"))


def _worth_lines(worth: Worth) -> Iterator[str]:
    yield f"{worth.scope}, in the last 7 days"
    yield from (f"{label.lower():<12}{words}" for label, words in worth_rows(worth))
    if worth.costliest:
        yield "\nThe notes that cost most"
    for cost in worth.costliest[:_COSTLIEST_SHOWN]:
        figures = f"{cost.tokens:>6,} tokens  ×{cost.times:<3,}"
        yield f"{cost.memory.short_id}  {figures} {one_line(cost.memory.text, 50)}"


def _stats_lines(figures: Stats) -> Iterator[str]:
    def listed(counts: Mapping[str, int]) -> str:
        return ", ".join(f"{name} {count:,}" for name, count in counts.items())

    rows = {
        "memories": f"{figures.memories:,} ({figures.pinned:,} pinned, {figures.never_used:,} never used)",
        "forgotten": f"{figures.forgotten:,}",
        "expired": f"{figures.expired:,}",
        "scopes": listed(figures.by_scope),
        "kinds": listed(figures.by_kind),
        "origins": listed(figures.by_origin),
        "store": byte_size(figures.store_bytes),
    }
    yield from (f"{name:<12}{value}" for name, value in rows.items() if value)


def reembed(*, common: Common = COMMON) -> None:
    """After a change of model, make the new vectors, switch to them, and delete the old.

    Example: `vmem reembed && vmem calibrate`

    If it is stopped, run it again to go on. Recall works throughout.
    """
    with common.engine() as engine, showing_progress() as on_progress:
        done = engine.embeddings.reembed(on_progress)
        advice = [] if engine.embeddings.calibration(done.model) else ["Now run `vmem calibrate`."]
    dropped = [f"Deleted the vectors of {model}." for model in done.dropped]
    common.report(
        done, [f"Embedded {counted(done.embedded, 'memory')}. In use: {done.model}.", *dropped, *advice]
    )


def calibrate(*, dry_run: bool = False, common: Common = COMMON) -> None:
    """Derive the thresholds for injection and for close pairs, for the model in use.

    Example: `vmem calibrate --dry-run`

    Args:
        dry_run: Show them, and store nothing.
    """
    with common.engine() as engine, showing_progress() as on_progress:
        done = engine.calibrator.calibrate(on_progress, store=not dry_run)
    rows = [("", "before", "after"), *trial_rows(done)]
    common.report(done, [done.model, *(f"{name:<26}{before:>10}{after:>10}" for name, before, after in rows)])


backup = App(
    name="backup",
    help="List or restore the seven daily backups, and those from before an upgrade."
    "\n\nExample: `vmem backup restore`",
)


@backup.default
@backup.command(name="list")
def list_backups(*, common: Common = COMMON) -> None:
    """List the backups, newest first. Their times are UTC."""
    found = backups(common.override)
    lines = [f"{path.name}  {byte_size(path.stat().st_size)}" for path in found]
    common.report(found, lines or ["There is no backup yet. `vmem maintain` makes today's."])


@backup.command
def restore(name: str | None = None, /, *, yes: bool = False, common: Common = COMMON) -> None:
    """Put a backup in place of the store, which is kept beside the backups.

    Example: `vmem backup restore daily-20270101T090000.db`

    Args:
        name: As `vmem backup list` shows it. The default is the newest.
        yes: Do not ask first.
    """
    confirm(f"Go back to {name or 'the newest backup'}? Later changes leave the store.", already_agreed=yes)
    restored, kept = restore_backup(name, common.override)
    lines = [f"Restored {restored.name}.", *([f"The store that it replaced is {kept}."] if kept else [])]
    common.report({"restored": restored, "replaced": kept}, lines)
