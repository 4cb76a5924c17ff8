"""What identifies a folder or a git checkout. Nothing is ever written into it."""

import ntpath
import os
import re
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath, PureWindowsPath
from urllib.parse import unquote

from vmem.text.cleaning import clean

REMOTE = "remote:"
_URL = re.compile(r"(?:[a-z][a-z0-9+.-]*://)(?:.*@)?([^/:]+)(?::\d*)?(/[^?#]*)", re.IGNORECASE)
_SCP = re.compile(r"(?:.*@)?([^/\\:]{2,}):(.+)")
_DRIVE = re.compile(r"[a-z]:[\\/]", re.IGNORECASE)
_MAX_CLONE_DEPTH = 4


@dataclass(frozen=True)
class Place:
    path: PurePath
    """The folder, or the main working tree of its repository."""
    root: PurePath
    """What cited files are relative to: the working tree in use."""
    anchor: str
    """Means this very folder or checkout, on this machine. A checkout's survives a rename."""
    remote: str | None = None
    """Its clones have the same one: a `remote:` key, or the anchor of a repository on this machine."""

    @property
    def is_repository(self) -> bool:
        return self.anchor != self.folder_key

    @property
    def folder_key(self) -> str:
        return _folder_key(self.path)

    @cached_property
    def root_commit(self) -> str | None:
        """Slow in a long history, so it is looked up only when a checkout is new or has changed."""
        if not self.is_repository:
            return None
        return git(self.root, "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--") or None


def identify(folder: str) -> Place:
    if _DRIVE.match(folder) and os.name != "nt":
        windows_path = PureWindowsPath(ntpath.normpath(folder))
        return Place(windows_path, windows_path, _folder_key(windows_path))
    path = Path(folder).resolve()
    return _checkout(path) or Place(path, path, _folder_key(path))


def remote_key(url: str) -> str | None:
    """The same for the ssh and https forms of an address, and free of credentials. None for a path."""
    match = _URL.match(url) if "://" in url else _SCP.match(url)
    if not match or url.lower().startswith("file:"):
        return None
    return clean(f"{REMOTE}{match[1]}/{match[2].strip('/').removesuffix('.git')}").lower()


def _checkout(path: Path) -> Place | None:
    lines = git(path, "rev-parse", "--git-common-dir", "--show-toplevel", "--show-superproject-working-tree")
    if not lines:
        return None
    common, top, *superproject = lines.split("\n")
    if superproject:
        return _checkout(Path(superproject[0]))
    git_folder, root = (path / common).resolve(), Path(top).resolve()
    # A repository of dotfiles must not swallow every project under the home folder.
    if root == Path.home().resolve() != path:
        return None
    main_tree = git_folder.parent if git_folder.name.startswith(".") else git_folder.with_suffix("")
    return Place(main_tree, root, _anchor(git_folder), _remote(git_folder, _MAX_CLONE_DEPTH))


def _anchor(git_folder: Path) -> str:
    # Inode numbers are reused, so the time of a file that git writes only at init tells checkouts apart.
    description = git_folder / "description"
    stamp = description.stat().st_mtime_ns if description.exists() else 0
    return f"checkout:{git_folder.stat().st_ino}:{stamp}"


def _remote(git_folder: Path, depth: int) -> str | None:
    listed = git(git_folder, "--git-dir=.", "config", "--get-regexp", r"^remote\..*\.url$")
    urls = {
        name: url for name, _, url in (line.partition(" ") for line in reversed(listed.split("\n"))) if url
    }
    if not urls:
        return None
    url = urls.get("remote.origin.url") or urls[min(urls)]
    if key := remote_key(url):
        return key
    source = git_folder.parent / (unquote(url.removeprefix("file://")) if "://" in url else url)
    source = source / ".git" if (source / ".git").is_dir() else source
    if not depth or not (source / "HEAD").is_file():
        return None
    return _remote(source, depth - 1) or _anchor(source)


def _folder_key(path: PurePath) -> str:
    spelled = ntpath.normcase(path) if isinstance(path, PureWindowsPath) else str(path)
    return f"folder:{os.fsencode(spelled).decode(errors='backslashreplace')}"


def git(folder: PurePath, *arguments: str) -> str:
    # A git hook's variables would point git at that hook's repository.
    redirecting = {"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"}
    environment = {name: value for name, value in os.environ.items() if name not in redirecting}
    try:
        done = subprocess.run(
            ["git", "-C", str(folder), *arguments],
            capture_output=True,
            stdin=subprocess.DEVNULL,
            env=environment,
            check=True,
        )
    except (OSError, ValueError, subprocess.CalledProcessError):
        return ""
    return os.fsdecode(done.stdout).rstrip("\r\n")
