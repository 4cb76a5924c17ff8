"""Keeps the failures of background work, which nobody was there to see."""

import logging
from contextlib import suppress
from pathlib import Path

import msgspec

from vmem.config.paths import Paths
from vmem.errors import message_parts, stored_message
from vmem.files import write_private
from vmem.model.clock import now
from vmem.model.health import Problem
from vmem.model.ids import digest, short_id
from vmem.text.cleaning import clean
from vmem.text.secrets import redact

log = logging.getLogger(__name__)


class Problems:
    """Failures that nobody was there to see, kept for Health and `doctor`.

    They are files, because the database may be the problem.
    """

    def __init__(self, paths: Paths) -> None:
        self._folder = paths.logs / "problems"

    def report(self, area: str, message: str) -> None:
        safe = redact(clean(message))
        # A secret that was taken out of the text would stay among its values.
        parts = message_parts(area), message_parts(message) if safe == message else None
        problem = Problem(str(area), str(safe), now(), parts)
        log.warning("%s", problem.message)
        with suppress(OSError):  # On a full or read-only disk, the warning above is all that can be done.
            write_private(self._path(area), msgspec.json.encode(problem))

    def clear(self, area: str) -> None:
        with suppress(OSError):
            self._path(area).unlink()

    def get(self, area: str) -> Problem | None:
        return _read(self._path(area))

    def all(self) -> list[Problem]:
        return sorted(filter(None, map(_read, self._folder.glob("*.json"))), key=lambda problem: problem.at)

    def _path(self, area: str) -> Path:
        return self._folder / f"{short_id(digest(area))}.json"


def _read(path: Path) -> Problem | None:
    try:
        stored = msgspec.json.decode(path.read_bytes(), type=Problem)
    except (OSError, msgspec.DecodeError):
        return None
    return Problem(
        stored_message(stored.area, stored.parts[0]),
        stored_message(stored.message, stored.parts[1]),
        stored.at,
    )
