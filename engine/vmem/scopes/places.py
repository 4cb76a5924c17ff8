"""What identifies a folder or a git checkout. Nothing is ever written into it.

This runs at every tool call, so it reads git's files and starts no process. It thus gives the same answer
when git is missing or distrusts the checkout.
"""

import ntpath
import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path, PurePath, PureWindowsPath
from urllib.parse import unquote

from msgspec import Struct

from vmem.files import MEGABYTE, head
from vmem.scopes.git import git
from vmem.text.cleaning import clean

REMOTE = "remote:"
_URL = re.compile(r"(?:[a-z][a-z0-9+.-]*://)(?:.*@)?([^/:]+)(?::\d*)?(/[^?#]*)", re.IGNORECASE)
_SCP = re.compile(r"(?:.*@)?([^/\\:]{2,}):(.+)")
_SSH_SETTING = re.compile(r"(?im)^[ \t]*(host|hostname|match|include)[ \t=]+([^#\r\n]+)")
_ADDRESS = re.compile(r"localhost|[\d.]+|.*:.*")
_RESPELLINGS = (
    (r"^(?:(?:alt)?ssh|www)\.(?=[^/.]+\.)", ""),
    # Azure DevOps
    (r"^(?:dev\.azure|vs-ssh\.visualstudio)\.com/v3/", "dev.azure.com/"),
    (r"^([^/.]+)\.visualstudio\.com/(?:defaultcollection/)?", r"dev.azure.com/\1/"),
    (r"^(dev\.azure\.com/[^/]+)/_git/([^/]+)$", r"\1/\2/\2"),
    (r"/_(?:git|ssh)/", "/"),
    # Bitbucket Server
    (r"^([^/]+)(?:/[^/]+)?/scm/(?=[^/]+/[^/]+$)", r"\1/"),
)
_MAX_INCLUDE_DEPTH = 3


def remote_key(url: str) -> str | None:
    """Return the same key, free of credentials, for the ssh and https forms. A path has none."""
    match = _URL.match(url) if "://" in url else _SCP.match(url)
    if not match or url.lower().startswith("file:"):
        return None
    host = match[1].lower() if url.lower().startswith("http") else _real_host(match[1].lower())
    return _respelled(clean(f"{host}/{match[2].strip('/').removesuffix('.git')}"))


def same_remote(key: str | None, other: str | None) -> bool:
    """Check whether two keys mean one repository. A stored key may be in any spelling, or use an alias."""
    if not (key and other and key.startswith(REMOTE) and other.startswith(REMOTE)):
        return key is not None and key == other
    if unquote(key).rpartition("/")[2] != unquote(other).rpartition("/")[2]:
        return False
    return key == other or _resolved(key) == _resolved(other)


def _resolved(key: str) -> str:
    host, _, path = key.removeprefix(REMOTE).partition("/")
    return _respelled(f"{_real_host(host)}/{path}")


def _respelled(address: str) -> str:
    address = unquote(address).lower()
    for pattern, replacement in _RESPELLINGS:
        address = re.sub(pattern, replacement, address)
    return REMOTE + address


def _real_host(alias: str) -> str:
    """Return the HostName that the user's ssh config gives to this name."""
    applies = True
    for name, words in _ssh_settings(Path.home() / ".ssh" / "config", _MAX_INCLUDE_DEPTH):
        if name == "hostname" and applies:
            host = words[0].replace("%h", alias)
            # A real name that is reached through a tunnel still names the repository.
            return alias if "." in alias and _ADDRESS.fullmatch(host) else host
        if name != "hostname":
            matched = [word for word in words if fnmatchcase(alias, word.removeprefix("!"))]
            applies = name == "host" and bool(matched) and not any(word[0] == "!" for word in matched)
    return alias


def _ssh_settings(path: Path, depth: int) -> Iterator[tuple[str, list[str]]]:
    for name, value in _SSH_SETTING.findall(head(path, MEGABYTE).decode(errors="replace")):
        words = value.replace('"', "").split()
        if name.lower() != "include":
            yield name.lower(), [word.lower() for word in words] or [""]
        elif depth:
            for word in words:
                pattern = Path.home() / (word[2:] if word.startswith("~/") else Path(".ssh", word))
                for included in sorted(pattern.parent.glob(pattern.name)):
                    yield from _ssh_settings(included, depth - 1)


_DRIVE = re.compile(r"[a-z]:[\\/]", re.IGNORECASE)
_SECTION = re.compile(r'(?m)^[ \t]*\[[ \t]*([\w-]+)(?:[ \t.]+"?(.*?)"?)?[ \t]*\]')
_MAX_CLONE_DEPTH = 4


