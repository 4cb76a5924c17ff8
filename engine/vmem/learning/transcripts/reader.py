"""Reads a file of sessions, whichever host wrote it."""

from pathlib import Path
from typing import BinaryIO

from vmem.errors import InvalidInputError, NotFoundError
from vmem.learning.transcripts import claude_code, opencode_export, opencode_store
from vmem.learning.transcripts.records import MalformedError, parse, shaped
from vmem.model.transcript import Transcript
from vmem.text.cleaning import decode

MAX_FILE_BYTES = 512 * 2**20
"""For a transcript or an export. A store is read a session at a time, and has no limit."""

_SQLITE_HEADER = b"SQLite format 3\0"
_FORMATS = "an opencode store or export, or a Claude Code transcript"


def read_transcripts(path: Path, session_id: str | None = None) -> list[Transcript]:
    """The sessions in the file, or only the one named. Child and side sessions give nothing."""
    try:
        if not path.is_file():
            problem = "is not a file" if path.exists() else "does not exist"
            raise InvalidInputError(f"{path} {problem}. Name {_FORMATS}.")
        with path.open("rb") as file:
            is_store = file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER
            transcript = None if is_store else _read_text(path, file)
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be read: {error.strerror}.") from None
    if is_store:
        return _read_store(path, session_id)
    # Claude Code names the file after the session.
    if transcript and session_id not in (None, transcript.session_id, path.stem):
        raise _absent(path, session_id)
    return [transcript] if transcript else []


def _read_store(path: Path, session_id: str | None) -> list[Transcript]:
    with opencode_store.opened(path) as store:
        sessions = store.sessions(session_id)
        if session_id is not None and not sessions:
            raise _absent(path, session_id)
        return [store.read(session) for session in sessions if not session.parent_id]


def _read_text(path: Path, file: BinaryIO) -> Transcript | None:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InvalidInputError(f"{path} is over the limit of {MAX_FILE_BYTES // 2**20} MB for one session.")
    # Claude Code's own file goes line by line: it can be large, and may end in half a character.
    if claude_code.opening_row(_rewound(file)):
        return claude_code.read(_rewound(file), path.stem)
    text = decode(_rewound(file).read(), str(path)).lstrip("\ufeff")
    if not text.strip():
        raise InvalidInputError(f"{path} is empty.")
    lines = text.split("\n")
    if claude_code.opening_row(lines):
        return claude_code.read(lines, path.stem)
    try:
        return opencode_export.read(shaped(parse(text), opencode_export.Export))
    except MalformedError as error:
        raise InvalidInputError(f"{path} is not {_FORMATS}: it is {error}.") from None


def _rewound(file: BinaryIO) -> BinaryIO:
    file.seek(0)
    return file


def _absent(path: Path, session_id: str | None) -> NotFoundError:
    return NotFoundError(f"{path} holds no session {session_id}.")
