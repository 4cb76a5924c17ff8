"""Reading and writing files, with failures that name the file."""

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vmem.errors import InvalidInputError
from vmem.text.cleaning import decode, tidied

MEGABYTE = 2**20
_OPENING_BYTES = 8192


@contextmanager
def failures_named(path: Path, deed: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be {deed}: {error.strerror or error}.") from None
    except UnicodeEncodeError:
        raise InvalidInputError(f"{path} cannot be {deed}: some text is not valid Unicode.") from None


def checked_size(path: Path, limit: int) -> int:
    with failures_named(path, "read"):
        status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise InvalidInputError(f"{path} is not an ordinary file.")
    if status.st_size > limit:
        raise InvalidInputError(f"{path} is over the limit of {limit // MEGABYTE:,} MB for such a file.")
    return status.st_size


def read_text(path: Path, limit: int) -> str:
    checked_size(path, limit)
    with failures_named(path, "read"):
        return decode(path.read_bytes(), str(path))


def read_lines(path: Path, limit: int) -> list[str]:
    """Unlike `splitlines`, it leaves form feeds and Unicode's separators inside their lines."""
    return read_text(path, limit).replace("\r\n", "\n").replace("\r", "\n").split("\n")


def read_prose(path: Path, limit: int) -> str:
    return "\n".join(map(tidied, read_lines(path, limit)))


def head(path: Path, size: int, offset: int = 0) -> bytes:
    """Empty for a folder, a pipe, or a file that cannot be read."""
    try:
        if not path.is_file():
            return b""
        with path.open("rb") as file:
            file.seek(offset)
            return file.read(size)
    except OSError:
        return b""


def opening(path: Path) -> bytes:
    """The first bytes of a file, in which ASCII reads alike in UTF-8, GBK and UTF-16."""
    return head(path, _OPENING_BYTES).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")


def markdown_files(folder: Path) -> Iterator[Path]:
    """In a fixed order. Hidden names, links and installed packages are passed over."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "node_modules")
        for name in sorted(names):
            path = Path(parent, name)
            if is_markdown(path) and not name.startswith(".") and not path.is_symlink():
                yield path


def is_markdown(path: Path) -> bool:
    return path.suffix.lower() in (".md", ".markdown", ".mdc")


@contextmanager
def written_atomically(path: Path, limit: int, *, overwrite: bool) -> Iterator[Path]:
    """Gives an empty private file, which becomes `path` once the block has filled it."""
    with failures_named(path, "written"):
        if path.exists() and not path.is_file():
            raise InvalidInputError(f"{path} is not an ordinary file. Name a file to write.")
        if os.path.lexists(path) and not overwrite:
            raise already_exists(path)
        descriptor, name = tempfile.mkstemp(prefix=".vmem-", suffix=".tmp", dir=path.parent)
        os.close(descriptor)
        draft = Path(name)
        try:
            yield draft
            if draft.stat().st_size > limit:
                raise InvalidInputError(
                    f"{path} would be over the limit of {limit // MEGABYTE:,} MB. Export fewer scopes."
                )
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if overwrite:
                draft.replace(path)
            else:
                _publish_new(draft, path)
        finally:
            draft.unlink(missing_ok=True)


def already_exists(path: Path) -> InvalidInputError:
    return InvalidInputError(f"{path} already exists. Choose another name, or replace it with --force.")


def _publish_new(draft: Path, path: Path) -> None:
    try:
        os.link(draft, path)  # Unlike a rename, it fails if the name was taken meanwhile.
    except OSError:
        if os.path.lexists(path):
            raise already_exists(path) from None
        draft.rename(path)  # FAT and some network mounts have no links.
