"""Writes and verifies the exports that hold history, JSON and .memdb: revisions, vectors and a manifest."""

import hashlib
import re
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Generic, Literal, TypeVar

import msgspec
import numpy as np
from msgspec.structs import asdict, astuple

from vmem.errors import InvalidInputError
from vmem.files import MEGABYTE, checked_size, failures_named, head, opening, read_text, written_atomically
from vmem.model.bundle import Bundle, Export, PackedVectors
from vmem.model.revision import Revision
from vmem.sync.formats.databases import MAX_DATABASE_BYTES, is_database, opened
from vmem.sync.formats.markdown_text import safe_json

Id = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{32}\Z")]
RecordId = Annotated[str, msgspec.Meta(pattern=r"\A(?:[0-9a-f]{32}|global)\Z")]
Label = Annotated[str, msgspec.Meta(max_length=1000, pattern=r"\A[^\x00]*\Z")]
_Word = Annotated[str, msgspec.Meta(pattern=r"\A[A-Za-z0-9_.:-]{1,100}\Z")]

VERSION = 1

_Stored = TypeVar("_Stored")
_Record = TypeVar("_Record")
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


def _checksum(content: object, tail: bytes = b"") -> str:
    return hashlib.sha256(_canonical(content) + tail).hexdigest()[:32]


def _revision_content(revision: Revision) -> dict[str, Any]:
    clock = str(revision.clock)  # JavaScript and jq would round a number this large.
    content = asdict(revision) | {"clock": clock, "fields": dict(revision.fields)}
    return {name: value for name, value in content.items() if value or name not in ("resolves", "undoes")}


def _revision_from(encoded: object, stated_checksum: object) -> Revision:
    if not isinstance(encoded, str | bytes | msgspec.Raw):
        raise ValueError("it is not JSON text")
    content = msgspec.json.decode(encoded)
    _compare(_checksum(content), stated_checksum)
    read = msgspec.convert(content, _Revision)
    if (clock := int(read.clock)) >= _CLOCK_LIMIT:
        raise ValueError("its clock is out of range")
    if read.id in read.parents:
        raise ValueError("it is its own parent")
    values: dict[str, Any] = {**asdict(read), "clock": clock}
    return Revision(**values)


def _vectors_checksum(vectors: PackedVectors) -> str:
    return _checksum([vectors.record_id, vectors.content_digest, vectors.passages], vectors.data)


def _vectors_from(row: Mapping[str, Any], stated_checksum: object) -> PackedVectors:
    read = msgspec.convert(row, _Vectors, builtin_types=[bytes])
    vectors = PackedVectors(**asdict(read))
    _compare(_vectors_checksum(vectors), stated_checksum)
    if not read.data or len(read.data) % (4 * read.passages):
        raise ValueError("its length does not fit its number of passages")
    if not np.isfinite(np.frombuffer(read.data, "<f4")).all():
        raise ValueError("it holds a number that is not finite")
    return vectors


def _compare(computed: str, stated: object) -> None:
    if computed != stated:
        raise ValueError("it was changed after the export, and fails its checksum")


class _Manifest(msgspec.Struct):
    node: Id
    machine: Label
    exported_at: Annotated[datetime, msgspec.Meta(tz=True)]
    model: Label
    revisions: int
    vectors: int


class _RecordTable(msgspec.Struct, Generic[_Record]):
    """The records of one kind that a file holds."""

    records: list[_Record] = []
    checksums: list[str] = []
    """As stated in the file, those of skipped records included."""
    skipped: list[str] = []


def _read_table(
    noun: str, rows: Iterable[tuple[_Stored, object]], parse: Callable[[_Stored, object], _Record]
) -> _RecordTable[_Record]:
    table: _RecordTable[_Record] = _RecordTable()
    for number, (stored, stated) in enumerate(rows, 1):
        table.checksums.append(stated if isinstance(stated, str) else "")
        try:
            table.records.append(parse(stored, stated))
        except UNREADABLE as error:
            table.skipped.append(f"{noun} {number}: {error}")
    return table


