import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs


@dataclass(frozen=True, slots=True)
class Paths:
    config: Path
    data: Path
    logs: Path

    @classmethod
    def locate(cls, home: str | Path | None = None) -> "Paths":
        """The platform's usual folders, or one folder for all: `home`, else VMEM_HOME."""
        if home := home or os.environ.get("VMEM_HOME"):
            folder = Path(home).expanduser().absolute()
            return cls(folder, folder, folder / "logs")
        folders = platformdirs.PlatformDirs("vmem", appauthor=False)
        return cls(folders.user_config_path, folders.user_data_path, folders.user_log_path)

    @property
    def config_file(self) -> Path:
        return self.config / "config.jsonc"

    @property
    def themes(self) -> Path:
        return self.config / "themes"

    @property
    def log_file(self) -> Path:
        return self.logs / "vmem.log"


def make_private_folder(folder: Path) -> None:
    """Like mkdir -p, but each folder that it makes is the owner's alone."""
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def open_private(path: str | Path, flags: int) -> int:
    """An `opener` for files that are the owner's alone."""
    return os.open(path, flags, 0o600)


def write_private(path: Path, data: bytes, *, durable: bool = False) -> None:
    """Replace a small file in one step, so that no reader sees half of it."""
    make_private_folder(path.parent)
    partial = path.with_name(f"{os.urandom(8).hex()}.partial")
    try:
        with open(partial, "wb", opener=open_private) as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
