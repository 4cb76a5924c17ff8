"""Finds the sessions that the hosts have kept on this machine."""

import logging
import os
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from msgspec import Struct

from vmem.errors import InvalidInputError
from vmem.learning.transcripts import opencode
from vmem.learning.transcripts.formats import FORMATS
from vmem.learning.transcripts.lines import recognise
from vmem.learning.transcripts.opencode_store import opened
from vmem.learning.transcripts.records import moment

_log = logging.getLogger(__name__)


class PastSession(Struct, frozen=True):
    path: Path
    session_id: str
    host: str
    folder: str | None
    updated_at: datetime


def past_sessions() -> list[PastSession]:
    """Return each once, oldest first. A file that cannot be read is logged, and hides no other."""
    found = [session for path in _opencode_stores() for session in _listed(path, _in_store)]
    found += [
        session for kind in FORMATS for path in kind.paths() for session in _listed(path, _in_transcript)
    ]
    newest = {(session.host, session.session_id): session for session in sorted(found, key=_age)}
    return sorted(newest.values(), key=_age)


def opencode_store(session_id: str | None = None) -> Path | None:
    """Return the store that last wrote this session, or else the first. Each channel of opencode has one."""
    stores = list(filter(Path.is_file, _opencode_stores()))
    if session_id and len(stores) > 1:
        holders = [s for path in stores for s in _listed(path, partial(_in_store, session_id=session_id))]
        stores = [holder.path for holder in sorted(holders, key=_age, reverse=True)] or stores
    return stores[0] if stores else None


def _listed(path: Path, list_sessions: Callable[[Path], Iterator[PastSession]]) -> list[PastSession]:
    try:
        return list(list_sessions(path)) if path.is_file() else []
    except (InvalidInputError, OSError) as error:
        _log.warning("Past sessions in %s were passed over: %s", path, error)
        return []


def _opencode_stores() -> list[Path]:
    # opencode follows the XDG layout on every platform.
    folder = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "opencode"
    if chosen := os.environ.get("OPENCODE_DB"):
        return [folder / chosen]
    return [folder / "opencode.db", *sorted(folder.glob("opencode-*.db"))]


def _in_store(path: Path, session_id: str | None = None) -> Iterator[PastSession]:
    with opened(path) as store:
        for session in store.sessions(session_id):
            if not session.parent_id:
                updated = moment(session.updated) or _modified(path)
                yield PastSession(path, session.id, opencode.HOST, session.folder, updated)


def _in_transcript(path: Path) -> Iterator[PastSession]:
    with path.open("rb") as file:
        found = recognise(file)
    if found and not found[1].is_child:
        kind, opening = found
        yield PastSession(path, opening.session_id or path.stem, kind.HOST, opening.folder, _modified(path))


def _modified(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC)


def _age(session: PastSession) -> tuple[datetime, str]:
    return session.updated_at, session.session_id
