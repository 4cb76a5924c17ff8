"""The one way in which vmem runs git: it reads, on this machine, within a time limit."""

import os
from contextlib import suppress
from pathlib import PurePath

from vmem.config.paths import find_program
from vmem.errors import VmemError
from vmem.text.display import one_line

TIMEOUT_SECONDS = 20.0
# A git hook's variables would point git at that hook's repository.
_REDIRECTING = frozenset({"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"})
_VARIABLES = {
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",  # For a git that is too old for the line above.
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_OPTIONAL_LOCKS": "0",
    "LC_ALL": "C",
}
# Through these, a repository's own config would start programs.
_SETTINGS = ("-c", "core.fsmonitor=false", "-c", "log.showSignature=false")


class GitError(VmemError):
    """git is missing, refused, failed or ran out of time."""


def git(folder: PurePath, *arguments: str, timeout: float | None = None) -> str:
    """Return git's output without its last line end, or "" if git failed."""
    with suppress(GitError):
        return os.fsdecode(git_bytes(folder, *arguments, timeout=timeout)).rstrip("\r\n")
    return ""


def git_bytes(folder: PurePath, *arguments: str, timeout: float | None = None) -> bytes:
    """Return git's exact output, or raise a GitError that names the cause."""
    import subprocess

    if not (program := find_program("git")):
        raise GitError("git is not installed, or is not on PATH.")
    environment = {name: value for name, value in os.environ.items() if name not in _REDIRECTING}
    try:
        done = subprocess.run(
            [program, *_SETTINGS, "-C", str(folder), *arguments],
            capture_output=True,
            stdin=subprocess.DEVNULL,
            env=environment | _VARIABLES,
            timeout=TIMEOUT_SECONDS if timeout is None else timeout,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise GitError("git took too long in {folder}.", folder=str(folder)) from None
    except (OSError, ValueError) as error:
        raise GitError("git cannot be run: {reason}.", reason=str(error)) from None
    if done.returncode:
        raise GitError("git said: {said}", said=one_line(done.stderr.decode(errors="replace"), 400))
    return done.stdout
