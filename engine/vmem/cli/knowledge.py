"""The commands for documents and collections."""

import sys
import threading
from collections import Counter
from contextlib import suppress
from typing import Annotated

from cyclopts import App, Parameter

from vmem.cli.options import COMMON, Common, Id, Location, Text, Word, read_words
from vmem.cli.output import confirm, showing_progress
from vmem.cli.search import report_hits
from vmem.errors import InvalidInputError
from vmem.files import expanded
from vmem.model.document import DOCUMENT, Document
from vmem.model.memory import Kind
from vmem.model.revision import Action, counted
from vmem.presentation.documents import block_document
from vmem.presentation.plans import skipped_lines, staged_lines

kb = App(
    name="kb",
    help="Make documents as reachable as memories.\n\nExample: `vmem kb add docs && vmem kb commit`",
)
collection = App(
    name="collection",
    help="Name a query, to search within it or to prime a session with it."
    "\n\nExample: `vmem collection prime billing`",
)
Paths = Annotated[tuple[Location, ...], Parameter(name="PATH")]
_SHOWN = 30


@kb.command
def add(paths: Paths = (), /, *, common: Common = COMMON) -> None:
    """Stage files and folders. Nothing staged is recalled. If it is stopped, run it again to go on.

    Example: `vmem kb add docs README.md`

    Args:
        paths: Markdown, text, reStructuredText, HTML or PDF. With none, all that were added before.
    """
    with common.engine() as engine, showing_progress() as on_progress:
        staged = engine.library.add(expanded(paths), common.scope, on_progress)
    if staged.skipped and not (staged.documents or staged.unchanged):
        raise InvalidInputError("\n".join(["Nothing was staged.", *skipped_lines(staged.skipped, _SHOWN)]))
    advice = [f"{common.in_scope('vmem kb commit')} publishes them."] if staged.documents else []
    common.report(staged, [*staged_lines(staged, _SHOWN), *advice])


@kb.command
def status(*, common: Common = COMMON) -> None:
    """Show what waits for a commit, and how many conflicts are open."""
    with common.engine() as engine:
        scope_ids = engine.scopes.visible(common.scope)
        documents = engine.library.list(scope_ids[:1])
        conflicts = engine.conflicts.count(scope_ids, kinds=(DOCUMENT,))
    staged = [document for document in documents if document.state != "published"]
    published = sum(document.state != "new" for document in documents)
    summary = f"{published:,} published, {len(staged):,} staged, {counted(conflicts, 'open conflict')}."
    common.report(
        {"published": published, "staged": staged, "conflicts": conflicts}, [summary, *map(_line, staged)]
    )


@kb.command
def commit(*, yes: bool = False, common: Common = COMMON) -> None:
    """Publish all that is staged.

    Args:
        yes: Do not ask, even if conflicts are open. They stay open, and are marked when recalled.
    """
    with common.engine() as engine:
        if sys.stdin.isatty() and (
            count := engine.conflicts.count(engine.scopes.visible(common.scope), kinds=(DOCUMENT,))
        ):
            confirm(f"Publish, and leave {counted(count, 'conflict')} open?", already_agreed=yes)
        with showing_progress() as on_progress:
            _report(common, engine.library.commit(common.scope, on_progress))


@kb.command
def discard(*, common: Common = COMMON) -> None:
    """Drop what is staged. Published documents and the files stay."""
    with common.engine() as engine:
        count = engine.library.discard(common.scope)
    common.report({"discarded": count}, [f"Discarded {counted(count, 'staged document')}."])


@kb.command(name="list")
def list_documents(*, all_scopes: bool = False, common: Common = COMMON) -> None:
    """List the documents of this scope and global.

    Args:
        all_scopes: From every scope.
    """
    with common.engine() as engine:
        documents = engine.library.list(common.scope_ids(engine, all_scopes))
    common.report(
        documents, list(map(_line, documents)) or ["No documents here. Add some with `vmem kb add PATH`."]
    )


