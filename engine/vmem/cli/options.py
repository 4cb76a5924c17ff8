"""The options and arguments that commands share."""

import os
import posixpath
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter

from vmem.cli.output import say, showing_progress
from vmem.config.layers import load_config
from vmem.engine import Engine
from vmem.errors import InvalidInputError, NotFoundError
from vmem.model.authorship import shell_caller
from vmem.model.file_patterns import with_slashes
from vmem.model.ids import short_id
from vmem.model.memory import Changed, Purged
from vmem.model.revision import Action, counted
from vmem.presentation.documents import action_document, changed_document, to_json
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
        open_engine = partial(Engine.open, overrides=self.override, caller=caller, embedder=embedder)
        with showing_progress() as on_progress, open_engine(on_progress=on_progress) as engine:
            yield engine

    def report(self, document: Any, lines: Iterable[str]) -> None:
        if self.json:
            print(to_json(document))
        else:
            say(*lines)

    def report_action(self, action: Action, outcome: str = "") -> None:
        self.report(action_document(action), [_undoable(outcome or action.summary.capitalize())])

    def report_change(self, changed: Changed, unchanged: str = "") -> None:
        lines = [_undoable(changed.action.summary.capitalize())] if changed.action else []
        if ids := ", ".join(map(short_id, changed.proposed)):
            lines += [f"Only the user can change their own rule, so the change waits in their Inbox: {ids}."]
        document = {**changed_document(changed), "proposed": changed.proposed}
        self.report(document, lines or [unchanged or "Nothing changed: it was that way already."])

    def report_purge(self, purged: Purged, noun: str = "memory") -> None:
        lines = [f"Deleted {p}, which was too damaged to erase the text from." for p in purged.discarded]
        lines += [f"Copies may remain in {place}." for place in purged.out_of_reach]
        self.report(purged, [f"Purged {counted(purged.count, noun)}.", *lines])

    def scope_ids(self, engine: Engine, all_scopes: bool = False) -> tuple[str, ...] | None:
        """Return the scopes to look in, or None for all."""
        return None if all_scopes else engine.scopes.visible(self.scope)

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


COMMON = Common()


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
        path = posixpath.normpath(posixpath.join(here.as_posix(), deep, spelled))
        return f"{path}/" if spelled.endswith("/") else path

    return [resolved(pattern) for pattern in patterns]


def _undoable(outcome: str) -> str:
    return f"{outcome}. `vmem undo` takes it back."
