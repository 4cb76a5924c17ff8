from cyclopts import App

from vmem.cli.options import COMMON, Common
from vmem.cli.output import confirm
from vmem.engine import backups
from vmem.presentation.words import byte_size

backup = App(
    name="backup",
    help="List or restore the seven daily backups, and those from before an upgrade."
    "\n\nExample: `vmem backup restore`",
)


@backup.default
@backup.command(name="list")
def list_backups(*, common: Common = COMMON) -> None:
    """List the backups, newest first. Their times are UTC."""
    found = backups.backups(common.override)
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
    restored, kept = backups.restore_backup(name, common.override)
    lines = [f"Restored {restored.name}.", *([f"The store that it replaced is {kept}."] if kept else [])]
    common.report({"restored": restored, "replaced": kept}, lines)
