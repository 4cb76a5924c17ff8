"""Gives an importer their own copies of the private records whose ids a teammate holds already."""

import re
from collections.abc import Mapping
from itertools import combinations

from msgspec import json
from msgspec.structs import replace

from vmem.model.ids import digest
from vmem.model.plan import Incoming
from vmem.model.revision import Revision
from vmem.ports.storage import VectorBackend

_ID = re.compile("[0-9a-f]{32}")
_CHANGED_DIGITS = 12


def with_own_copies(backend: VectorBackend, incoming: Incoming) -> Incoming:
    if not (team := backend.team):
        return incoming
    person = team.person
    own = {revision.record_id: _own_id(revision.record_id, person) for revision in incoming.revisions}
    # A copy stays in use after the teammate has undone their import.
    copied = backend.revisions.of_records(own.values())
    taken = team.hidden(own) | {id_ for id_ in own if own[id_] in copied}
    logs: dict[str, list[Revision]] = {id_: [] for id_ in taken}
    for revision in (revision for revision in incoming.revisions if revision.record_id in taken):
        logs[revision.record_id].append(revision)
    ids = {id_: own[id_] for id_ in taken}
    for log in logs.values():
        ids |= {revision.id: _own_id(revision.id, person) for revision in log}
        # The id of an edit conflict derives from those of its two revisions.
        for pair in combinations([r.id for r in log], 2) if any(r.resolves for r in log) else ():
            ids[digest("edit", *sorted(pair))] = digest("edit", *sorted(ids[id_] for id_ in pair))
    return replace(
        incoming,
        revisions=[_renamed(r, ids) if r.record_id in taken else r for r in incoming.revisions],
        vectors=[replace(v, record_id=ids.get(v.record_id, v.record_id)) for v in incoming.vectors],
    )


def _own_id(id_: str, person: str) -> str:
    """Return the same id for a record and for anyone's copy of it, so that copies cannot multiply by sync."""
    rest = id_[_CHANGED_DIGITS:]
    return digest(person, rest)[:_CHANGED_DIGITS] + rest


def _renamed(revision: Revision, ids: Mapping[str, str]) -> Revision:
    fields = _ID.sub(lambda found: ids.get(found[0], found[0]), json.encode(revision.fields).decode())
    return replace(
        revision,
        id=ids[revision.id],
        record_id=ids[revision.record_id],
        parents=tuple(ids.get(id_, id_) for id_ in revision.parents),
        resolves=tuple(ids.get(id_, id_) for id_ in revision.resolves),
        fields=json.decode(fields),
    )
