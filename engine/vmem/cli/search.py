"""The commands that find and show memories, and what agents are given."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from cyclopts import CycloptsError, Group, Parameter
from msgspec.structs import replace

from vmem.cli.options import COMMON, Common, Ids, Text, Word, cited, read_text, read_words
from vmem.engine import Engine
from vmem.errors import NotFoundError
from vmem.model.clock import parse_moment
from vmem.model.ids import short_id
from vmem.model.injection import AgentAction, Receipt
from vmem.model.memory import Kind, Memory
from vmem.model.query import Filters, Hit, Order, Selection
from vmem.model.scope import unreviewed_in
from vmem.model.trigger import TRIGGER_KINDS
from vmem.presentation.documents import block_document, hit_document, memory_document, receipt_document
from vmem.presentation.reasons import outcome, why_sent
from vmem.presentation.words import age, local_time, origin_name
from vmem.text.cleaning import clean
from vmem.text.display import one_line


@Parameter(name="*", group=Group("Filters", sort_key=1))
@dataclass(frozen=True, kw_only=True)
class FilterOptions:
    all_scopes: bool = False
    """Look in every scope."""
    topic: str | None = None
    """Only this topic and those below it."""
    tag: tuple[str, ...] = ()
    """Only memories with this tag. Repeat it to require several."""
    kind: tuple[Kind, ...] = ()
    """Only this kind. Repeat it to allow several."""
    since: str | None = None
    """Saved at or after this date (2026-03-31) or this long ago (7d)."""
    until: str | None = None
    """Saved before this date or time."""
    origin: str | None = None
    """Saved through this, such as cli, tui or opencode."""
    source: str | None = None
    """Only memories that came from this file, or from a file in this folder."""
    pinned: bool = False
    """Only pinned memories."""
    never_used: bool = False
    """Only memories that no agent has been given."""

    def filters(self) -> Filters:
        return Filters(
            topic=self.topic,
            tags=self.tag,
            kinds=self.kind,
            since=parse_moment(self.since) if self.since else None,
            until=parse_moment(self.until) if self.until else None,
            origin=self.origin,
            source=self.source,
            pinned=self.pinned,
            never_used=self.never_used,
        )


NO_FILTERS = FilterOptions()


def recall(
    query: Text,
    /,
    *more: Word,
    limit: int = 10,
    why: bool = False,
    only: FilterOptions = NO_FILTERS,
    common: Common = COMMON,
) -> None:
    """Search the memories and documents of this scope and global, by meaning and by keyword.

    Example: `vmem recall "how are prices kept?" --why`

    Args:
        query: Plain words in any language, or - to read them from standard input.
        limit: The most results to show. The default is 10.
        why: Say why each one matched.
    """
    with common.engine() as engine:
        selection = Selection(common.scope_ids(engine, only.all_scopes), only.filters(), corpus="both")
        hits = engine.searcher.recall(read_words(query, more), selection, limit)
    report_hits(common, hits, why)


def report_hits(common: Common, hits: Sequence[Hit], why: bool = False) -> None:
    lines = [line for hit in hits for line in _hit_lines(hit, why, common)]
    common.report([hit_document(hit) for hit in hits], lines or ["Nothing matches."])


def context(
    prompt: Text | None = None,
    /,
    *more: Word,
    file: tuple[str, ...] = (),
    editing: bool = False,
    command: Text = "",
    output: Text | None = None,
    session: str | None = None,
    preview: bool = False,
    host: str = "",
    common: Common = COMMON,
) -> None:
    """Print the notes that an agent is given for a prompt or an action, or nothing if none fits.

    Example: `vmem context "add a refund endpoint" --preview`

    Args:
        prompt: The prompt, or - to read it from standard input.
        file: Instead of a prompt, a file that the agent reads. Repeat it for several.
        editing: The agent edits the files, which earns more notes than reading them.
        command: Instead of a prompt, a command that the agent runs.
        output: The output of a command that failed, or - to read it from standard input.
        session: Within one session, nothing is sent twice.
        preview: Leave no receipt, and ignore pauses.
        host: Preview what this agent would get, such as claude-code. It loads some rule files by itself.
    """
    if (prompt is None) != bool(file or command or output is not None):
        raise CycloptsError(msg="Give either a PROMPT, or any of --file, --command and --output.")
    preview = preview or bool(host)
    with common.engine() as engine:
        if prompt is None:
            action = AgentAction(
                tuple(cited(engine, file)), command, read_text(output or ""), output is not None, editing
            )
            block = engine.injection.for_action(
                action, common.scope, None if preview else session, preview=preview, host=host
            )
        elif preview:
            block = engine.injection.preview(read_words(prompt, more), common.scope, host=host)
        else:
            block = engine.context(read_words(prompt, more), common.scope, session=session)
    common.report(block_document(block), [block.text] if block.text else [])


def _not_negative(_type: type, number: int | None) -> None:
    if number and number < 0:
        raise ValueError("Must be >= 0.")


def list_(
    *,
    forgotten: bool = False,
    expired: bool = False,
    unreviewed: bool = False,
    sort: Order = "newest",
    limit: Annotated[int | None, Parameter(validator=_not_negative)] = None,
    only: FilterOptions = NO_FILTERS,
    common: Common = COMMON,
) -> None:
    """List the memories of this scope and global, or of the one scope named.

    Example: `vmem list --topic billing --since 30d`

    Args:
        forgotten: List the forgotten ones instead.
        expired: List the expired ones instead.
        unreviewed: List instead the candidates that agents are given while they wait.
        sort: The order.
        limit: The most to list.
    """
    state: Literal["live", "forgotten", "expired"] = (
        "forgotten" if forgotten else "expired" if expired else "live"
    )
    with common.engine() as engine:
        scope_ids = engine.scopes.visible(common.scope)[: None if common.scope is None else 1]
        selection = Selection(None if only.all_scopes else scope_ids, only.filters(), state)
        if unreviewed:
            homes = selection.scope_ids or [each.scope.id for each in engine.scopes.summaries()]
            is_on = engine.config.settings.learning.use_unreviewed
            selection = replace(selection, scope_ids=tuple(map(unreviewed_in, homes if is_on else ())))
        memories = engine.catalog.list(selection, sort, limit=limit)
    empty = "No memories here. Save one with `vmem remember TEXT`, or look further with --all-scopes."
    empty = "No unreviewed notes are in use here." if unreviewed else empty
    common.report(list(map(memory_document, memories)), map(memory_line, memories) if memories else [empty])


def show(ids: Ids, /, *, common: Common = COMMON) -> None:
    """Show memories, session summaries, snapshots or documents' sections in full.

    Example: `vmem show 4bdf699c`

    Args:
        ids: Ids, or their first few characters.
    """
    with common.engine() as engine:
        shown = dict(_opened(engine, common, given) for given in ids)
    common.report(list(shown.values()), ["\n\n".join(shown)])


def receipts(*, limit: int = 10, all_scopes: bool = False, common: Common = COMMON) -> None:
    """Show what recent prompts were given, and what was held back.

    Example: `vmem receipts --limit 3`

    Args:
        limit: How many, newest first.
        all_scopes: From every scope.
    """
    with common.engine() as engine:
        scope_ids = None if all_scopes else [engine.scopes.find(common.scope).id]
        found = engine.receipts.list(scope_ids, limit=max(min(limit, 100_000), 0))
        memories = engine.catalog.existing({line.memory_id for receipt in found for line in receipt.lines})
    lines = [line for receipt in found for line in _receipt_lines(receipt, memories)]
    common.report(list(map(receipt_document, found)), lines or ["No prompts here in the last 30 days."])


def memory_line(memory: Memory) -> str:
    pin = "★ " if memory.pinned else "(unreviewed) " if memory.unreviewed else ""
    return f"{memory.short_id}  {age(memory.created_at):>4}  [{memory.scope}] {pin}{_summary(memory)}"


def _summary(memory: Memory) -> str:
    """Return a note's own words and then its heading, cut to the terminal. A pipe gets more."""
    line = one_line(f"{memory.text} ({memory.title})" if memory.title else memory.text)
    if sys.stdout.isatty():
        from rich.cells import cell_len, set_cell_size

        width = max(shutil.get_terminal_size().columns - 24 - cell_len(memory.scope), 30)
        return line if cell_len(line) <= width else f"{set_cell_size(line, width - 1)}…"
    return line


