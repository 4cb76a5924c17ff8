"""Reads a file of sessions, whichever host wrote it."""

from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from vmem.errors import InvalidInputError, Message, NotFoundError
from vmem.learning.transcripts import opencode_export, opencode_store
from vmem.learning.transcripts.lines import read_lines, recognise
from vmem.learning.transcripts.records import MalformedError, parse, shaped
from vmem.learning.transcripts.windows import Enough
from vmem.model.transcript import Transcript
from vmem.text.cleaning import decode

MAX_FILE_BYTES = 512 * 2**20
"""For a transcript or an export. A store is read a session at a time, and has no limit."""

_SQLITE_HEADER = b"SQLite format 3\0"
_FORMATS = Message("an agent's transcript, or an opencode store or export")


class NoMessagesError(InvalidInputError):
    """The file is sound, as when a host opened a session in which nothing was said."""


def read_transcripts(
    path: Path, session_id: str | None = None, enough: Enough | None = None
) -> list[Transcript]:
    """Return the sessions in the file, or only the one named. Child and side sessions give nothing.

    With `enough`, a session may be only its end.
    """
    try:
        if not path.is_file():
            problem = Message("is not a file" if path.exists() else "does not exist")
            raise InvalidInputError(
                "{path} {problem}. Name {formats}.", path=path, problem=problem, formats=_FORMATS
            )
        with path.open("rb") as file:
            is_store = file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER
            transcript = None if is_store else _read_text(path, file, enough)
    except OSError as error:
        raise InvalidInputError(
            "{path} cannot be read: {reason}.", path=path, reason=error.strerror
        ) from None
    if is_store:
        return list(_read_store(path, session_id, enough))
    # Claude Code names the file after the session.
    if transcript and session_id not in (None, transcript.session_id, path.stem):
        raise _absent(path, session_id)
    return [transcript] if transcript else []


def _read_store(path: Path, session_id: str | None, enough: Enough | None) -> Iterator[Transcript]:
    with opencode_store.opened(path) as store:
        sessions = store.sessions(session_id)
        if session_id is not None and not sessions:
            raise _absent(path, session_id)
        yield from (store.read(session, enough) for session in sessions if not session.parent_id)


def _read_text(path: Path, file: BinaryIO, enough: Enough | None) -> Transcript | None:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InvalidInputError(
            "{path} is over the limit of {limit} MB for one session.",
            path=path,
            limit=MAX_FILE_BYTES // 2**20,
        )
    # A host's own file goes line by line: it can be large, and may end in half a character.
    if not (found := recognise(file)):
        file.seek(0)
        text = decode(file.read(), str(path)).lstrip("\ufeff")
        if not (found := recognise(file := BytesIO(text.encode(errors="replace")))):
            return _read_export(path, text)
    kind, opening = found
    return None if opening.is_child else read_lines(file, kind, opening, path.stem, enough)


def _read_export(path: Path, text: str) -> Transcript | None:
    if not text.strip():
        raise InvalidInputError("{path} is empty.", path=path)
    with suppress(MalformedError):
        if isinstance(row := parse(text.lstrip().partition("\n")[0]), dict) and "info" not in row:
            raise NoMessagesError(
                "{path} holds no messages that vmem can read. Name {formats}.", path=path, formats=_FORMATS
            )
    try:
        return opencode_export.read(shaped(parse(text), opencode_export.Export))
    except MalformedError as error:
        raise InvalidInputError(
            "{path} is not {formats}: it is {reason}.", path=path, formats=_FORMATS, reason=error
        ) from None


def _absent(path: Path, session_id: str | None) -> NotFoundError:
    return NotFoundError("{path} holds no session {session_id}.", path=path, session_id=session_id)
