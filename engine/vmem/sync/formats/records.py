"""Revisions and vectors as files hold them, each with a checksum of its own."""

import hashlib
from collections.abc import Mapping
from typing import Annotated, Any

import msgspec
import numpy as np

from vmem.model.bundle import PackedVectors
from vmem.model.revision import Revision

Id = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{32}\Z")]
RecordId = Annotated[str, msgspec.Meta(pattern=r"\A(?:[0-9a-f]{32}|global)\Z")]
Label = Annotated[str, msgspec.Meta(max_length=1000, pattern=r"\A[^\x00]*\Z")]
_Word = Annotated[str, msgspec.Meta(pattern=r"\A[A-Za-z0-9_.:-]{1,100}\Z")]

_CLOCK_LIMIT = 2**63
_canonical = msgspec.json.Encoder(order="sorted").encode

UNREADABLE = (ValueError, msgspec.MsgspecError, RecursionError)
"""What decoding or checking one record can raise."""


class _Revision(msgspec.Struct):
    id: Id
    record_id: RecordId
    record_type: _Word
    parents: tuple[Id, ...]
    clock: Annotated[str, msgspec.Meta(pattern=r"\A[0-9]{1,19}\Z")]
    node: Id
    author: Label
    actor: _Word
    action: Id
    fields: dict[str, Any]
    resolves: tuple[Id, ...] = ()
    undoes: Id | None = None


class _Vectors(msgspec.Struct):
    record_id: RecordId
    content_digest: Id
    passages: Annotated[int, msgspec.Meta(ge=1)]
    data: bytes


def checksum(content: object, tail: bytes = b"") -> str:
    return hashlib.sha256(_canonical(content) + tail).hexdigest()[:32]


def revision_content(revision: Revision) -> dict[str, Any]:
    content = {
        "id": revision.id,
        "record_id": revision.record_id,
        "record_type": revision.record_type,
        "parents": revision.parents,
        "clock": str(revision.clock),  # JavaScript and jq would round a number this large.
        "node": revision.node,
        "author": revision.author,
        "actor": revision.actor,
        "action": revision.action,
        "fields": dict(revision.fields),
    }
    if revision.resolves:
        content["resolves"] = revision.resolves
    if revision.undoes is not None:
        content["undoes"] = revision.undoes
    return content


def revision_from(encoded: object, stated_checksum: object) -> Revision:
    if not isinstance(encoded, str | bytes | msgspec.Raw):
        raise ValueError("it is not JSON text")
    content = msgspec.json.decode(encoded)
    _compare(checksum(content), stated_checksum)
    read = msgspec.convert(content, _Revision)
    if (clock := int(read.clock)) >= _CLOCK_LIMIT:
        raise ValueError("its clock is out of range")
    if read.id in read.parents:
        raise ValueError("it is its own parent")
    values = msgspec.structs.asdict(read)
    values["clock"] = clock
    return Revision(**values)


def vectors_checksum(vectors: PackedVectors) -> str:
    return checksum([vectors.record_id, vectors.content_digest, vectors.passages], vectors.data)


def vectors_from(row: Mapping[str, Any], stated_checksum: object) -> PackedVectors:
    read = msgspec.convert(row, _Vectors, builtin_types=[bytes])
    vectors = PackedVectors(read.record_id, read.content_digest, read.passages, read.data)
    _compare(vectors_checksum(vectors), stated_checksum)
    if not read.data or len(read.data) % (4 * read.passages):
        raise ValueError("its length does not fit its number of passages")
    if not np.isfinite(np.frombuffer(read.data, "<f4")).all():
        raise ValueError("it holds a number that is not finite")
    return vectors


def _compare(computed: str, stated: object) -> None:
    if computed != stated:
        raise ValueError("it was changed after the export, and fails its checksum")
