"""Downloads a model and puts it into the cache: once, whole or not at all, however many processes try."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from http import HTTPStatus
from pathlib import Path

from huggingface_hub import constants, get_session, hf_hub_url

from vmem.errors import Message, ProviderError, StoreError
from vmem.locks import locked
from vmem.model.progress import OnProgress, Progress
from vmem.providers.local import cache
from vmem.providers.local.cache import Source, SourceFile, broken_library, check_runtime

_CONNECT_SECONDS = 4
_REPORT_EVERY_BYTES = 1 << 20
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


def download(source: Source, folder: Path, on_progress: OnProgress) -> None:
    """Fill `folder` with verified files, carrying on from where an earlier attempt stopped."""
    folder.mkdir(exist_ok=True)
    total = sum(file.size for file in source.files)
    task, finished = Message("Downloading the {noun}", noun=source.noun), 0
    for file in source.files:
        for size in _fetch(source, file, folder):
            on_progress(Progress(task, finished + size, total, "bytes"))
        finished += file.size


def _fetch(source: Source, file: SourceFile, folder: Path) -> Iterator[int]:
    """Download one file, and yield its size as it grows."""
    path = folder / file.name
    path.touch()
    size = reported = path.stat().st_size
    yield min(size, file.size)
    if size < file.size:
        with path.open("r+b") as output:
            for offset, chunk in _stream(source, file.name, start=size):
                output.seek(offset)
                size = offset + output.write(chunk)
                if size > file.size:
                    break
                if size - reported >= _REPORT_EVERY_BYTES:
                    reported = size
                    yield size
    if not file.is_intact_in(folder):
        path.unlink()
        raise _failure(source, f"{file.name} arrived with the wrong checksum")
    yield file.size


def _stream(source: Source, name: str, start: int) -> Iterator[tuple[int, bytes]]:
    """Yield chunks with their offsets, which begin at 0 if the server cannot resume.

    Not `hf_hub_download`, which retries a dead host for minutes, prints to the terminal and keeps a second
    copy of the weights.
    """
    headers = {"Accept-Encoding": "identity"}
    if start:
        headers["Range"] = f"bytes={start}-"
    if token := os.environ.get("HF_TOKEN", "").strip():  # A company's mirror may ask for one.
        headers["Authorization"] = f"Bearer {token}"
    patience = constants.HF_HUB_DOWNLOAD_TIMEOUT
    try:
        url = hf_hub_url(source.repository, name, revision=source.revision, endpoint=_endpoint())
        timeouts = (_CONNECT_SECONDS, patience, patience, patience)
        with get_session().stream("GET", url, headers=headers, timeout=timeouts) as response:
            if response.is_success:
                offset = start if response.status_code == HTTPStatus.PARTIAL_CONTENT else 0
                for chunk in response.iter_bytes():
                    yield offset, chunk
                    offset += len(chunk)
    except Exception as error:  # The HTTP library, and so its errors, differs between the hub's versions.
        raise _failure(source, str(error).rstrip(".") or type(error).__name__) from error
    if not response.is_success:
        raise _failure(source, f"HTTP {response.status_code} for {name}")


def _endpoint() -> str:
    return (os.environ.get("HF_ENDPOINT") or constants.ENDPOINT).rstrip("/")


def _failure(source: Source, cause: str) -> ProviderError:
    without_login = re.sub(r"//[^/]*@", "//", _endpoint())
    names = " and ".join(file.name for file in source.files)
    return ProviderError(
        "Could not download the {noun} from {url}: {cause}. "
        "Set HF_ENDPOINT to a mirror or HTTPS_PROXY to a proxy, or copy {names} from {repository} into a "
        "folder and name it in {option}. Then run `vmem maintain`.",
        noun=source.noun,
        url=without_login,
        cause=cause,
        names=names,
        repository=source.repository,
        option=source.option,
    )