@kb.command
def remove(
    paths: Annotated[list[str], Parameter(name="PATH")],
    /,
    *,
    purge: bool = False,
    yes: bool = False,
    common: Common = COMMON,
) -> None:
    """Take documents out of the knowledge base. The files stay.

    Args:
        paths: Sources as `vmem kb list` shows them, or their folders.
        purge: Erase their text and earlier versions for good.
        yes: Do not ask before a purge.
    """
    with common.engine() as engine:
        documents = engine.library.named(paths, common.scope)
        if purge:
            confirm(f"Erase {counted(len(documents), DOCUMENT)}? This cannot be undone.", already_agreed=yes)
            common.report_purge(engine.library.purge(documents, engine.eraser), DOCUMENT)
        else:
            _report(common, engine.library.remove(documents))


@kb.command
def search(query: Text, /, *more: Word, limit: int = 10, why: bool = False, common: Common = COMMON) -> None:
    """Search the documents alone.

    Example: `vmem kb search "how are releases cut?"`
    """
    with common.engine() as engine:
        report_hits(common, engine.library.search(read_words(query, more), common.scope, limit=limit), why)


@kb.command
def expand(passage_id: Id, /, *, common: Common = COMMON) -> None:
    """Show the whole section that a passage is from."""
    with common.engine() as engine:
        section = engine.library.expand(passage_id)
    common.report(section, [section.source, "", section.text])


@kb.command
def watch(paths: Paths = (), /, *, common: Common = COMMON) -> None:
    """Publish files as they change, until Ctrl-C.

    Args:
        paths: With none, all that were added before.
    """
    said: set[str] = set()
    with common.engine() as engine, suppress(KeyboardInterrupt):
        for turn, staged in enumerate(engine.library.watch(expanded(paths), common.scope, threading.Event())):
            states = Counter(document.state for document in staged.documents)
            tally = ", ".join(f"{count} {state}" for state, count in states.items())
            lines = [f"Published: {tally}."] if states else []
            lines += [f"Open conflicts: {staged.conflicts}."] if states and staged.conflicts else []
            lines += [f"Skipped: {reason}" for reason in staged.skipped if reason not in said]
            said.update(staged.skipped)
            if lines or not turn:
                common.report(staged, [*lines, *([] if turn else ["Watching. Ctrl-C stops it."])])
                sys.stdout.flush()


@collection.command(name="save")
def save_collection(
    name: str,
    query: Text = "",
    /,
    *,
    topic: str = "",
    tag: tuple[str, ...] = (),
    kind: tuple[Kind, ...] = (),
    common: Common = COMMON,
) -> None:
    """Save a query, filters or both under a name.

    Example: `vmem collection save billing "refunds and invoices"`
    """
    with common.engine() as engine:
        _report(common, engine.collections.save(name, query, common.scope, topic=topic, tags=tag, kinds=kind))


@collection.command(name="list")
def list_collections(name: str | None = None, /, *, common: Common = COMMON) -> None:
    """List the collections, or what one of them holds."""
    with common.engine() as engine:
        if name is not None:
            report_hits(common, engine.collections.members(name, common.scope))
            return
        found = engine.collections.list(common.scope)
    lines = [f"{c.name}: {', '.join(filter(None, (c.query, c.topic, *c.tags, *c.kinds)))}" for c in found]
    common.report(found, lines or ["No collections here. Make one with `vmem collection save NAME QUERY`."])


@collection.command(name="search")
def search_collection(
    name: str, query: Text, /, *more: Word, limit: int = 10, common: Common = COMMON
) -> None:
    """Search within a collection."""
    with common.engine() as engine:
        report_hits(
            common, engine.collections.search(name, read_words(query, more), common.scope, limit=limit)
        )


@collection.command
def delete(name: str, /, *, common: Common = COMMON) -> None:
    """Delete a collection. Its memories and documents stay."""
    with common.engine() as engine:
        _report(common, engine.collections.delete(name, common.scope))


@collection.command
def prime(name: str, /, *, session: str | None = None, common: Common = COMMON) -> None:
    """Give a collection to the agent once, with this scope's next prompt.

    Args:
        session: Print it for this session instead.
    """
    with common.engine() as engine:
        block = engine.collections.prime(name, common.scope, session)
    if block is None:
        common.report({"primed": name}, [f'"{name}" goes with the next prompt here.'])
    else:
        common.report(block_document(block), [block.text] if block.text else [])


def _line(document: Document) -> str:
    return f"{document.short_id}  {document.state:<9} {document.passages:>5}  {document.source}"


def _report(common: Common, action: Action | None) -> None:
    if action is None:
        common.report({"count": 0}, ["Nothing is staged."])
    else:
        common.report_action(action)
