"""One key for all the addresses of a hosted repository."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import unquote

from vmem.files import MEGABYTE, head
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
