"""Reading and writing files, with failures that name the file."""

import errno
import glob
import os
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath

from vmem.errors import InvalidInputError
from vmem.text.cleaning import decode, tidied

MEGABYTE = 2**20
_OPENING_BYTES = 8192
_RETRY_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4)
_FAILURES = {"read": "{path} cannot be read: {reason}.", "written": "{path} cannot be written: {reason}."}


@contextmanager
def failures_named(path: Path, deed: str) -> Iterator[None]:
    """Turn a failure into an error that says that the path cannot be "read", "written" and so on."""
    template = _FAILURES.get(deed) or f"{{path}} cannot be {deed}: {{reason}}."
    try:
        yield
    except OSError as error:
        raise InvalidInputError(template, path=str(path), reason=error.strerror or str(error)) from None
    except UnicodeEncodeError:
        raise InvalidInputError(template, path=str(path), reason="some text is not valid Unicode") from None


def checked_size(path: Path, limit: int) -> int:
    with failures_named(path, "read"):
        status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise InvalidInputError("{path} is not an ordinary file.", path=str(path))
    if status.st_size > limit:
        template = "{path} is over the limit of {limit:,} MB for such a file."
        raise InvalidInputError(template, path=str(path), limit=limit // MEGABYTE)
    return status.st_size


def read_text(path: Path, limit: int) -> str:
    checked_size(path, limit)
    with failures_named(path, "read"):
        return decode(path.read_bytes(), str(path))


def read_lines(path: Path, limit: int) -> list[str]:
    """Return a file's lines. Unlike `splitlines`, it does not split at form feeds or Unicode's separators."""
    return read_text(path, limit).replace("\r\n", "\n").replace("\r", "\n").split("\n")


def read_prose(path: Path, limit: int) -> str:
    return "\n".join(map(tidied, read_lines(path, limit)))


def stamp_of(path: Path) -> str:
    """Return what changes whenever the file does, or "" if there is no such file."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError:
        return "unreadable"
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ino}"


def head(path: Path, size: int, offset: int = 0) -> bytes:
    """Return up to `size` bytes, or none for a folder, a pipe, or a file that cannot be read."""
    try:
        if not path.is_file():
            return b""
        with path.open("rb") as file:
            file.seek(offset)
            return file.read(size)
    except OSError:
        return b""


def opening(path: Path) -> bytes:
    """Return the first bytes of a file, in which ASCII reads alike in UTF-8, GBK and UTF-16."""
    return head(path, _OPENING_BYTES).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")


def expanded(paths: Iterable[str | Path]) -> list[str | Path]:
    """Expand the wildcards that Windows' shells leave to the program. What matches nothing stays as it is."""
    found: list[str | Path] = []
    for path in paths:
        pattern = "" if os.path.lexists(path) else os.path.expanduser(path).replace("[", "[[]")  # noqa: PTH111
        found += sorted(map(Path, glob.glob(pattern, recursive=True))) or [path]  # noqa: PTH207
    return found


def markdown_files(folder: Path) -> Iterator[Path]:
    """Yield Markdown files in a fixed order, passing over hidden names, links and installed packages."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "node_modules")
        for name in sorted(names):
            path = Path(parent, name)
            if is_markdown(path) and not name.startswith(".") and not path.is_symlink():
                yield path


def is_markdown(path: Path) -> bool:
    return path.suffix.lower() in (".md", ".markdown", ".mdc")


def database_uri(path: PurePath) -> str:
    """Return an absolute path as SQLite takes it. It refuses a host, so a share's goes in the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def make_private_folder(folder: Path) -> None:
    """Create a folder and its missing parents, each for its owner alone."""
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def open_private(path: str | Path, flags: int) -> int:
    """Open a file that only its owner may read. It is an `opener` for `open`."""
    return os.open(path, flags, 0o600)


@contextmanager
def replacing(
    path: Path, *, mode: int = 0o600, durable: bool = True, overwrite: bool = True
) -> Iterator[Path]:
    """Yield an empty file that becomes `path` in one step when the block ends, so no reader sees half."""
    draft = path.with_name(f".vmem-{os.urandom(8).hex()}.tmp")
    try:
        draft.touch(mode, exist_ok=False)
        yield draft
        if durable:
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
        if overwrite:
            _replace(draft, path)
        else:
            _publish_new(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def write_private(path: Path, data: bytes, *, durable: bool = False) -> None:
    """Replace one of vmem's own files atomically, creating its folder."""
    make_private_folder(path.parent)
    with replacing(path, durable=durable) as draft:
        draft.write_bytes(data)


def rewrite(path: Path, data: bytes) -> None:
    """Replace or create a user's file atomically, through a symbolic link and keeping its permissions."""
    target = path.resolve()
    if (exists := target.exists()) and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only", str(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    with replacing(target, mode=0o600 if exists else 0o666) as draft:
        draft.write_bytes(data)
        if exists:
            draft.chmod(stat.S_IMODE(target.stat().st_mode))


@contextmanager
def written_atomically(path: Path, limit: int, *, overwrite: bool) -> Iterator[Path]:
    """Yield the draft of an export, as `replacing` does, with a size limit and failures that name it."""
    with failures_named(path, "written"):
        if path.exists() and not path.is_file():
            raise InvalidInputError("{path} is not an ordinary file. Name a file to write.", path=path)
        if os.path.lexists(path) and not overwrite:
            raise already_exists(path)
        with replacing(path, overwrite=overwrite) as draft:
            yield draft
            if draft.stat().st_size > limit:
                raise InvalidInputError(
                    "{path} would be over the limit of {limit:,} MB. Export fewer scopes.",
                    path=path,
                    limit=limit // MEGABYTE,
                )


def already_exists(path: Path) -> InvalidInputError:
    return InvalidInputError(
        "{path} already exists. Choose another name, or replace it with --force.", path=path
    )


def _replace(draft: Path, path: Path) -> None:
    # Windows refuses while another process, such as a hook or a virus scanner, has either file open.
    for seconds in _RETRY_SECONDS if os.name == "nt" else ():
        try:
            draft.replace(path)
        except PermissionError:
            time.sleep(seconds)
        else:
            return
    draft.replace(path)


def _publish_new(draft: Path, path: Path) -> None:
    try:
        os.link(draft, path)  # Unlike a rename, it fails if the name was taken meanwhile.
    except OSError:
        if os.path.lexists(path):
            raise already_exists(path) from None
        draft.rename(path)  # FAT and some network mounts have no links.