def _manifest_of(bundle: Bundle, revisions: Sequence[str], vectors: Sequence[str] = ()) -> dict[str, Any]:
    """Return the manifest. `revisions` and `vectors` are the checksums of the records written."""
    manifest = {
        "node": bundle.node,
        "machine": bundle.machine,
        "exported_at": bundle.exported_at.astimezone(UTC).isoformat().replace("+00:00", "Z"),
        "model": bundle.model if vectors else "",
        "revisions": len(revisions),
        "vectors": len(vectors),
    }
    return manifest | {"checksum": _checksum([manifest, revisions, vectors])}


def check_version(path: Path, version: object) -> None:
    if type(version) is not int or version < 1:
        raise _damaged(path, "it states no format version")
    if version > VERSION:
        raise InvalidInputError(
            "{path} was written by a newer vmem: its format is version {version}, and this one reads "
            "version {known}. Upgrade vmem.",
            path=path,
            version=version,
            known=VERSION,
        )


def _verified_bundle(
    path: Path,
    encoded: str | msgspec.Raw,
    revisions: _RecordTable[Revision],
    vectors: _RecordTable[PackedVectors],
) -> Bundle:
    try:
        content = msgspec.json.decode(encoded, type=dict[str, Any])
        stated = content.pop("checksum", None)
        computed = _checksum([content, revisions.checksums, vectors.checksums])
        manifest = msgspec.convert(content, _Manifest)
        exported_at = manifest.exported_at.astimezone(UTC)
    except (*UNREADABLE, OverflowError) as error:
        raise _damaged(path, f"its manifest cannot be read ({error})") from None
    for noun, listed, held in (
        ("revisions", manifest.revisions, len(revisions.checksums)),
        ("vectors", manifest.vectors, len(vectors.checksums)),
    ):
        if held != listed:
            raise _damaged(path, f"it holds {held:,} {noun}, and its manifest lists {listed:,}")
    if computed != stated:
        raise _damaged(path, "its checksum does not match")
    if len(revisions.skipped) > len(revisions.records):
        raise _damaged(path, f"most of its revisions cannot be read ({revisions.skipped[0]})")
    return Bundle(
        node=manifest.node,
        machine=manifest.machine,
        exported_at=exported_at,
        revisions=revisions.records,
        model=manifest.model,
        vectors=vectors.records or (),
        skipped=(*revisions.skipped, *vectors.skipped),
    )


def _damaged(path: Path, reason: str) -> InvalidInputError:
    return InvalidInputError(
        "{path} is damaged, or was changed after the export: {reason}. Export it again.",
        path=path,
        reason=reason,
    )


# JSON

MAX_JSON_BYTES = 1024 * MEGABYTE
_FORMAT = "vmem-export"
_SIGNATURE = re.compile(rb'"format"\s*:\s*"vmem-export"')


class _JsonHeader(msgspec.Struct):
    format: Any = None
    version: Any = None


class _JsonEntry(msgspec.Struct):
    checksum: Any = None
    revision: msgspec.Raw = msgspec.Raw(b"null")


class _JsonBody(msgspec.Struct):
    manifest: msgspec.Raw
    revisions: list[_JsonEntry]


class JsonSerializer:
    """An export as JSON text, one revision a line."""

    suffix = ".json"
    carries: Literal["revisions"] = "revisions"

    def write(self, export: Export, path: Path, *, overwrite: bool) -> None:
        checksums: list[str] = []
        with (
            written_atomically(path, MAX_JSON_BYTES, overwrite=overwrite) as draft,
            draft.open("w", encoding="utf-8", newline="\n") as file,
        ):
            file.write(f'{{"format":"{_FORMAT}","version":{VERSION},"revisions":[')
            for content in map(_revision_content, export.bundle.revisions):
                file.write(",\n" if checksums else "\n")
                checksums.append(_checksum(content))
                file.write(safe_json({"checksum": checksums[-1], "revision": content}))
            file.write(f'\n],\n"manifest":{safe_json(_manifest_of(export.bundle, checksums))}}}\n')

    def recognises(self, path: Path) -> bool:
        start = opening(path)
        return start.startswith(b"{") and _SIGNATURE.search(start) is not None

    def read(self, path: Path) -> Bundle:
        body = self._body(path)
        rows = ((entry.revision, entry.checksum) for entry in body.revisions)
        return _verified_bundle(
            path, body.manifest, _read_table("revision", rows, _revision_from), _RecordTable()
        )

    def _body(self, path: Path) -> _JsonBody:
        foreign = InvalidInputError("{path} is not a vmem JSON export.", path=path)
        with failures_named(path, "read"):
            data = read_text(path, MAX_JSON_BYTES).encode()
        try:
            header = msgspec.json.decode(data, type=_JsonHeader)
            if header.format != _FORMAT:
                raise foreign
            check_version(path, header.version)
            return msgspec.json.decode(data, type=_JsonBody)
        except UNREADABLE as error:
            if not self.recognises(path):
                raise foreign from None
            raise _damaged(path, f"it is cut short or malformed ({error})") from None


