"""The commands that export, import, share and sync."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter
from msgspec.structs import asdict

from vmem.cli.options import COMMON, Common, Ids, Location, read_pairs
from vmem.cli.output import agrees, confirm, say, showing_progress, warn
from vmem.engine import Engine
from vmem.engine.standalone import compare_files
from vmem.errors import InvalidInputError
from vmem.files import expanded
from vmem.model.conflict import Choice
from vmem.model.plan import Item, Review
from vmem.model.revision import counted
from vmem.presentation.plans import imported_lines, item_lines, plan_document, plan_lines, tally
from vmem.presentation.words import local_time
from vmem.text.display import one_line

_SHOWN = 20
_SIDES: dict[str, Choice] = {"here": "left", "there": "right", "both": "both"}
Mapped = Annotated[tuple[str, ...], Parameter(name="--map")]


def export(
    file: Location,
    /,
    *,
    only: tuple[str, ...] = (),
    format: str | None = None,
    force: bool = False,
    common: Common = COMMON,
) -> None:
    """Write all scopes, or those named, to a .memdb, .json or .md file, or a folder of Markdown.

    Example: `vmem export laptop.memdb`

    Args:
        file: Its ending chooses the format.
        only: A scope to export. Repeat it for several.
        format: memdb, json or markdown, whatever the ending.
        force: Replace an earlier export.
    """
    scopes = [*only, *filter(None, [common.scope])]
    if not force and Path(file).is_file() and sys.stdin.isatty():
        confirm(f"Replace {file}?", already_agreed=False)
        force = True
    with common.engine() as engine, showing_progress() as on_progress:
        done = engine.exchange.export(file, scopes, format=format, overwrite=force, on_progress=on_progress)
    common.report(done, [f"Exported {counted(done.memories, 'memory')} to {done.path}."])


def diff(
    file: Location, other: Location | None = None, /, *, mapped: Mapped = (), common: Common = COMMON
) -> None:
    """Show what a file holds that the store lacks, or what a second file holds that the first lacks.

    Example: `vmem diff laptop.memdb`

    Args:
        file: Anything that can be imported.
        other: Compare the two files instead.
        mapped: PROJECT=SCOPE, for another tool's projects.
    """
    with showing_progress() as on_progress:
        if other is None:
            with common.engine() as engine:
                plan = engine.exchange.plan(file, common.scope, read_pairs(mapped, "--map"), on_progress)
        else:
            plan = compare_files(file, other, common.scope, on_progress)
    common.report(common.json and plan_document(plan), plan_lines(plan, None))


def import_(
    paths: Annotated[list[Location], Parameter(name="PATH")],
    /,
    *,
    as_rules: bool = False,
    dry_run: bool = False,
    yes: bool = False,
    keep: Literal["here", "there", "both"] | None = None,
    mapped: Mapped = (),
    common: Common = COMMON,
) -> None:
    """Import rule files, Markdown, an export, or another tool's memories. It shows the plan and asks first.

    Example: `vmem import . --as-rules`

    Args:
        paths: Files, folders, repositories, or the URL of an opcode-pg-memory database.
        as_rules: Approve the rule files as your rules. Otherwise their notes are reference material.
        dry_run: Show the plan, and stop.
        yes: Do not ask. Where both sides changed, the later wins and the other waits in the Inbox.
        keep: Decide every such conflict this way instead.
        mapped: PROJECT=SCOPE, for another tool's projects. Repeat it for several.
    """
    with common.engine() as engine:
        with showing_progress() as on_progress:
            plan = engine.exchange.plan(
                expanded(paths), common.scope, read_pairs(mapped, "--map"), on_progress
            )
        document = plan_document(plan) if common.json else {}
        if not common.json:
            say(*plan_lines(plan, _SHOWN))
        if dry_run or (plan.items and not yes and (common.json or not sys.stdin.isatty())):
            common.report(document | {"applied": False}, [])
            warn("Nothing was changed." + ("" if dry_run else " Add --yes to import it."))
            return
        confirm("Import it?", already_agreed=yes or not plan.items)
        if plan.incoming.files and plan.of("new") and not (yes or as_rules):
            as_rules = agrees("Approve these files as your rules? Otherwise agents get them as reference.")
        purges = plan.of("purged")
        spared = [] if yes or not purges or agrees(_erase_question(purges)) else purges
        conflicts = [conflict for item in plan.items for conflict in item.conflicts]
        choices = {conflict.conflict.id: _SIDES[keep] for conflict in conflicts if keep}
        with showing_progress() as on_progress:
            done = engine.exchange.apply(
                plan, Review(choices, {}, frozenset(i.id for i in spared), as_rules), on_progress
            )
    common.report(document | {"applied": True, **asdict(done)}, imported_lines(done))


def share(ids: Ids, /, *, yes: bool = False, common: Common = COMMON) -> None:
    """Write these memories into the repository's VMEM.md, for you to commit. Run it again after an edit.

    Example: `vmem share 4bdf699c 77e0a1c2`

    Args:
        yes: Do not ask about a memory that is global, or another project's.
    """
    with common.engine() as engine:
        memory_ids = common.full_ids(engine, ids)
        others = engine.sharing.from_other_scopes(memory_ids)
        listed = "".join(f"  {m.short_id}  [{m.scope}] {one_line(m.content, 200)}\n" for m in others)
        question = f"These are not this project's notes:\n{listed}Write them into its VMEM.md?"
        confirm(question, already_agreed=yes or not others)
        done = engine.sharing.share(memory_ids, from_any_scope=True)
    common.report(done, [f"Wrote {counted(done.count, 'note')} to {done.path}. Commit it to share it."])


def unshare(ids: Ids, /, *, common: Common = COMMON) -> None:
    """Take these memories out of the repository's VMEM.md. They stay in your store.

    Example: `vmem unshare 4bdf699c`
    """
    with common.engine() as engine:
        done = engine.sharing.unshare(common.full_ids(engine, ids))
    common.report(
        done, [f"Took {counted(done.count, 'note')} out of {done.path}. Commit it to tell the team."]
    )


def sync(
    folder: Location | None = None,
    /,
    *,
    only: tuple[str, ...] = (),
    all_scopes: bool = False,
    status: bool = False,
    stop: bool = False,
    yes: bool = False,
    common: Common = COMMON,
) -> None:
    """Merge with other machines through shared folders, now and at the start and end of sessions.

    Example: `vmem sync ~/Dropbox/vmem --only global --only shop`

    Args:
        folder: It is remembered with its scopes, beside any folders named before.
        only: A scope to sync. Repeat it for several. At first, all are synced.
        all_scopes: Go back to syncing every scope.
        status: Show the folders and each machine's last contact, and do nothing.
        stop: Stop syncing with the folder, or with all. The files stay there.
        yes: Erase what other machines have purged, without asking.
    """
    with common.engine() as engine:
        folder_sync = engine.folder_sync
        if stop:
            folder_sync.stop(folder)
        if stop or status:
            common.report(_status_document(engine), _status_lines(engine))
            return
        scopes = [*only, *filter(None, [common.scope])] or ([] if all_scopes else None)
        if folder or scopes is not None:
            folder_sync.set_up(folder or _only_folder(engine), scopes)
        with showing_progress() as on_progress:
            synced = folder_sync.run(on_progress)
            engine.embeddings.fill_all(on_progress, lambda: False)
        lines = [f"Synced: {tally(synced.counts) or 'nothing new'}.", *synced.remarks, *_status_lines(engine)]
        waiting = folder_sync.unconfirmed_purges()
        listed = "\n".join(line for item in waiting for line in item_lines(item))
        if waiting and (yes or (sys.stdin.isatty() and agrees(f"{listed}\n{_erase_question(waiting)}"))):
            out_of_reach = folder_sync.confirm_purges([item.id for item in waiting])
            lines += [f"Erased {counted(len(waiting), 'record')}.", *out_of_reach]
            waiting = []
        elif waiting:
            lines += ["Purged elsewhere and hidden here. `vmem sync --yes` erases them:", listed]
        document = asdict(synced) | {"unconfirmed_purges": waiting, "sync": _status_document(engine)}
    common.report(document, lines)


def _erase_question(purges: list[Item]) -> str:
    return f"Erase the {counted(len(purges), 'purged record')} here too? This cannot be undone."


def _only_folder(engine: Engine) -> str:
    if len(states := engine.folder_sync.states()) != 1:
        raise InvalidInputError(
            "Name the folder that is to carry these scopes: `vmem sync FOLDER --only SCOPE`."
        )
    return states[0].folder


def _status_document(engine: Engine) -> dict[str, Any] | None:
    """Return the folder that was named last, and all of them under `folders`."""
    states = engine.folder_sync.states()
    return asdict(states[-1]) | {"folders": states} if states else None


def _status_lines(engine: Engine) -> Iterator[str]:
    if not (states := engine.folder_sync.states()):
        yield "No folder is set up. Name one: `vmem sync FOLDER`."
    for state in states:
        where = f"{state.folder} carries {', '.join(state.scopes) or 'all scopes'}."
        yield f"{where} {'Last contact:' if state.machines else 'No other machine has written there yet.'}"
        for m in state.machines:
            yield f"  {m.name or m.file}: {local_time(m.last_contact) if m.last_contact else 'not read yet'}"
