from collections.abc import Iterator, Mapping

from vmem.cli.options import COMMON, Common
from vmem.cli.output import showing_progress, warn
from vmem.engine import diagnose
from vmem.model.health import Check, Stats
from vmem.model.revision import counted
from vmem.presentation.documents import to_json
from vmem.presentation.words import byte_size, sparkline
from vmem.text.display import visible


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
    """Count memories and their use, in all scopes unless one is named.

    Example: `vmem stats --scope shop`
    """
    with common.engine() as engine:
        figures = engine.stats(None if common.scope is None else (engine.scopes.find(common.scope).id,))
    common.report(figures, _stats_lines(figures))


def maintain(*, common: Common = COMMON) -> int:
    """Do the background work now: fetch the model, read queued sessions, fill in vectors, sync, back up.

    Example: `vmem maintain`
    """
    with common.engine() as engine, showing_progress() as on_progress:
        done = engine.maintenance.run(on_progress)
        wants_model = bool(engine.embeddings.model)
    lines = [f"Embedded {counted(done.embedded, 'memory')}."] if done.embedded else []
    if done.without_vectors:
        lines.append(f"{counted(done.without_vectors, 'memory')} can be found only by keyword so far.")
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
    yield "\nThe last 30 days"
    for name in ("added", "prompts", "injections", "tokens"):
        daily = list(getattr(figures, f"{name}_by_day").values())
        yield f"{name:<12}{sparkline(daily)}  {sum(daily):,}"
