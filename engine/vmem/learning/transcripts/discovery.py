"""Finds the sessions that the hosts have kept on this machine."""

import logging
import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from vmem.errors import InvalidInputError
from vmem.learning.transcripts import claude_code, opencode
from vmem.learning.transcripts.opencode_store import opened
from vmem.learning.transcripts.records import moment

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class PastSession:
    path: Path
    session_id: str
    host: str
    folder: str | None
    updated_at: datetime


def past_sessions() -> list[PastSession]:
    """Oldest first, each once. A file that cannot be read is logged, and hides no other."""
    found: list[PastSession] = []
    projects = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").expanduser() / "projects"
    for paths, list_sessions in (
        (_opencode_stores(), _in_store),
        (projects.glob("*/*.jsonl"), _in_transcript),
    ):
        for path in filter(Path.is_file, paths):
            try:
                found.extend(list_sessions(path))
            except (InvalidInputError, OSError) as error:
                _log.warning("Past sessions in %s were passed over: %s", path, error)
    newest = {(session.host, session.session_id): session for session in sorted(found, key=_age)}
    return sorted(newest.values(), key=_age)


def opencode_store() -> Path | None:
    """The store that a release of opencode writes to, or else that of another channel."""
    return next(filter(Path.is_file, _opencode_stores()), None)


def _opencode_stores() -> list[Path]:
    # opencode follows the XDG layout on every platform.
    folder = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "opencode"
    if chosen := os.environ.get("OPENCODE_DB"):
        return [folder / chosen]
    return [folder / "opencode.db", *sorted(folder.glob("opencode-*.db"))]


def _in_store(path: Path) -> Iterator[PastSession]:
    with opened(path) as store:
        for session in store.sessions():
            if not session.parent_id:
                updated = moment(session.updated) or _modified(path)
                yield PastSession(path, session.id, opencode.HOST, session.folder, updated)


def _in_transcript(path: Path) -> Iterator[PastSession]:
    with path.open("rb") as file:
        row = claude_code.opening_row(file)
    if row and not row.is_sidechain:
        yield PastSession(path, path.stem, claude_code.HOST, row.cwd, _modified(path))


def _modified(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC)


def _age(session: PastSession) -> tuple[datetime, str]:
    return session.updated_at, session.session_id