def _hit_lines(hit: Hit, why: bool, common: Common) -> Iterator[str]:
    memory = hit.memory
    yield f"{memory.short_id}  {hit.strength or 'weak':<8}  [{memory.scope}] {_summary(memory)}"
    if memory.citation:
        yield f"{'':20}from {memory.citation}"
    if hit.disputed_by:
        others = ", ".join(map(short_id, hit.disputed_by))
        yield f"{'':20}disagrees with {others}; see {common.in_scope('vmem conflicts list')}"
    if why:
        yield f"{'':20}score {hit.score:.2f}: {hit.why}"


def _opened(engine: Engine, common: Common, given: str) -> tuple[str, object]:
    """Return what an id names, as text and as JSON."""
    try:
        memory = engine.catalog.get(*common.full_ids(engine, [given]))
    except NotFoundError:
        if not engine.references.find(clean(given).lower()):
            raise
        reference = engine.references.get(given)
        heading = f"{reference.kind} {reference.id}, {local_time(reference.at)}, {reference.source}"
        return f"{heading}\n\n{reference.text}", reference
    uses = engine.catalog.usage(memory.id).total
    guessed = [trigger.pattern for trigger in engine.triggers.describe(memory).triggers if trigger.derived]
    return _details(memory, uses, guessed), {**memory_document(memory), "uses": uses, "guessed": guessed}


