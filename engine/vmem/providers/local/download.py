"""Fetches the model's files from the Hugging Face hub or a mirror of it.

This streams through the hub's HTTP client because `hf_hub_download` retries a dead host for minutes,
prints to the terminal and keeps a second copy of the weights.
"""

import os
import re
from collections.abc import Iterator
from http import HTTPStatus
from pathlib import Path

from huggingface_hub import constants, get_session, hf_hub_url

from vmem.errors import Message, ProviderError
from vmem.model.progress import OnProgress, Progress
from vmem.providers.local.source import Source, SourceFile

_CONNECT_SECONDS = 4
_REPORT_EVERY_BYTES = 1 << 20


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
    """Yield chunks with their offsets, which begin at 0 if the server cannot resume."""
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
