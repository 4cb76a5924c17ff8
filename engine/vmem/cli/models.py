from vmem.cli.options import COMMON, Common
from vmem.cli.output import showing_progress
from vmem.model.revision import counted
from vmem.presentation.words import trial_rows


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
