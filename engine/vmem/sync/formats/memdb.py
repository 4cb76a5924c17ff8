"""An export as a standalone SQLite file, vectors included."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Literal

import msgspec

from vmem.errors import InvalidInputError
from vmem.files import checked_size, head, written_atomically
from vmem.model.bundle import Bundle, Export
from vmem.sync.formats.databases import MAX_DATABASE_BYTES, is_database, opened
from vmem.sync.formats.records import (
    VERSION,
    check_version,
    checksum,
    damaged,
    manifest_of,
    read_table,
    revision_content,
    revision_from,
    vectors_checksum,
    vectors_from,
    verified_bundle,
)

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
                raise damaged(path, "it has no manifest")
            revisions = read_table(
                "revision",
                ((row.get("revision"), row.get("checksum")) for row in database.rows("revisions")),
                revision_from,
            )
            vectors = read_table(
                "vector", ((row, row.get("checksum")) for row in database.rows("vectors")), vectors_from
            )
        return verified_bundle(path, manifest, revisions, vectors)


def _fill(connection: sqlite3.Connection, bundle: Bundle) -> None:
    revisions, vectors = [], []
    for content in map(revision_content, bundle.revisions):
        revisions.append(checksum(content))
        connection.execute(
            "INSERT INTO revisions VALUES (NULL, ?, ?)",
            (revisions[-1], msgspec.json.encode(content).decode()),
        )
    for packed in bundle.vectors:
        vectors.append(vectors_checksum(packed))
        connection.execute(
            "INSERT INTO vectors VALUES (NULL, ?, ?, ?, ?, ?)",
            (vectors[-1], packed.record_id, packed.content_digest, packed.passages, packed.data),
        )
    manifest = manifest_of(bundle, revisions, vectors)
    connection.execute("INSERT INTO manifest VALUES (?)", (msgspec.json.encode(manifest).decode(),))
