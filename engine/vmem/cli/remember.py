"""The command that saves a memory."""

import re
from typing import Annotated

from cyclopts import Parameter

from vmem.cli.options import COMMON, Common, Text, cited, read_pairs, read_text
from vmem.cli.review import conflict_lines
from vmem.model.clock import parse_duration
from vmem.model.memory import Kind
from vmem.presentation.documents import saved_document
from vmem.presentation.words import saved_sentence


def _not_a_mistyped_option(_type: type, text: str) -> None:
    if re.fullmatch(r"--?[a-z][a-z-]*(=\S*)?", text):
        raise ValueError("That looks like an option, and there is none by that name.")


def remember(
    text: Annotated[Text, Parameter(validator=_not_a_mistyped_option)],
    /,
    *,
    title: str | None = None,
    kind: Kind | None = None,
    topic: str | None = None,
    tag: tuple[str, ...] = (),
    meta: tuple[str, ...] = (),
    importance: int | None = None,
    pin: bool = False,
    ttl: str | None = None,
    files: Annotated[tuple[str, ...], Parameter(name="--file")] = (),
    command: tuple[str, ...] = (),
    error: tuple[str, ...] = (),
    guard: bool = False,
    source: str | None = None,
    cue: tuple[str, ...] = (),
    common: Common = COMMON,
) -> None:
    """Save a memory.

    Example: `vmem remember "Money is stored in integer cents" --topic billing --kind decision`

    Args:
        text: What to remember, or - to read it from standard input.
        title: A heading for a long memory.
        kind: The default is fact. A preference with no trigger is sent at the start of every session.
        topic: A path such as billing/refunds.
        tag: Repeat it for several.
        meta: KEY=VALUE. Repeat it for several.
        importance: From 1 to 5. It breaks ties; the default is 3.
        pin: Give it to the agent once in every session.
        ttl: Let it expire after this long, such as 12h or 30d.
        files: A file or glob that it is about. It arrives when an agent reads or edits one.
        command: The first words of a command, such as "git push". It arrives when an agent runs that.
        error: A literal piece of error output. It arrives when a command fails with that.
        guard: Refuse its commands once a session, with the note as the reason.
        source: The file that it came from.
        cue: A phrase that says when it applies, such as "adding an endpoint". Repeat it for several.
    """
    with common.engine() as engine:
        saved = engine.remember(
            read_text(text),
            common.scope,
            title=title,
            kind=kind,
            topic=topic,
            tags=tag,
            metadata=read_pairs(meta),
            importance=importance,
            pinned=pin,
            ttl=None if ttl is None else parse_duration(ttl),
            files=cited(engine, files),
            commands=command,
            errors=error,
            guard=guard,
            source=source and cited(engine, [source])[0],
            cues=cue,
        )
        conflicts = [engine.conflicts.get(conflict_id) for conflict_id in saved.conflicts]
    memory = saved.memory
    lines = [saved_sentence(saved)]
    if saved.redacted:
        lines.append(f"A secret or private part was left out. See it with `vmem show {memory.short_id}`.")
    lines += [line for conflict in conflicts for line in conflict_lines(conflict)]
    if conflicts:
        resolve = f"`vmem conflicts resolve {' '.join(each.short_id for each in conflicts)} --keep left`"
        lines.append(f"Both stay until you decide, in vmem-tui or with {resolve} (or right, or both).")
    common.report(saved_document(saved), lines)