def _details(memory: Memory, uses: int, guessed: Sequence[str]) -> str:
    flags = ("unreviewed", "pinned", "guard", "forgotten", "expired", "unhelpful", "stale")
    origin = origin_name(memory.origin)
    rows = {
        "id": memory.id,
        "version": short_id(memory.version),
        "title": memory.title,
        "scope": memory.scope,
        "topic": memory.topic,
        "kind": memory.kind,
        "importance": memory.importance,
        "tags": ", ".join(memory.tags),
        **{kind.field: kind.join(getattr(memory, kind.field)) for kind in TRIGGER_KINDS},
        "guessed": "; ".join(guessed),
        "source": memory.source,
        "cues": "; ".join(memory.cues),
        "metadata": ", ".join(f"{key}={value}" for key, value in memory.metadata.items()),
        "state": ", ".join(flag for flag in flags if getattr(memory, flag)),
        "saved": f"{local_time(memory.created_at)} by {memory.created_by} through {origin}",
        "changed": memory.updated_at != memory.created_at and local_time(memory.updated_at),
        "expires": memory.expires_at and local_time(memory.expires_at),
        "uses": str(uses),
    }
    return "\n".join([*(f"{name:<11}{value}" for name, value in rows.items() if value), "", memory.text])


def _receipt_lines(receipt: Receipt, memories: dict[str, Memory]) -> Iterator[str]:
    cost = "paused" if receipt.paused else f"{receipt.tokens} of {receipt.budget} tokens"
    what = ": ".join(filter(None, (receipt.moment, one_line(receipt.prompt, 80))))
    yield f"{local_time(receipt.at)}  [{receipt.scope}] {what}  ({cost})"
    for line in receipt.lines:
        absent = "(purged)" if line.kind == "memory" else f"({line.kind})"
        text = one_line(memories[line.memory_id].text, 60) if line.memory_id in memories else absent
        yield f"  {'+' if line.tier else '-'} {short_id(line.memory_id)}  {text}"
        yield f"{'':14}{outcome(line)}: {' '.join(why_sent(line))}"
