"""Encodes and verifies what .memdb and JSON exports hold: revisions, vectors and their manifest."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar

import msgspec
import numpy as np

from vmem.errors import InvalidInputError
from vmem.model.bundle import Bundle, PackedVectors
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


VERSION = 1

_Stored = TypeVar("_Stored")
_Record = TypeVar("_Record")


class _Manifest(msgspec.Struct):
    node: Id
    machine: Label
    exported_at: Annotated[datetime, msgspec.Meta(tz=True)]
    model: Label
    revisions: int
    vectors: int


@dataclass(slots=True)
class RecordTable(Generic[_Record]):
    """The records of one kind that a file holds."""

    records: list[_Record] = field(default_factory=list)
    checksums: list[str] = field(default_factory=list)
    """As stated in the file, those of skipped records included."""
    skipped: list[str] = field(default_factory=list)


def read_table(
    noun: str, rows: Iterable[tuple[_Stored, object]], parse: Callable[[_Stored, object], _Record]
) -> RecordTable[_Record]:
    table: RecordTable[_Record] = RecordTable()
    for number, (stored, stated) in enumerate(rows, 1):
        table.checksums.append(stated if isinstance(stated, str) else "")
        try:
            table.records.append(parse(stored, stated))
        except UNREADABLE as error:
            table.skipped.append(f"{noun} {number}: {error}")
    return table


def manifest_of(bundle: Bundle, revisions: Sequence[str], vectors: Sequence[str] = ()) -> dict[str, Any]:
    """Return the manifest. `revisions` and `vectors` are the checksums of the records written."""
    manifest = {
        "node": bundle.node,
        "machine": bundle.machine,
        "exported_at": bundle.exported_at.astimezone(UTC).isoformat().replace("+00:00", "Z"),
        "model": bundle.model if vectors else "",
        "revisions": len(revisions),
        "vectors": len(vectors),
    }
    return manifest | {"checksum": _file_checksum(manifest, revisions, vectors)}


def check_version(path: Path, version: object) -> None:
    if type(version) is not int or version < 1:
        raise damaged(path, "it states no format version")
    if version > VERSION:
        raise InvalidInputError(
            "{path} was written by a newer vmem: its format is version {version}, and this one reads "
            "version {known}. Upgrade vmem.",
            path=path,
            version=version,
            known=VERSION,
        )


def verified_bundle(
    path: Path,
    encoded: str | msgspec.Raw,
    revisions: RecordTable[Revision],
    vectors: RecordTable[PackedVectors],
) -> Bundle:
    try:
        content = msgspec.json.decode(encoded, type=dict[str, Any])
        stated = content.pop("checksum", None)
        computed = _file_checksum(content, revisions.checksums, vectors.checksums)
        manifest = msgspec.convert(content, _Manifest)
        exported_at = manifest.exported_at.astimezone(UTC)
    except (*UNREADABLE, OverflowError) as error:
        raise damaged(path, f"its manifest cannot be read ({error})") from None
    for noun, listed, held in (
        ("revisions", manifest.revisions, len(revisions.checksums)),
        ("vectors", manifest.vectors, len(vectors.checksums)),
    ):
        if held != listed:
            raise damaged(path, f"it holds {held:,} {noun}, and its manifest lists {listed:,}")
    if computed != stated:
        raise damaged(path, "its checksum does not match")
    if len(revisions.skipped) > len(revisions.records):
        raise damaged(path, f"most of its revisions cannot be read ({revisions.skipped[0]})")
    return Bundle(
        node=manifest.node,
        machine=manifest.machine,
        exported_at=exported_at,
        revisions=revisions.records,
        model=manifest.model,
        vectors=vectors.records or (),
        skipped=(*revisions.skipped, *vectors.skipped),
    )


def damaged(path: Path, reason: str) -> InvalidInputError:
    return InvalidInputError(
        "{path} is damaged, or was changed after the export: {reason}. Export it again.",
        path=path,
        reason=reason,
    )


def _file_checksum(manifest: Mapping[str, Any], revisions: Sequence[str], vectors: Sequence[str]) -> str:
    return checksum([manifest, revisions, vectors])
