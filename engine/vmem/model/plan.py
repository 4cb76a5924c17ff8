"""What an import would do, and what it did."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Literal, get_args

from msgspec import Struct, field

from vmem.model.bundle import PackedVectors
from vmem.model.conflict import Choice, Conflict
from vmem.model.revision import Action, Revision
from vmem.model.trigger import Triggers

Difference = Literal["conflicting", "purged", "forgotten", "changed", "new"]
DIFFERENCES: tuple[Difference, ...] = get_args(Difference)
Resolution = Choice | Literal["review", "hold"]
"""Besides a choice: let the later edit win and keep the other for review, or leave the record as it is."""


def in_order(counts: Counter[Difference]) -> dict[Difference, int]:
    """Return a count for every kind of difference, the mildest first."""
    return {difference: counts[difference] for difference in reversed(DIFFERENCES)}


class ImportConflict(Struct, frozen=True):
    conflict: Conflict
    """Left is this store's side, and right is the incoming one."""
    incoming_wins: bool


class Item(Triggers, frozen=True):
    id: str
    type: str
    difference: Difference
    scope: str
    text: str
    before: str = ""
    fields: tuple[str, ...] = ()
    """Those that would change."""
    conflicts: tuple[ImportConflict, ...] = ()
    title: str = ""
    source: str = ""
    guard: bool = False


class FollowedCheckout(Struct, frozen=True):
    """A repository, and the scope that holds the notes of its rule files."""

    root: str
    scope_id: str
    cited: bool
    """The notes name their file as their `source`."""


class ImportedFiles(Struct, frozen=True):
    checkout: FollowedCheckout
    names: tuple[str, ...]
    record_ids: tuple[str, ...]


class Incoming(Struct, frozen=True):
    """A file's content as revisions. Reading it has changed nothing."""

    source: str
    sender: str
    """The machine or the tool."""
    revisions: Sequence[Revision]
    skipped: tuple[str, ...] = ()
    model: str = ""
    vectors: Sequence[PackedVectors] = ()
    projects: Mapping[str, str] = field(default_factory=dict)
    """For each project that another tool names, the scope that it would go to. "" is no project."""
    has_history: bool = True
    new_projects: Mapping[str, str | None] = field(default_factory=dict)
    """For each project on this machine that has no scope yet, its folder by scope id. None is this one."""
    files: Sequence[ImportedFiles] = ()
    """The rule files that it holds."""
    warnings: tuple[str, ...] = ()
    is_redacted: bool = False
    """The revisions come from a plan, which has scanned them for secrets already."""
    is_own: bool = False
    """They come from a machine that syncs this whole store, so its unreviewed notes are used here too."""


class Plan(Struct, frozen=True):
    incoming: Incoming
    items: Sequence[Item]
    arriving: Mapping[str, Sequence[Revision]]
    """By record, the revisions that the store lacks. Not all make a difference that is worth listing."""
    absent: int = 0
    """Memories here that the file lacks. They stay."""
    skipped: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def counts(self) -> dict[Difference, int]:
        return in_order(Counter(item.difference for item in self.items))

    def of(self, difference: Difference) -> list[Item]:
        return [item for item in self.items if item.difference == difference]


class Review(Struct, frozen=True):
    """What a person decided about a plan."""

    choices: Mapping[str, Choice] = field(default_factory=dict)
    """By conflict id."""
    texts: Mapping[str, str] = field(default_factory=dict)
    """Merged texts, by conflict id."""
    left_out: frozenset[str] = frozenset()
    as_rules: bool = False
    """The person takes the rule files as their own rules, now and as they change."""


class Imported(Struct, frozen=True):
    action: Action | None
    counts: Mapping[Difference, int]
    to_review: int = 0
    """Conflicts that now wait."""
    held: int = 0
    """Conflicting records that the merger left as they were."""
    out_of_reach: tuple[str, ...] = ()


class Exported(Struct, frozen=True):
    path: str
    memories: int
    revisions: int


class Shared(Struct, frozen=True):
    path: str
    count: int


class Machine(Struct, frozen=True):
    file: str
    name: str = ""
    last_contact: datetime | None = None
    """When it wrote its file."""
    trouble: str = ""


class SyncState(Struct, frozen=True):
    folder: str
    scopes: tuple[str, ...] = ()
    """Names. None at all means every scope."""
    last_sync: datetime | None = None
    machines: tuple[Machine, ...] = ()


class Synced(Struct, frozen=True):
    counts: Mapping[Difference, int]
    held: int
    wrote: bool
    remarks: tuple[str, ...]
