from collections.abc import Iterator
from typing import Annotated

from cyclopts import Parameter

from vmem.cli.edit import report_change
from vmem.cli.options import COMMON, Common, Id
from vmem.model.ids import short_id
from vmem.model.memory import TRIGGERS, Version
from vmem.model.revision import Action
from vmem.presentation.documents import action_document, version_document
from vmem.presentation.words import local_time
from vmem.text.display import one_line


def history(
    memory_id: Annotated[str | None, Parameter(name="ID")] = None,
    /,
    *,
    limit: int = 20,
    common: Common = COMMON,
) -> None:
    """Show a memory's versions, oldest first. With no id, show the latest actions.

    Example: `vmem history 4bdf699c`

    Args:
        memory_id: Its id, or the first few characters.
        limit: How many actions to show.
    """
    with common.engine() as engine:
        if memory_id is None:
            actions = engine.actions.recent(max(min(limit, 100_000), 0))
            common.report(
                list(map(action_document, actions)), list(map(_action_line, actions)) or ["Nothing yet."]
            )
            return
        versions = engine.catalog.history(*common.full_ids(engine, [memory_id]))
    common.report(list(map(version_document, versions)), [line for step in versions for line in _lines(step)])


def revert(memory_id: Id, version: str, /, *, common: Common = COMMON) -> None:
    """Bring back an earlier version of a memory.

    Example: `vmem revert 4bdf699c 0c51d7aa`

    Args:
        memory_id: Its id, or the first few characters.
        version: As `vmem history ID` shows it.
    """
    with common.engine() as engine:
        report_change(common, engine.editor.revert(common.full_ids(engine, [memory_id])[0], version))


def undo(action: str | None = None, /, *, agent: bool = False, common: Common = COMMON) -> None:
    """Take back your last action, whole. Run it again to go further back.

    Example: `vmem undo --agent`

    Args:
        action: Undo this action instead, as `vmem history` shows it.
        agent: Undo an agent's last action instead.
    """
    with common.engine() as engine:
        undone = engine.actions.undo(action, by="agent" if agent else "person")
    lines = [f"Undone: {undone.action.summary}."]
    if undone.kept:
        lines.append(f"Later changes were kept in: {', '.join(map(short_id, undone.kept))}.")
    common.report(
        {"action": action_document(undone.action), "ids": undone.record_ids, "kept": undone.kept}, lines
    )


def _action_line(action: Action) -> str:
    return (
        f"{short_id(action.id)}  {local_time(action.at)}  {action.summary} ({action.actor}, {action.origin})"
    )


def _lines(version: Version) -> Iterator[str]:
    revision, memory = version.revision, version.memory
    who = f"{revision.actor}, {revision.author}"
    yield f"{short_id(revision.id)}  {local_time(revision.at)}  {version.verb} ({who})"
    shown = {name.partition(":")[0] for name in revision.fields}
    values = {"text": memory.text, "title": memory.title, "scope": memory.scope, "topic": memory.topic}
    values |= {"kind": memory.kind, "tag": ", ".join(memory.tags), "importance": str(memory.importance)}
    values |= {name: ", ".join(getattr(memory, name)) for name in TRIGGERS if getattr(memory, name)}
    for name, value in values.items():
        if name in shown:
            yield f"{'':10}{name}: {one_line(value, 400)}"
