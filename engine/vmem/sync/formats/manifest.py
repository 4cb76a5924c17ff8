"""The manifest, which vouches for the list of records, and the rules for what refuses a whole file."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar

import msgspec

from vmem.errors import InvalidInputError
from vmem.model.bundle import Bundle, PackedVectors
from vmem.model.revision import Revision
from vmem.sync.formats.records import UNREADABLE, Id, Label, checksum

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
class Table(Generic[_Record]):
    """The records of one kind that a file holds."""

    records: list[_Record] = field(default_factory=list)
    checksums: list[str] = field(default_factory=list)
    """As stated in the file, those of skipped records included."""
    skipped: list[str] = field(default_factory=list)


def read_table(
    noun: str, rows: Iterable[tuple[_Stored, object]], parse: Callable[[_Stored, object], _Record]
) -> Table[_Record]:
    table: Table[_Record] = Table()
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
    path: Path, encoded: str | msgspec.Raw, revisions: Table[Revision], vectors: Table[PackedVectors]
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
