"""What a local model is made from, where it is kept, and whether it is whole and can run."""

import hashlib
import json
import sys
import zlib
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from msgspec import Struct
from platformdirs import user_cache_path

from vmem.errors import ProviderError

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


class SourceFile(Struct, frozen=True):
    name: str
    size: int
    sha256: str

    def is_intact_in(self, folder: Path) -> bool:
        path = folder / self.name
        if not path.is_file() or path.stat().st_size != self.size:
            return False
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256


class Source(Struct, frozen=True):
    repository: str
    revision: str
    tokenizer: SourceFile
    weights: SourceFile
    folder_name: str
    """Its last part changes with the conversion, so that older and newer installs can share a cache."""
    noun: str
    option: str
    """The setting that names a local copy."""

    @property
    def files(self) -> tuple[SourceFile, SourceFile]:
        return self.tokenizer, self.weights

    def check_local_copy(self, folder: Path) -> None:
        """Refuse other weights, whose vectors would be stored under this model's fingerprint."""
        for file in self.files:
            if not file.is_intact_in(folder):
                fault = (
                    "is incomplete or from another model" if (folder / file.name).exists() else "is missing"
                )
                raise ProviderError(
                    "{path} {fault}. Copy it from {repository} (revision {revision}), or unset {option} to "
                    "download the model.",
                    path=folder / file.name,
                    fault=fault,
                    repository=self.repository,
                    revision=self.revision[:7],
                    option=self.option,
                )


_MISSING = (
    "The built-in models need the ctranslate2 package, which is not installed and has no build for some "
    'platforms. Search uses keywords only. Choose another embedder in the config, or "none".'
)
_BROKEN = (
    "A library that the built-in models need could not start ({reason}). "
    "Reinstall vmem with its dependencies, or choose another embedder in the config."
)
_BROKEN_ON_WINDOWS = (
    "A library that the built-in models need could not start ({reason}). "
    "Install the Microsoft Visual C++ Redistributable, then run `vmem maintain`."
)


def check_runtime() -> None:
    """Refuse before a model is downloaded that nothing could run."""
    if "ctranslate2" not in sys.modules and find_spec("ctranslate2") is None:
        raise ProviderError(_MISSING)


def broken_library(reason: str) -> ProviderError:
    lacks_runtime = sys.platform == "win32" and ("dll" in reason.lower() or "WinError 126" in reason)
    return ProviderError(_BROKEN_ON_WINDOWS if lacks_runtime else _BROKEN, reason=reason)
