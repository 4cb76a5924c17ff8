"""Finds the sessions that the hosts have kept on this machine, and reads a file of them, whoever wrote it."""

import json
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from io import BytesIO
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import BinaryIO, NamedTuple

from msgspec import Struct

from vmem.errors import InvalidInputError, Message, NotFoundError
from vmem.learning.transcripts.collector import TranscriptBuilder
from vmem.learning.transcripts.rows import MalformedError, lines_from_end, parse
from vmem.model.transcript import Transcript
from vmem.ports.hosts import Host, Opening, Row, all_hosts
from vmem.text.cleaning import decode

MAX_FILE_BYTES = 512 * 2**20
"""For a transcript or an export. A store is read a session at a time, and has no limit."""
Enough = Callable[[Transcript], bool]
"""Says whether the end of a session reaches back as far as is needed."""

_SQLITE_HEADER = b"SQLite format 3\0"
_ZSTANDARD_HEADER = b"\x28\xb5\x2f\xfd"
_FORMATS = Message("an agent's transcript, or an opencode store or export")
_OPENING_LINES = 100
_USUAL_OPENING_BYTES = 2**16
_FIRST_WINDOW = 32

_log = logging.getLogger(__name__)


class NoMessagesError(InvalidInputError):
    """The file is sound, as when a host opened a session in which nothing was said."""


class PastSession(Struct, frozen=True):
    path: Path
    session_id: str
    host: str
    folder: str | None
    updated_at: datetime


class _Recognised(NamedTuple):
    file: BinaryIO
    """The transcript as lines of JSON."""
    host: Host
    opening: Opening


def past_sessions(project: Path | None = None) -> list[PastSession]:
    """Return each once, oldest first. A file that cannot be read is logged, and hides no other.

    They are every project's, but a host can be set to keep one project's sessions in its folder.
    """
    found: list[PastSession] = []
    for host in all_hosts():
        failures = []
        for path in filter(Path.is_file, dict.fromkeys(host.transcripts(project or Path.cwd()))):
            try:
                found += _sessions_in(path, host)
            except InvalidInputError as error:
                failures.append(error)
        if failures:
            _log.warning("Files of %s passed over: %d. %s", host.title, len(failures), failures[0])
    newest = {(session.host, session.session_id): session for session in sorted(found, key=_age)}
    return sorted(newest.values(), key=_age)


def session_store(session_id: str | None = None) -> Path | None:
    """Return the database that last wrote this session, or else the first. A host may have several."""
    hosts = [host for host in all_hosts() if host.keeps_database]
    stores = {path: host for host in hosts for path in host.transcripts(Path()) if path.is_file()}
    holders: list[PastSession] = []
    for path, host in stores.items() if session_id and len(stores) > 1 else ():
        with suppress(InvalidInputError):
            holders += _sessions_in(path, host, session_id)
    return max(holders, key=_age).path if holders else next(iter(stores), None)


def read_transcripts(
    path: Path, session_id: str | None = None, enough: Enough | None = None
) -> list[Transcript]:
    """Return the sessions in the file, or only the one named. Child and side sessions give nothing.

    With `enough`, a session may be only its end.
    """
    with _opened(path) as file:
        if file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER:
            return _read_store(path, session_id, enough)
        if (found := _recognise(path, file)).opening.is_child:
            return []
        opening = found.opening._replace(session_id=found.opening.session_id or path.stem)
        transcript = _read_end(found.host, opening, partial(_read_lines, found), enough)
    # Claude Code names the file after the session.
    if session_id not in (None, transcript.session_id, path.stem):
        raise _absent(path, session_id)
    return [transcript]


def _sessions_in(path: Path, host: Host, session_id: str | None = None) -> list[PastSession]:
    with _opened(path) as file:
        modified = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        if host.keeps_database:
            openings = host.stored_sessions(path, session_id)
        else:
            _, host, opening = _recognise(path, file)
            openings = [opening]
    return [
        PastSession(path, each.session_id or path.stem, host.name, each.folder, each.updated_at or modified)
        for each in openings
        if not each.is_child
    ]


def _read_store(path: Path, session_id: str | None, enough: Enough | None) -> list[Transcript]:
    hosts = [host for host in all_hosts() if host.keeps_database]
    host = next((host for host in hosts if path in host.transcripts(Path())), hosts[0])
    if not (sessions := host.stored_sessions(path, session_id)) and session_id is not None:
        raise _absent(path, session_id)
    return [
        _read_end(host, session, partial(host.read_stored, path, session.session_id), enough)
        for session in sessions
        if not session.is_child
    ]


