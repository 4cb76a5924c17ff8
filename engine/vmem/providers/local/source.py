"""The published files that a model is made from."""

import hashlib
from pathlib import Path

from msgspec import Struct

from vmem.errors import ProviderError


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
