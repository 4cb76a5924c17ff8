"""An export as JSON text, one revision a line."""

import re
from pathlib import Path
from typing import Any, Literal

import msgspec

from vmem.errors import InvalidInputError
from vmem.files import MEGABYTE, failures_named, opening, read_text, written_atomically
from vmem.model.bundle import Bundle, Export
from vmem.sync.formats.markdown_text import safe_json
from vmem.sync.formats.records import (
    UNREADABLE,
    VERSION,
    RecordTable,
    check_version,
    checksum,
    damaged,
    manifest_of,
    read_table,
    revision_content,
    revision_from,
    verified_bundle,
)

MAX_JSON_BYTES = 1024 * MEGABYTE
_FORMAT = "vmem-export"
_SIGNATURE = re.compile(rb'"format"\s*:\s*"vmem-export"')


class _Header(msgspec.Struct):
    format: Any = None
    version: Any = None


class _Entry(msgspec.Struct):
    checksum: Any = None
    revision: msgspec.Raw = msgspec.Raw(b"null")


class _Body(msgspec.Struct):
    manifest: msgspec.Raw
    revisions: list[_Entry]


class JsonSerializer:
    suffix = ".json"
    carries: Literal["revisions"] = "revisions"

    def write(self, export: Export, path: Path, *, overwrite: bool) -> None:
        checksums: list[str] = []
        with (
            written_atomically(path, MAX_JSON_BYTES, overwrite=overwrite) as draft,
            draft.open("w", encoding="utf-8", newline="\n") as file,
        ):
            file.write(f'{{"format":"{_FORMAT}","version":{VERSION},"revisions":[')
            for content in map(revision_content, export.bundle.revisions):
                file.write(",\n" if checksums else "\n")
                checksums.append(checksum(content))
                file.write(safe_json({"checksum": checksums[-1], "revision": content}))
            file.write(f'\n],\n"manifest":{safe_json(manifest_of(export.bundle, checksums))}}}\n')

    def recognises(self, path: Path) -> bool:
        start = opening(path)
        return start.startswith(b"{") and _SIGNATURE.search(start) is not None

    def read(self, path: Path) -> Bundle:
        body = self._body(path)
        rows = ((entry.revision, entry.checksum) for entry in body.revisions)
        return verified_bundle(
            path, body.manifest, read_table("revision", rows, revision_from), RecordTable()
        )

    def _body(self, path: Path) -> _Body:
        foreign = InvalidInputError("{path} is not a vmem JSON export.", path=path)
        with failures_named(path, "read"):
            data = read_text(path, MAX_JSON_BYTES).encode()
        try:
            header = msgspec.json.decode(data, type=_Header)
            if header.format != _FORMAT:
                raise foreign
            check_version(path, header.version)
            return msgspec.json.decode(data, type=_Body)
        except UNREADABLE as error:
            if not self.recognises(path):
                raise foreign from None
            raise damaged(path, f"it is cut short or malformed ({error})") from None
