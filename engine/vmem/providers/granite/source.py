"""The published files that the model is made from."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from vmem.errors import ProviderError

REPOSITORY = "ibm-granite/granite-embedding-107m-multilingual"
REVISION = "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"
DIMENSIONS = 384
MAX_TOKENS = 512


@dataclass(frozen=True, slots=True)
class SourceFile:
    name: str
    size: int
    sha256: str

    def is_intact_in(self, folder: Path) -> bool:
        path = folder / self.name
        if not path.is_file() or path.stat().st_size != self.size:
            return False
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256


TOKENIZER = SourceFile(
    "sentencepiece.bpe.model", 5_069_051, "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865"
)
WEIGHTS = SourceFile(
    "model.safetensors", 214_000_232, "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283"
)
FILES = (TOKENIZER, WEIGHTS)


def check_local_copy(folder: Path) -> None:
    """Refuse other weights, whose vectors would be stored under this model's fingerprint."""
    for file in FILES:
        if not file.is_intact_in(folder):
            fault = "is incomplete or from another model" if (folder / file.name).exists() else "is missing"
            raise ProviderError(
                f"{folder / file.name} {fault}. Copy it from {REPOSITORY} (revision {REVISION[:7]}), "
                "or unset embedder.options.folder to download the model."
            )
