"""Puts the converted model into the cache: once, whole or not at all, however many processes try."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from vmem.errors import Message, ProviderError, StoreError
from vmem.locks import locked
from vmem.model.progress import OnProgress, Progress
from vmem.providers.local import cache
from vmem.providers.local.runtime import broken_library, check_runtime
from vmem.providers.local.source import Source

_STAGING_PREFIX = "converting-"


def install(source: Source, target: Path, local_copy: Path | None, on_progress: OnProgress) -> None:
    check_runtime()
    workspace = target.with_name(f"{target.name}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with _sole_installer(target, on_progress):
            if not cache.is_intact(target):  # Another process may have finished while this one waited.
                workspace.mkdir(exist_ok=True)
                originals = _get_originals(source, local_copy, workspace, on_progress)
                on_progress(Progress(Message("Converting the {noun}", noun=source.noun)))
                _build(source, originals, workspace, target)
            # Kept after a failure, so that the next attempt need not download again.
            shutil.rmtree(workspace, ignore_errors=True)
    except (OSError, StoreError) as error:
        raise ProviderError(
            "Could not install the {noun} in {folder}: {reason}. "
            "Check the permissions and that 350 MB are free, then run `vmem maintain`.",
            noun=source.noun,
            folder=target.parent,
            reason=error,
        ) from error


@contextmanager
def _sole_installer(target: Path, on_progress: OnProgress) -> Iterator[None]:
    with ExitStack() as held:
        while True:
            try:
                held.enter_context(locked(target.with_name(f"{target.name}.lock"), 0.5, TimeoutError()))
                break
            except TimeoutError:
                on_progress(Progress("Waiting for another process to install the model"))
        yield


def _get_originals(source: Source, local_copy: Path | None, workspace: Path, on_progress: OnProgress) -> Path:
    if local_copy is not None:
        source.check_local_copy(local_copy)
        return local_copy
    from vmem.providers.local.download import download

    download(source, workspace, on_progress)
    return workspace


def _build(source: Source, originals: Path, workspace: Path, target: Path) -> None:
    for abandoned in workspace.glob(f"{_STAGING_PREFIX}*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    # A fresh name, since the converter of a killed process may still be writing to the last one.
    staging = Path(tempfile.mkdtemp(prefix=_STAGING_PREFIX, dir=workspace))
    _convert_in_child(originals / source.weights.name, staging)
    shutil.copyfile(originals / source.tokenizer.name, staging / source.tokenizer.name)
    cache.write_manifest(staging)
    if target.exists():
        shutil.rmtree(target)
    staging.rename(target)


def _convert_in_child(weights: Path, output: Path) -> None:
    """Convert in a child, which gives all of its memory back and keeps its libraries off the terminal."""
    # -P keeps the working directory, which may be anyone's repository, off the import path.
    command = [sys.executable, "-P", "-m", "vmem.providers.local.convert", str(weights), str(output)]
    child = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", check=False
    )
    if child.returncode != 0:
        cause = child.stderr.strip().rpartition("\n")[2] or f"exit status {child.returncode}"
        if cause.startswith(("ImportError", "ModuleNotFoundError")) or ".dll" in cause.lower():
            raise broken_library(cause)
        raise ProviderError(
            "Could not convert the model: {cause}. "
            "It needs 500 MB of memory, 120 MB of disk and a working ctranslate2 package. "
            "Free some or reinstall vmem, then run `vmem maintain`.",
            cause=cause,
        )
