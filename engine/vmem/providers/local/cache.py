"""Where the converted model is kept, and whether it is whole."""

import json
import zlib
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

HEAD = "head.safetensors"
"""A classifier's last layers, which CTranslate2 has no place for."""
_MANIFEST = "manifest.json"


def model_folder(name: str) -> Path:
    return user_cache_path("vmem") / "models" / name


def write_manifest(folder: Path) -> None:
    files = {path.name: [path.stat().st_size, _checksum(path)] for path in sorted(folder.iterdir())}
    (folder / _MANIFEST).write_text(json.dumps(files), encoding="utf-8")


def mark_damaged(folder: Path) -> None:
    """Make `is_complete` false, so that whoever looks next installs the model again."""
    with suppress(OSError):
        (folder / _MANIFEST).unlink()


def is_complete(folder: Path) -> bool:
    """Check whether every file is there at its full size. Reads only the manifest."""
    return _matches_manifest(folder, read_contents=False)


def is_intact(folder: Path) -> bool:
    """Check whether every byte is as written. Damaged weights can crash or give wrong vectors."""
    return _matches_manifest(folder, read_contents=True)


def _matches_manifest(folder: Path, *, read_contents: bool) -> bool:
    try:
        files = json.loads((folder / _MANIFEST).read_bytes())
        return bool(files) and all(
            (folder / name).stat().st_size == size
            and (not read_contents or _checksum(folder / name) == checksum)
            for name, (size, checksum) in files.items()
        )
    except (OSError, ValueError, TypeError, AttributeError):
        return False


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 18):
            checksum = zlib.crc32(block, checksum)
    return checksum
