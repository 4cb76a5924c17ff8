"""The commands that administer a shared PostgreSQL store."""

from collections.abc import Callable

from cyclopts import App

from vmem.cli.options import COMMON, Common
from vmem.engine.standalone import administration
from vmem.ports.team import Administration

team = App(
    name="team",
    help="Share a PostgreSQL store, with each database role's private rows hidden from the others."
    "\n\nExample: `vmem team setup && vmem team add first_dev`",
)


@team.default
@team.command(name="list")
def list_members(*, common: Common = COMMON) -> None:
    """List the roles that may use the store, and what is left to do."""
    with administration(common.override) as store:
        _report(store, common)


@team.command
def setup(*, common: Common = COMMON) -> None:
    """Create or upgrade the tables, and give them to a role that no teammate is a member of.

    Run it as a superuser, or as a database owner who may create roles. Roles that used the store stay in.

    Example: `VMEM_DATABASE_URL=postgresql://postgres@db.example.com/vmem vmem team setup`
    """
    _change(lambda store: store.set_up(), common)


@team.command
def add(role: str, /, *, author: tuple[str, ...] = (), common: Common = COMMON) -> None:
    """Let a database role use the store.

    Example: `vmem team add first_dev`

    Args:
        role: A role that can log in.
        author: Also give it the private rows that this author wrote with vmem 0.1.0.
    """
    _change(lambda store: store.add(role, author), common)


@team.command
def remove(role: str, /, *, common: Common = COMMON) -> None:
    """Shut a role out. Its private rows stay, and return to it if it is added again.

    Example: `vmem team remove first_dev`
    """
    _change(lambda store: store.remove(role), common)


def _change(change: Callable[[Administration], None], common: Common) -> None:
    with administration(common.override, changing=True) as store:
        change(store)
        _report(store, common)


def _report(store: Administration, common: Common) -> None:
    roster = store.roster()
    lines = [
        f"{role}  (can read every row)" if role in roster.unrestricted else role for role in roster.members
    ]
    heading = (
        "The team:" if roster.is_set_up else "No team is set up. An administrator runs `vmem team setup`."
    )
    common.report(roster, [heading, *(f"  {line}" for line in lines if roster.is_set_up), *roster.warnings])
