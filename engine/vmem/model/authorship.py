"""Says who stands behind a memory's words, which decides whether an agent is given them as a rule."""

import os
from datetime import datetime

from vmem.model.ids import digest
from vmem.model.revision import SOURCE, Actor, Caller, Record, Revision, members

_APPROVED = "approved:"
_AGENT_MARKERS = (
    "AGENT",
    "CLAUDECODE",
    "CODEX_SANDBOX",
    "CODEX_THREAD_ID",
    "COPILOT_AGENT_SESSION_ID",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "OPENCODE",
    "PI_CODING_AGENT",
    "QWEN_CODE",
)
_SESSION_VARIABLES = (
    "CLAUDE_CODE_SESSION_ID",
    "CODEX_THREAD_ID",
    "COPILOT_AGENT_SESSION_ID",
    "QWEN_CODE_SESSION_ID",
)


def shell_actor() -> Actor:
    """Return `agent` if the environment marks this as an agent's shell, and otherwise `person`."""
    marked = (os.environ.get(name, "") not in ("", "0", "false") for name in _AGENT_MARKERS)
    return "agent" if any(marked) else "person"


def shell_caller(origin: str = "python") -> Caller:
    """Return whoever runs this process: the person, or an agent in its session."""
    session = next(filter(None, map(os.environ.get, _SESSION_VARIABLES)), None)
    return Caller(shell_actor(), origin, session)


def approval_fields(author: str, title: str, text: str) -> dict[str, str]:
    """Return the stored field by which a person adopts these exact words as their own."""
    return {_APPROVED + author: digest(title, text)}


def authorship(record: Record) -> tuple[str, tuple[str, ...]]:
    """Return the actor who last wrote the words, and the people who wrote or approved them as they stand."""
    fields = record.fields
    writers = [_setter(record, name) for name in ("title", "text") if fields.get(name)]
    people = {revision.author if _typed_by_person(revision) else None for revision in writers}
    authors = {author for author in people if author and len(people) == 1}
    for name in fields:
        if name.startswith(_APPROVED) and fields[name] == digest(fields.get("title") or "", fields["text"]):
            authors.add(name.removeprefix(_APPROVED))
    actor = next((revision.actor for revision in writers if revision.actor != "person"), "person")
    return actor, tuple(sorted(authors))


def reworded_at(record: Record) -> datetime | None:
    """Return when the text was last changed, or None if it is still the first one."""
    setter = _setter(record, "text") if record.fields.get("text") else None
    return setter.at if setter and setter.parents else None


def _setter(record: Record, name: str) -> Revision:
    # An undo puts back someone's earlier words, so it does not make them the undoer's.
    setters = [revision for revision in record.revisions if revision.fields.get(name) == record.fields[name]]
    return next((revision for revision in reversed(setters) if not revision.undoes), setters[-1])


def is_imported(revision: Revision) -> bool:
    return any(not key.startswith("session:") for key in members(revision.fields, SOURCE))


def _typed_by_person(revision: Revision) -> bool:
    return revision.actor == "person" and not is_imported(revision)
