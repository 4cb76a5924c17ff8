"""The commands that show, join, rename, merge and purge scopes."""

import shlex

from cyclopts import App

from vmem.cli.options import COMMON, Common
from vmem.cli.output import confirm
from vmem.model.query import Selection
from vmem.model.revision import counted

scope = App(
    name="scope",
    help="Show this folder's scope, or list, join, rename, merge and purge scopes."
    "\n\nExample: `vmem scope rename api shop-api`",
)


@scope.default
def current(*, common: Common = COMMON) -> None:
    with common.engine() as engine:
        found = engine.scopes.find(common.scope)
        count = engine.catalog.count(Selection((found.id,)))
        related = [other.name for other in engine.scopes.related_to(found)]
        waiting = engine.scopes.pending_join()
    lines = [found.name]
    if waiting:
        lines.append(f'.vmem.jsonc names "{waiting.name}", another project\'s scope. See `vmem scope join`.')
    lines += [
        f'"{name}" has the same first commit. '
        f"If it is this project, run `vmem scope merge {shlex.join([name, found.name])}`."
        for name in related
    ]
    about = {"memories": count, "related": related, "pending_join": waiting and waiting.name}
    common.report({"id": found.id, "name": found.name, **about}, lines)


@scope.command
def join(*, yes: bool = False, common: Common = COMMON) -> None:
    """Let this project use the scope that its .vmem.jsonc names, which belongs to another project.

    Args:
        yes: Do not ask first.
    """
    with common.engine() as engine:
        if waiting := engine.scopes.pending_join():
            question = f'Let agents in this project read and write the notes of "{waiting.name}"?'
            confirm(question, already_agreed=yes)
        common.report_action(engine.scopes.join(), f'This project now uses "{engine.scopes.find().name}"')


@scope.command(name="list")
def list_(*, common: Common = COMMON) -> None:
    """List every scope. A star marks this folder's."""
    with common.engine() as engine:
        here, summaries = engine.scopes.find(common.scope).id, engine.scopes.summaries()
    common.report(
        [
            {"id": s.scope.id, "name": s.scope.name, "memories": s.memories, "current": s.scope.id == here}
            | {"forgotten": s.forgotten, "topics": s.topics}
            for s in summaries
        ],
        [f"{'*' if s.scope.id == here else ' '} {s.memories:>7,}  {s.scope.name}" for s in summaries],
    )


@scope.command
def rename(name: str, new_name: str, /, *, common: Common = COMMON) -> None:
    """Rename a scope. Its old name keeps working."""
    with common.engine() as engine:
        common.report_action(engine.scopes.rename(name, new_name), f'Renamed "{name}" to "{new_name}"')


@scope.command
def merge(name: str, into: str, /, *, common: Common = COMMON) -> None:
    """Merge one scope into another: its memories, its folders and its name."""
    with common.engine() as engine:
        common.report_action(engine.scopes.merge(name, into), f'Merged "{name}" into "{into}"')


@scope.command
def purge(name: str, /, *, yes: bool = False, common: Common = COMMON) -> None:
    """Erase a scope for good, with its memories and receipts.

    Args:
        yes: Do not ask first.
    """
    with common.engine() as engine:
        extent = engine.eraser.extent(name)
        holds = counted(extent.memories, "memory")
        question = f'Erase the scope "{extent.scope.name}" and its {holds}? This cannot be undone.'
        confirm(question, already_agreed=yes)
        common.report_purge(engine.eraser.purge_scope(name, agreed=None if yes else extent))
