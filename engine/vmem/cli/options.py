"""The options and arguments that commands share."""

import os
import posixpath
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter

from vmem.cli.output import say, showing_progress
from vmem.config.layers import load_config
from vmem.engine import Engine
from vmem.errors import InvalidInputError, NotFoundError
from vmem.model.authorship import shell_caller
from vmem.model.clock import parse_moment
from vmem.model.file_patterns import with_slashes
from vmem.model.ids import short_id
from vmem.model.memory import Changed, Kind, Purged
from vmem.model.query import Filters
from vmem.model.revision import counted
from vmem.presentation.documents import changed_document, to_json
from vmem.servers.shared_model import shared_embedder
from vmem.text.cleaning import decode

MAX_INPUT_BYTES = 8_000_000

Text = Annotated[str, Parameter(allow_leading_hyphen=True)]
Word = Annotated[str, Parameter(show=False)]
"""A further word of a query that was not put in quotes."""
Ids = Annotated[list[str], Parameter(name="ID")]
Id = Annotated[str, Parameter(name="ID")]
# It arrives as typed, which keeps a URL whole. Naming Path makes shells complete files.
Location = str | Path


@Parameter(name="*", group=Group("Common options", sort_key=2))
@dataclass(frozen=True, kw_only=True)
class Common:
    scope: str | None = None
    """The scope to use instead of this folder's."""
    json: bool = False
    """Print JSON, and nothing else, on standard output."""
    override: tuple[str, ...] = ()
    """KEY=VALUE: a setting for this command alone."""

    @contextmanager
    def engine(self) -> Iterator[Engine]:
        caller = shell_caller("cli")
        embedder = shared_embedder(load_config(overrides=self.override), may_hold=False)
        with (
            showing_progress() as on_progress,
            Engine.open(
                overrides=self.override, caller=caller, on_progress=on_progress, embedder=embedder
            ) as engine,
        ):
            yield engine

    def report(self, document: Any, lines: Iterable[str]) -> None:
        if self.json:
            print(to_json(document))
        else:
            say(*lines)

    def in_scope(self, command: str) -> str:
        """Return a command to suggest, with the --scope that it needs to see what this one did."""
        return f"`{command}`" if self.scope is None else f"`{command} --scope {shlex.quote(self.scope)}`"

    def full_ids(self, engine: Engine, ids: Sequence[str]) -> list[str]:
        """Return the full ids. They work from any folder, but --scope must be able to see them."""
        memories = engine.catalog.get_many(ids)
        visible = None if self.scope is None else engine.scopes.visible(self.scope)
        for memory in memories:
            if visible and memory.scope_id not in visible:
                raise NotFoundError(
                    f'{memory.short_id} is in the scope "{memory.scope}", not in "{self.scope}".'
                )
        return [memory.id for memory in memories]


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


COMMON = Common()
NO_FILTERS = FilterOptions()


def read_text(argument: str) -> str:
    """Return the argument, or standard input if it is `-`."""
    if argument != "-":
        return argument
    data = sys.stdin.buffer.read(MAX_INPUT_BYTES + 1)
    if len(data) > MAX_INPUT_BYTES:
        raise InvalidInputError(
            f"Standard input is over {MAX_INPUT_BYTES:,} bytes. A memory can hold 100,000 characters."
        )
    return decode(data, "Standard input")


def read_words(first: str, more: Sequence[str]) -> str:
    return " ".join([read_text(first), *more])


def read_pairs(pairs: Sequence[str], option: str = "--meta") -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise InvalidInputError(f"{option} takes KEY=VALUE, not {pair!r}.")
    return {key: value for key, _, value in (pair.partition("=") for pair in pairs)}


def cited(engine: Engine, patterns: Iterable[str]) -> list[str]:
    """Resolve paths and globs against the current folder, unless they plainly start at the project's root."""
    root, here = Path(engine.scopes.project_root()), Path(engine.config.folder).resolve()

    def resolved(pattern: str) -> str:
        if pattern.startswith("!"):
            return f"!{resolved(pattern[1:])}"
        first = (spelled := with_slashes(pattern)).partition("/")[0]
        from_root = os.path.lexists(root / first) and not os.path.lexists(here / first)
        if not pattern or Path(spelled).anchor or from_root or not here.is_relative_to(root):
            return pattern
        # A bare glob such as *.sql means any depth, here as at the root.
        deep = "**" if here != root and "/" not in pattern and "*" in pattern else ""
        return posixpath.normpath(posixpath.join(here.as_posix(), deep, spelled)) + "/" * spelled.endswith(
            "/"
        )

    return [resolved(pattern) for pattern in patterns]


def report_change(common: Common, changed: Changed, unchanged: str = "") -> None:
    lines = [f"{changed.action.summary.capitalize()}. `vmem undo` takes it back."] if changed.action else []
    if changed.proposed:
        ids = ", ".join(map(short_id, changed.proposed))
        lines.append(f"Only the user can change their own rule, so the change waits in their Inbox: {ids}.")
    document = {**changed_document(changed), "proposed": changed.proposed}
    common.report(document, lines or [unchanged or "Nothing changed: it was that way already."])


def report_purge(common: Common, purged: Purged, noun: str = "memory") -> None:
    lines = [f"Deleted {path}, which was too damaged to erase the text from." for path in purged.discarded]
    lines += [f"Copies may remain in {place}." for place in purged.out_of_reach]
    common.report(purged, [f"Purged {counted(purged.count, noun)}.", *lines])
