"""Where vmem keeps its files, how it finds programs, and how it knows that it runs inside its own call."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct


class Paths(Struct, frozen=True):
    config: Path
    data: Path
    logs: Path

    @classmethod
    def locate(cls, home: str | Path | None = None) -> "Paths":
        """Return the platform's usual folders, or one folder for all: `home`, else VMEM_HOME."""
        if home := home or os.environ.get("VMEM_HOME"):
            folder = Path(home).expanduser().absolute()
            return cls(folder, folder, folder / "logs")
        import platformdirs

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


def find_program(name: str, folders: Iterable[str] | None = None) -> str | None:
    """Return a program's full path. A bare name is looked up in `folders`, or else on PATH.

    Unlike `shutil.which`, it never looks in the current folder, which may be a stranger's repository.
    """
    name = os.path.expanduser(name)  # noqa: PTH111 - Path.expanduser raises for an unknown user
    if Path(name).name != name:
        paths = [Path(name).absolute()]
    else:
        paths = [Path(folder, name) for folder in (os.get_exec_path() if folders is None else folders)]
    endings = [""]
    if sys.platform == "win32":
        endings = os.environ.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").lower().split(";")
        endings = [""] if name.lower().endswith(tuple(filter(None, endings))) else endings
    programs = (f"{path}{ending}" for path in paths if path.is_absolute() for ending in endings)
    return next((path for path in programs if os.access(path, os.X_OK) and Path(path).is_file()), None)


INSIDE_SUMMARIZER = "VMEM_INSIDE_SUMMARIZER"
"""The environment variable that is `1` in the chat command and in whatever it starts."""
