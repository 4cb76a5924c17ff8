"""When each host's hooks last fired, kept as the times of empty files."""

import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from vmem.config.paths import Paths
from vmem.files import make_private_folder

_PRECISION_SECONDS = 60


def record(host: str, event: str) -> None:
    path = _folder(host) / event
    with suppress(OSError):
        if not path.exists() or time.time() - path.stat().st_mtime > _PRECISION_SECONDS:
            make_private_folder(path.parent)
            path.touch()


def last_fired(host: str) -> dict[str, datetime]:
    with suppress(OSError):
        return {
            path.name: datetime.fromtimestamp(path.stat().st_mtime, UTC) for path in _folder(host).iterdir()
        }
    return {}


def forget(host: str) -> None:
    import shutil  # Every hook imports this module.

    shutil.rmtree(_folder(host), ignore_errors=True)


def _folder(host: str) -> Path:
    return Paths.locate().logs / "hooks" / host
