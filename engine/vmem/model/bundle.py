"""What travels between stores, and what comes in from elsewhere."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct, field

from vmem.model.memory import Kind, Memory
from vmem.model.revision import Revision
from vmem.model.trigger import Triggers

SHARED_FILE = "VMEM.md"
"""The file at the top of a repository through which a team shares notes."""
ON_REQUEST = "on-request"
"""The tag of a rule that its own tool loads only when asked. It opens no session."""
CLAUDE_MEMORY = "claude_memory"
"""The key in a note's metadata for the folder of Claude Code's own memory that it follows."""


class PackedVectors(Struct, frozen=True):
    record_id: str
    content_digest: str
    """Of the content that they were made from."""
    passages: int
    data: bytes
    """One row a passage, as little-endian float32."""


class Bundle(Struct, frozen=True):
    """Records with their whole history, tombstones and unknown types included."""

    node: str
    machine: str
    """A name for the node that people recognise."""
    exported_at: datetime
    revisions: Sequence[Revision]
    model: str = ""
    """The fingerprint of the vectors."""
    vectors: Sequence[PackedVectors] = ()
    skipped: tuple[str, ...] = ()
    """Each record that could not be read: which, and why."""


class Note(Triggers, frozen=True):
    """One memory as it stands, with no history: from another tool, or from a Markdown file."""

    text: str
    source: str
    """The tool and its row. The same each time that row is read, and free of the note's own words."""
    title: str | None = None
    project: str | None = None
    """As the source names it. None if it names none; `global` for what applies everywhere."""
    created_at: datetime | None = None
    tags: tuple[str, ...] = ()
    kind: Kind | None = None
    topic: str | None = None
    importance: int | None = None
    pinned: bool = False
    expires_at: datetime | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    cues: tuple[str, ...] = ()
    memory_id: str | None = None
    """This and the next two are set by vmem's own Markdown export."""
    version: str | None = None
    scope_id: str | None = None
    guard: bool = False
    file: str = ""
    """The memory's `source`: the file that it came from, relative to the repository."""
    triggers_by: str = ""
    folder: str | None = None
    """The project's folder, if the source tells it."""
    approvals: Mapping[str, str] = field(default_factory=dict)
    """The stored fields by which people approved it. Each holds for the words that they saw."""


class RuleFile(Struct, frozen=True):
    name: str
    """Relative to its repository."""
    notes: Sequence[Note]
    skipped: tuple[str, ...] = ()


class RepositoryRules(Struct, frozen=True):
    """Files of one repository, which their notes follow."""

    root: str
    files: Sequence[RuleFile]
    cited: bool
    """The repository is the notes' own project, so they name their file as their `source`."""
    complete: bool = False
    """These are all that it has."""
    project: str | None = None


class Notes(Struct, frozen=True):
    tool: str
    notes: Sequence[Note]
    skipped: tuple[str, ...] = ()
    rules: Sequence[RepositoryRules] = ()


class Export(Struct, frozen=True):
    """What a serializer is given: history for the formats that keep it, and live memories for the rest."""

    bundle: Bundle
    memories: Sequence[Memory]