class Place(Struct, frozen=True):
    path: PurePath
    """The folder, or the main working tree of its repository."""
    root: PurePath
    """What cited files are relative to: the working tree in use."""
    anchor: str
    """Means this very folder or checkout, on this machine. A checkout's survives a rename."""
    remote: str | None = None
    """Its clones have the same one: a `remote:` key, or the anchor of a repository on this machine."""
    git_folder: Path | None = None
    """The one that all its working trees share."""

    @property
    def is_repository(self) -> bool:
        return self.git_folder is not None

    @property
    def folder_key(self) -> str:
        return _folder_key(self.path)

    @property
    def root_commit(self) -> str | None:
        """Return the first commit. It is slow in a long history, so ask only about a changed checkout."""
        if self.git_folder is None:
            return None
        branches = (
            _modified(self.git_folder / name) for name in ("HEAD", "logs/HEAD", "refs/heads", "reftable")
        )
        return _root_commit(self.root, (self.anchor, *branches))

    def worktree_roots(self) -> tuple[PurePath, ...]:
        """Return the root of each working tree. One that lies inside another comes before it."""
        roots = {self.root}
        if self.git_folder:
            linked = (_target(pointer) for pointer in self.git_folder.glob("worktrees/*/gitdir"))
            roots |= {dot_git.parent for dot_git in (Path(self.path, ".git"), *linked) if dot_git.exists()}
        return tuple(sorted(roots, reverse=True))


def identify(folder: str) -> Place:
    if _DRIVE.match(folder) and os.name != "nt":
        windows_path = PureWindowsPath(ntpath.normpath(folder))
        return Place(windows_path, windows_path, _folder_key(windows_path))
    path = Path(folder).resolve()
    return _checkout(path) or Place(path, path, _folder_key(path))


def _checkout(path: Path) -> Place | None:
    """Return the checkout that holds the folder, or that held it if it is gone, as a finished worktree is."""
    if not (found := _nearest_tree(path)):
        return None
    root, own_folder = found
    if root != root.parent and (outer := _nearest_tree(root.parent)):
        modules = _config_values(outer[0] / ".gitmodules", "submodule", "path").values()
        if root.relative_to(outer[0]).as_posix() in modules:
            return _checkout(outer[0])
    # A repository of dotfiles must not swallow every project under the home folder.
    if root == Path.home().resolve() != path:
        return None
    git_folder = _target(own_folder / "commondir") if (own_folder / "commondir").is_file() else own_folder
    main_tree = git_folder.parent if git_folder.name.startswith(".") else git_folder.with_suffix("")
    return Place(main_tree, root, _anchor(git_folder), _remote(git_folder, _MAX_CLONE_DEPTH), git_folder)


def _nearest_tree(path: Path) -> tuple[Path, Path] | None:
    """Return the root of the working tree at or above `path`, and its own git folder."""
    folder, below = str(path), None  # Every hook comes this way, and pathlib would double its cost.
    while folder != below:
        if os.path.lexists(name := f"{folder.rstrip(os.sep)}{os.sep}.git"):
            own_folder = dot_git.resolve() if (dot_git := Path(name)).is_dir() else _target(dot_git)
            if os.path.lexists(own_folder / "HEAD"):
                return dot_git.parent, own_folder
        folder, below = os.path.dirname(folder), folder  # noqa: PTH120
    return None


def _target(pointer: Path) -> Path:
    """Return the path that one of git's pointer files holds."""
    written = os.fsdecode(head(pointer, 4096).replace(b"\0", b"")).removeprefix("gitdir:").strip()
    return Path(os.path.realpath(pointer.parent / (written or pointer.name)))


def _anchor(git_folder: Path) -> str:
    # Inode numbers are reused, so the time of a file that git writes only at init tells checkouts apart.
    return f"checkout:{git_folder.stat().st_ino}:{_modified(git_folder / 'description')}"


def _modified(path: Path) -> int:
    return path.stat().st_mtime_ns if path.exists() else 0


def _remote(git_folder: Path, depth: int) -> str | None:
    if not (urls := _config_values(git_folder / "config", "remote", "url")):
        return None
    url = urls.get("origin") or urls[min(urls)]
    if key := remote_key(url):
        return key
    source = git_folder.parent / (unquote(url.removeprefix("file://")) if "://" in url else url)
    source = source / ".git" if head(source / ".git" / "HEAD", 1) else source
    if not depth or not head(source / "HEAD", 1):
        return None
    return _remote(source, depth - 1) or _anchor(source)


def _config_values(path: Path, kind: str, name: str) -> dict[str, str]:
    """Return the first value of `name` in each section of this kind, from a file in git's config format."""
    _, *pieces = _SECTION.split(os.fsdecode(head(path, 10 * MEGABYTE)))
    setting = re.compile(rf'(?im)^[ \t]*{name}[ \t]*=((?:"(?:\\.|[^"\\\n])*"|\\.|[^"#;\\\n])+)')
    values: dict[str, str] = {}
    for section, label, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        if section.lower() == kind and label and (found := setting.search(body)) and found[1].strip():
            values.setdefault(label, re.sub(r'\\(.)|"', r"\1", found[1].strip()))
    return values


@lru_cache(maxsize=64)
def _root_commit(root: PurePath, _state: tuple[object, ...]) -> str | None:
    return git(root, "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--") or None


def _folder_key(path: PurePath) -> str:
    spelled = ntpath.normcase(path) if isinstance(path, PureWindowsPath) else str(path)
    return f"folder:{os.fsencode(spelled).decode(errors='backslashreplace')}"
