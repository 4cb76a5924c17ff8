"""The commands that change memories, show their history and undo."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

from cyclopts import Group, Parameter

from vmem.cli.options import COMMON, Common, Id, Ids, Text, cited, read_pairs, read_text
from vmem.cli.output import confirm, warn
from vmem.cli.search import memory_line
from vmem.engine import Engine
from vmem.errors import InvalidInputError, StaleEditError, StoreError, VmemError
from vmem.model.clock import parse_duration
from vmem.model.ids import short_id
from vmem.model.memory import TRIGGERS, Changed, Edit, Kind, Version
from vmem.model.revision import Action, counted
from vmem.presentation.documents import action_document, version_document
from vmem.presentation.external_editor import edit_externally
from vmem.presentation.words import local_time
from vmem.text.display import one_line
from vmem.text.secrets import unclosed_notice

_Items = tuple[str, ...]


@Parameter(name="*", group=Group("Adding and removing"))
@dataclass(frozen=True, kw_only=True)
class ListChanges:
    add_tag: _Items = ()
    """Add a tag, and keep the others. Each of these options can be repeated."""
    remove_tag: _Items = ()
    """Take a tag away."""
    add_file: _Items = ()
    """Add a file or glob."""
    remove_file: _Items = ()
    """Take a file or glob away."""
    add_command: _Items = ()
    """Add a command."""
    remove_command: _Items = ()
    """Take a command away."""
    add_error: _Items = ()
    """Add a piece of error output."""
    remove_error: _Items = ()
    """Take a piece of error output away."""

    def items(self, verb: str, engine: Engine) -> dict[str, Sequence[str]]:
        given = {f"{name}s": getattr(self, f"{verb}_{name}") for name in ("tag", "command", "error")}
        typed = getattr(self, f"{verb}_file")
        # A pattern can be removed as it is shown, from any folder.
        shown = [pattern for pattern in typed if not pattern.startswith("..")]
        return {**given, "files": [*cited(engine, typed), *(shown if verb == "remove" else ())]}


_NO_LIST_CHANGES = ListChanges()


def edit(
    ids: Ids,
    /,
    *,
    text: Text | None = None,
    title: str | None = None,
    kind: Kind | None = None,
    topic: str | None = None,
    tag: _Items | None = None,
    meta: _Items | None = None,
    importance: int | None = None,
    ttl: str | None = None,
    files: Annotated[_Items | None, Parameter(name="--file")] = None,
    command: _Items | None = None,
    error: _Items | None = None,
    guard: Annotated[bool | None, Parameter(negative="--no-guard")] = None,
    source: str | None = None,
    cue: _Items | None = None,
    base: str | None = None,
    lists: ListChanges = _NO_LIST_CHANGES,
    common: Common = COMMON,
) -> None:
    """Change memories, as one action. With one id and no options, its text opens in your editor.

    Example: `vmem edit 4bdf699c --text "Money is stored in integer cents"`

    Args:
        ids: Ids, or their first few characters.
        text: The new text, or - to read it from standard input.
        title: An empty one removes it.
        kind: The new kind.
        topic: An empty one removes it.
        tag: Replaces all the tags. Repeat it for several; an empty one removes them.
        meta: KEY=VALUE. Replaces all the metadata; repeat it for several.
        importance: From 1 to 5.
        ttl: Expire this long from now, or never.
        files: Replaces the files that it is sent with. Repeat it for several; an empty one removes them.
        command: Replaces the commands that it is sent with, likewise.
        error: Replaces the pieces of error output that it is sent with, likewise.
        guard: Make it refuse its commands once a session, or confirm a guard that came from elsewhere.
        source: The file that it came from. An empty one removes it.
        cue: Replaces the phrases that say when it applies. Repeat it for several.
        base: The version that you read. If the memory has changed since, the edit is refused.
    """
    with common.engine() as engine:
        change = Edit(
            None if text is None else read_text(text),
            title,
            kind,
            topic,
            tag,
            None if meta is None else read_pairs([pair for pair in meta if pair]),
            importance,
            None if ttl is None else "never" if ttl == "never" else parse_duration(ttl),
            files and cited(engine, [pattern for pattern in files if pattern]),
            cue,
            () if command == ("",) else command,
            () if error == ("",) else error,
            guard,
            source and cited(engine, [source])[0],
        )
        first, *others = full_ids = common.full_ids(engine, ids)
        if not others and lists == _NO_LIST_CHANGES:
            changed = _edit_one(engine, first, change, base)
        elif base is None:
            add, remove = (lists.items(verb, engine) for verb in ("add", "remove"))
            changed = engine.editor.edit_many(full_ids, change, add=add, remove=remove)
        else:
            raise InvalidInputError("--base takes one memory, and none of the --add and --remove options.")
    common.report_change(changed, "The guard is on." if guard else "")


def approve(ids: Ids, /, *, common: Common = COMMON) -> None:
    """Make an unreviewed note, or what an agent, a teammate or an import wrote, your own rule.

    Example: `vmem approve 4bdf699c`
    """

    def approve_all(engine: Engine, full: list[str]) -> Changed:
        waiting = [memory.id for memory in engine.catalog.get_many(full) if memory.unreviewed]
        return engine.inbox.approve(full) if waiting == full else engine.editor.approve(full)

    _change(common, ids, approve_all)


def rename_topic(old: str, new: str, /, *, common: Common = COMMON) -> None:
    """Rename a topic of this scope, with the topics below it.

    Example: `vmem rename-topic billing payments`

    Args:
        old: The topic's path.
        new: Its new path. An empty one removes it.
    """
    with common.engine() as engine:
        common.report_change(engine.editor.rename_topic(common.scope, old, new))


def move(ids: Ids, /, *, to: str | None = None, topic: str | None = None, common: Common = COMMON) -> None:
    """Move memories to another scope or topic.

    Example: `vmem move 4bdf699c --to global`

    Args:
        ids: Ids, or their first few characters.
        to: The new scope. Without it, --scope names the new scope.
        topic: The new topic. An empty one removes it.
    """
    with common.engine() as engine:
        if to is None:
            common.report_change(engine.editor.move(ids, scope=common.scope, topic=topic))
        else:
            common.report_change(engine.editor.move(common.full_ids(engine, ids), scope=to, topic=topic))


def pin(ids: Ids, /, *, common: Common = COMMON) -> None:
    """Give these memories to the agent once in every session.

    Example: `vmem pin 4bdf699c`
    """
    _change(common, ids, lambda engine, full: engine.editor.pin(full))


def unpin(ids: Ids, /, *, common: Common = COMMON) -> None:
    """Give these memories to the agent only when they match a prompt.

    Example: `vmem unpin 4bdf699c`
    """
    _change(common, ids, lambda engine, full: engine.editor.pin(full, False))


def unhelpful(ids: Ids, /, *, clear: bool = False, common: Common = COMMON) -> None:
    """Rank these memories lower, and inject them only on a strong match.

    Example: `vmem unhelpful 4bdf699c`

    Args:
        clear: Take the mark off.
    """
    _change(common, ids, lambda engine, full: engine.editor.mark_unhelpful(full, not clear))


def forget(ids: Ids, /, *, common: Common = COMMON) -> None:
    """Stop recalling these memories. They can be restored.

    Example: `vmem forget 4bdf699c 77e0a1c2`
    """
    _change(common, ids, lambda engine, full: engine.editor.forget(full))


def restore(ids: Ids, /, *, common: Common = COMMON) -> None:
    """Bring back forgotten or expired memories.

    Example: `vmem restore 4bdf699c`
    """
    _change(common, ids, lambda engine, full: engine.editor.restore(full))


def purge(ids: Ids, /, *, yes: bool = False, common: Common = COMMON) -> None:
    """Erase memories and their history for good. For a whole scope, use `vmem scope purge NAME`.

    Example: `vmem purge 4bdf699c`

    Args:
        yes: Do not ask first.
    """
    with common.engine() as engine:
        memories = engine.catalog.get_many(common.full_ids(engine, ids))
        question = f"Erase {counted(len(memories), 'memory')} for good? This cannot be undone."
        confirm("\n".join(["Purging:", *map(memory_line, memories), question]), already_agreed=yes)
        common.report_purge(engine.eraser.purge(memory.id for memory in memories))


def _edit_one(engine: Engine, memory_id: str, change: Edit, base: str | None) -> Changed:
    if typed_in_editor := change == Edit():
        memory = engine.catalog.get(memory_id)
        if (edited := edit_externally(memory.text)) is None:
            raise InvalidInputError("The editor ended with an error, so nothing was changed.")
        change, base = Edit(text=edited), base or memory.version
    try:
        changed = engine.editor.edit(memory_id, change, base=base)
    except VmemError as error:
        text = (change.text or "").strip()
        if text and (typed_in_editor or isinstance(error, StaleEditError | StoreError)):
            # The text may exist nowhere else.
            raise type(error)(f"{error}\nYour text was:\n{text}") from error
        raise
    if notice := unclosed_notice(change.text or "", "The text"):
        warn(notice)
    return changed


def _change(common: Common, ids: list[str], change: Callable[[Engine, list[str]], Changed]) -> None:
    with common.engine() as engine:
        common.report_change(change(engine, common.full_ids(engine, ids)))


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
            lines = [_action_line(action) for action in actions]
            common.report(list(map(action_document, actions)), lines or ["Nothing yet."])
        else:
            versions = engine.catalog.history(*common.full_ids(engine, [memory_id]))
            lines = [line for version in versions for line in _lines(version)]
            common.report(list(map(version_document, versions)), lines)


def revert(memory_id: Id, version: str, /, *, common: Common = COMMON) -> None:
    """Bring back an earlier version of a memory.

    Example: `vmem revert 4bdf699c 0c51d7aa`

    Args:
        memory_id: Its id, or the first few characters.
        version: As `vmem history ID` shows it.
    """
    with common.engine() as engine:
        common.report_change(engine.editor.revert(common.full_ids(engine, [memory_id])[0], version))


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
    who = f"{action.actor}, {action.origin}"
    return f"{short_id(action.id)}  {local_time(action.at)}  {action.summary} ({who})"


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
