"""A record's past: each state that it had, and what others may see of them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from vmem.model.revision import Record, Revision, fold, steps
from vmem.model.scope import GLOBAL

_WORDS = ("title", "text")


def states(record: Record) -> Iterator[Record]:
    """Yield a record as it stood after each revision.

    To keep this linear, each has only its first and last revisions, and those that wrote its words.
    """
    fields: dict[str, Any] = {}
    writers: dict[tuple[str, str], Revision] = {}
    for revision, change in zip(record.revisions, steps(record.revisions), strict=True):
        fields = {**fields, **change}
        for name in _WORDS:
            if (words := revision.fields.get(name)) and not (revision.undoes and (name, words) in writers):
                writers[name, words] = revision
        authors = (writers[name, fields[name]] for name in _WORDS if fields.get(name))
        yield Record(
            record.id, record.type, fields, (revision.id,), (record.revisions[0], *authors, revision)
        )


def as_shared(log: Sequence[Revision], is_shared: Callable[[str], bool]) -> list[Revision]:
    """Return a record's revisions without the values that it had only while outside the shared scopes.

    They fold to the same state. What follows a last move out of those scopes is left as it is.
    """
    if len(log) == 1 or not (record := fold(log)) or record.purged:
        return list(log)
    public: dict[str, Revision] = {}
    private: list[Revision] = []
    shown: set[str] = set()
    scope = GLOBAL
    for revision in record.revisions:
        scope = revision.fields.get("scope", scope) or GLOBAL
        private.append(revision)
        if is_shared(scope):
            if len(private) > 1:
                public |= {each.id: each for each in _last_values(private, shown)}
            shown.update(name for each in private for name in public.get(each.id, each).fields)
            private = []
    return [public.get(revision.id, revision) for revision in log]


def _last_values(revisions: Sequence[Revision], shown: set[str]) -> list[Revision]:
    """Return these revisions with each field in its last setter alone."""
    last = {name: revision for revision in revisions for name in revision.fields}
    return [
        replace(
            revision,
            # The name of a field can tell, too: `tag:layoffs` set to false.
            fields={
                name: value
                for name, value in revision.fields.items()
                if last[name] is revision and (value or name in shown)
            },
        )
        for revision in revisions
    ]