# .memdb

_APPLICATION_ID = b"vmdb"
_APPLICATION_ID_OFFSET = 68
_VERSION_OFFSET = 60

# The draft is private until it is complete, so it needs no journal.
_SCHEMA = f"""
PRAGMA page_size = 16384;
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA application_id = {int.from_bytes(_APPLICATION_ID)};
PRAGMA user_version = {VERSION};
CREATE TABLE manifest (manifest TEXT);
CREATE TABLE revisions (seq INTEGER PRIMARY KEY, checksum TEXT, revision TEXT);
CREATE TABLE vectors (
    seq INTEGER PRIMARY KEY, checksum TEXT, record_id TEXT, content_digest TEXT, passages INTEGER, data BLOB
);
"""


class MemdbSerializer:
    """An export as a standalone SQLite file, vectors included."""

    suffix = ".memdb"
    carries: Literal["vectors"] = "vectors"

    def write(self, export: Export, path: Path, *, overwrite: bool) -> None:
        try:
            with (
                written_atomically(path, MAX_DATABASE_BYTES, overwrite=overwrite) as draft,
                closing(sqlite3.connect(draft)) as connection,
            ):
                connection.executescript(_SCHEMA)
                _fill(connection, export.bundle)
                connection.commit()
        except sqlite3.Error as error:
            raise InvalidInputError("{path} cannot be written: {reason}.", path=path, reason=error) from None

    def recognises(self, path: Path) -> bool:
        return is_database(path) and head(path, 4, _APPLICATION_ID_OFFSET) == _APPLICATION_ID

    def read(self, path: Path) -> Bundle:
        checked_size(path, MAX_DATABASE_BYTES)
        if not self.recognises(path):
            raise InvalidInputError("{path} is not a vmem .memdb export, or its start is missing.", path=path)
        check_version(path, int.from_bytes(head(path, 4, _VERSION_OFFSET)))
        with opened(path) as database:
            manifests = [row.get("manifest") for row in database.rows("manifest")]
            if len(manifests) != 1 or not isinstance(manifest := manifests[0], str):
                raise _damaged(path, "it has no manifest")
            rows = ((row.get("revision"), row.get("checksum")) for row in database.rows("revisions"))
            revisions = _read_table("revision", rows, _revision_from)
            packed = ((row, row.get("checksum")) for row in database.rows("vectors"))
            vectors = _read_table("vector", packed, _vectors_from)
        return _verified_bundle(path, manifest, revisions, vectors)


def _fill(connection: sqlite3.Connection, bundle: Bundle) -> None:
    revisions, vectors = [], []
    for content in map(_revision_content, bundle.revisions):
        revisions.append(_checksum(content))
        row: tuple[object, ...] = (revisions[-1], msgspec.json.encode(content).decode())
        connection.execute("INSERT INTO revisions VALUES (NULL, ?, ?)", row)
    for packed in bundle.vectors:
        vectors.append(_vectors_checksum(packed))
        row = (vectors[-1], *astuple(packed))
        connection.execute("INSERT INTO vectors VALUES (NULL, ?, ?, ?, ?, ?)", row)
    manifest = _manifest_of(bundle, revisions, vectors)
    connection.execute("INSERT INTO manifest VALUES (?)", (msgspec.json.encode(manifest).decode(),))
