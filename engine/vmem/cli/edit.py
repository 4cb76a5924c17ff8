from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

from cyclopts import Parameter

from vmem.cli.options import COMMON, Common, Id, Ids, Text, read_pairs, read_text
from vmem.cli.output import confirm
from vmem.cli.search import memory_line
from vmem.engine import Engine
from vmem.errors import InvalidInputError, StaleEditError, StoreError, VmemError
from vmem.model.action import counted
from vmem.model.clock import parse_duration
from vmem.model.memory import Changed, Edit, Kind, Purged
from vmem.presentation.documents import changed_document
from vmem.presentation.external_editor import edit_externally


def edit(
    memory_id: Id,
    /,
    *,
    text: Text | None = None,
    title: str | None = None,
    kind: Kind | None = None,
    topic: str | None = None,
    tag: tuple[str, ...] | None = None,
    meta: tuple[str, ...] | None = None,
    importance: int | None = None,
    ttl: str | None = None,
    files: Annotated[tuple[str, ...] | None, Parameter(name="--file")] = None,
    cue: tuple[str, ...] | None = None,
    base: str | None = None,
    common: Common = COMMON,
) -> None:
    """Change a memory. With no options, its text opens in your editor.

    Example: `vmem edit 4bdf699c --text "Money is stored in integer cents"`

    Args:
        memory_id: Its id, or the first few characters.
        text: The new text, or - to read it from standard input.
        title: An empty one removes it.
        kind: The new kind.
        topic: An empty one removes it.
        tag: Replaces all the tags. Repeat it for several; an empty one removes them.
        meta: KEY=VALUE. Replaces all the metadata; repeat it for several.
        importance: From 1 to 5.
        ttl: Expire this long from now, or never.
        files: Replaces the cited files. Repeat it for several.
        cue: Replaces the phrases that say when it applies. Repeat it for several.
        base: The version that you read. If the memory has changed since, the edit is refused.
    """
    change = Edit(
        None if text is None else read_text(text),
        title,
        kind,
        topic,
        tag,
        None if meta is None else read_pairs([pair for pair in meta if pair]),
        importance,
        None if ttl is None else "never" if ttl == "never" else parse_duration(ttl),
        files,
        cue,
    )
    with common.engine() as engine:
        memory = engine.catalog.get(*common.full_ids(engine, [memory_id]))
        if typed_in_editor := change == Edit():
            if (edited := edit_externally(memory.text)) is None:
                raise InvalidInputError("The editor ended with an error, so nothing was changed.")
            change, base = Edit(text=edited), base or memory.version
        with _handing_back(change.text, VmemError if typed_in_editor else (StaleEditError, StoreError)):
            report_change(common, engine.editor.edit(memory.id, change, base=base))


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
            report_change(common, engine.editor.move(ids, scope=common.scope, topic=topic))
        else:
            report_change(common, engine.editor.move(common.full_ids(engine, ids), scope=to, topic=topic))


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
    """Erase memories and their history for good. For a whole scope, use `vmem scope purge`.

    Example: `vmem purge 4bdf699c`

    Args:
        yes: Do not ask first.
    """
    with common.engine() as engine:
        memories = engine.catalog.get_many(common.full_ids(engine, ids))
        question = f"Erase {counted(len(memories), 'memory')} for good? This cannot be undone."
        confirm("\n".join(["Purging:", *map(memory_line, memories), question]), already_agreed=yes)
        report_purge(common, engine.eraser.purge(memory.id for memory in memories))


def report_change(common: Common, changed: Changed) -> None:
    done = f"{changed.action.summary.capitalize()}. `vmem undo` takes it back." if changed.action else ""
    common.report(changed_document(changed), [done or "Nothing changed: it was that way already."])


def report_purge(common: Common, purged: Purged, noun: str = "memory") -> None:
    remains = [f"Copies may remain in {place}." for place in purged.out_of_reach]
    common.report(purged, [f"Purged {counted(purged.count, noun)}.", *remains])


def _change(common: Common, ids: list[str], change: Callable[[Engine, list[str]], Changed]) -> None:
    with common.engine() as engine:
        report_change(common, change(engine, common.full_ids(engine, ids)))


@contextmanager
def _handing_back(
    text: str | None, refusals: type[VmemError] | tuple[type[VmemError], ...]
) -> Iterator[None]:
    """The text may exist nowhere else, so a refusal repeats it."""
    try:
        yield
    except refusals as error:
        if not text or not text.strip():
            raise
        raise type(error)(f"{error}\nYour text was:\n{text.strip()}") from error