def _read_end(
    host: Host,
    opening: Opening,
    read_last: Callable[[int | None, TranscriptBuilder], bool],
    enough: Enough | None,
) -> Transcript:
    """Read ever more of a session's end, so that one more turn costs no more in a long session."""
    count = _FIRST_WINDOW if enough else None
    while True:
        builder = TranscriptBuilder(opening.scripted)
        transcript = builder.transcript(host.name, opening, is_partial=read_last(count, builder))
        if not (count and enough and transcript.partial) or enough(transcript):
            return transcript
        count *= 4


def _read_lines(found: _Recognised, count: int | None, builder: TranscriptBuilder) -> bool:
    start = next(islice(lines_from_end(found.file), count, None), (0,))[0] if count else 0
    first = _rows(found.file, 0, TranscriptBuilder(), 1 if start else 0)
    found.host.read(chain(first, _rows(found.file, start, builder)), builder)
    return start > 0


def _rows(file: BinaryIO, start: int, builder: TranscriptBuilder, lines: int | None = None) -> Iterator[Row]:
    """Yield the rows from a line's start on. The builder is told of those that are malformed."""
    offset = file.seek(start)
    for number, line in enumerate(islice(file, lines), 1):
        place, data = f"byte {offset}" if start else f"line {number}", None
        with builder.reading(place):
            if line.strip() and not isinstance(data := parse(line), dict):
                raise MalformedError("not a JSON object")
        if isinstance(data, dict):
            yield Row(data, offset, place)
        offset += len(line)


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    try:
        if not path.is_file():
            problem = Message("is not a file" if path.exists() else "does not exist")
            raise InvalidInputError(
                "{path} {problem}. Name {formats}.", path=path, problem=problem, formats=_FORMATS
            )
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise _unreadable(path, error.strerror) from None


def _recognise(path: Path, file: BinaryIO) -> _Recognised:
    """Find which host wrote a file, which may be compressed, saved again, or one JSON object."""
    file.seek(0)
    if file.read(len(_ZSTANDARD_HEADER)) == _ZSTANDARD_HEADER:
        file = _decompressed(path)
    if file.seek(0, 2) > MAX_FILE_BYTES:
        raise InvalidInputError(
            "{path} is over the limit of {limit} MB for one session.",
            path=path,
            limit=MAX_FILE_BYTES // 2**20,
        )
    # A host's own file goes line by line: it can be large, and may end in half a character.
    if found := _by_first_rows(file):
        return found
    file.seek(0)
    if not (text := decode(file.read(), str(path)).lstrip("\ufeff")).strip():
        raise NoMessagesError("{path} is empty.", path=path)
    if found := _by_first_rows(BytesIO(text.encode(errors="replace"))):
        return found
    try:
        document = parse(text)
    except MalformedError as error:
        if next(_rows(file, 0, TranscriptBuilder(), 1), None) is None:
            raise InvalidInputError(
                "{path} is not {formats}: it is {reason}.", path=path, formats=_FORMATS, reason=error
            ) from None
    else:
        if found := _by_first_rows(BytesIO(json.dumps(document).encode())):
            return found
    raise NoMessagesError(
        "{path} holds no messages that vmem can read. Name {formats}.", path=path, formats=_FORMATS
    )


def _by_first_rows(file: BinaryIO) -> _Recognised | None:
    hosts = sorted(all_hosts(), key=lambda host: host.has_common_rows)
    for most_bytes in (_USUAL_OPENING_BYTES, MAX_FILE_BYTES):
        first = _rows(file, 0, TranscriptBuilder(), _OPENING_LINES)
        rows = list(takewhile(lambda row: row.offset < most_bytes, first))  # noqa: B023
        found = next((_Recognised(file, h, opening) for h in hosts if (opening := h.opening(rows))), None)
        if found and found.opening.folder:
            break
    return found


def _decompressed(path: Path) -> BinaryIO:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    try:
        with zstd.open(path) as file:
            return BytesIO(file.read(MAX_FILE_BYTES + 1))
    except (zstd.ZstdError, EOFError) as error:
        raise _unreadable(path, error) from None


def _age(session: PastSession) -> tuple[datetime, str]:
    return session.updated_at, session.session_id


def _unreadable(path: Path, reason: object) -> InvalidInputError:
    return InvalidInputError("{path} cannot be read: {reason}.", path=path, reason=reason)


def _absent(path: Path, session_id: str | None) -> NotFoundError:
    return NotFoundError("{path} holds no session {session_id}.", path=path, session_id=session_id)
