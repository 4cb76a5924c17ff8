"""A program as the chat model: the prompt goes to its standard input, and what it prints is the reply."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from vmem.config.guard import INSIDE_SUMMARIZER
from vmem.errors import InvalidInputError, ProviderError, UnbilledError
from vmem.ports.providers import Completion
from vmem.text.cleaning import clean, decode
from vmem.text.display import one_line
from vmem.text.scripts import count_tokens
from vmem.text.secrets import redact

MAX_OUTPUT_BYTES = 2_000_000
_POLL_SECONDS = 0.1


class CommandChat:
    def __init__(self, command: list[str], timeout: float = 120) -> None:
        words = command if isinstance(command, list) else []
        if not words or not all(isinstance(word, str) and "\0" not in word for word in words):
            raise ValueError('command must be a list of words, such as ["claude", "-p"]; no shell reads it')
        if not float(timeout) > 0:
            raise ValueError("timeout must be a positive number of seconds")
        self._program, *self._arguments = words
        self._name = f'The chat command "{one_line(redact(self._program), 80)}"'
        self._timeout = float(timeout)

    def complete(self, instructions: str, material: str, max_tokens: int) -> Completion:
        """A program cannot be told `max_tokens`; what it prints is counted afterwards."""
        if os.environ.get(INSIDE_SUMMARIZER):
            raise UnbilledError(f"{self._name} is not run from inside itself ({INSIDE_SUMMARIZER} is set).")
        prompt = clean(f"{instructions}\n\n{material}")
        text = self._run(f"{prompt}\n".encode()).strip()
        if not text:
            raise ProviderError(
                f"{self._name} printed nothing. It must read standard input and print a reply."
            )
        return Completion(text, count_tokens(prompt) + count_tokens(text))

    def _run(self, prompt: bytes) -> str:
        # Files, unlike pipes, cannot block on a child that reads nothing or a grandchild that lingers.
        # The empty folder keeps an agent out of the project's files, and its session out of the project's.
        try:
            with (
                TemporaryDirectory(prefix="vmem-chat-", ignore_cleanup_errors=True) as folder,
                TemporaryFile() as given,
                TemporaryFile() as printed,
                TemporaryFile() as complaints,
            ):
                given.write(prompt)
                given.seek(0)
                child = subprocess.Popen(
                    [self._located(), *self._arguments],
                    stdin=given,
                    stdout=printed,
                    stderr=complaints,
                    cwd=folder,
                    env={**os.environ, INSIDE_SUMMARIZER: "1", "PWD": folder},
                    start_new_session=True,
                )
                if status := self._wait(child, printed, complaints):
                    said = redact(self._read(complaints).strip() or self._read(printed))[-300:]
                    raise ProviderError(
                        f"{self._name} failed with status {status} ({one_line(said, 300) or 'no message'}). "
                        "Try it in a terminal."
                    )
                return self._read(printed)
        except OSError as error:
            raise UnbilledError(
                f"{self._name} cannot be run: {error.strerror}. Try it in a terminal."
            ) from None

    def _located(self) -> Path:
        # Unlike Path.expanduser, this does not raise on the home of an unknown user.
        found = shutil.which(os.path.expanduser(self._program))  # noqa: PTH111
        if found is None:
            raise UnbilledError(f"{self._name} was not found, or is not executable. Give its full path.")
        return Path(found).absolute()

    def _wait(self, child: "subprocess.Popen[bytes]", *outputs: IO[bytes]) -> int:
        deadline = time.monotonic() + self._timeout
        try:
            while True:
                with suppress(subprocess.TimeoutExpired):
                    child.wait(_POLL_SECONDS)
                if any(os.fstat(output.fileno()).st_size > MAX_OUTPUT_BYTES for output in outputs):
                    raise ProviderError(
                        f"{self._name} printed over {MAX_OUTPUT_BYTES:,} bytes. Make it quieter."
                    )
                if child.returncode is not None:
                    return child.returncode
                if time.monotonic() > deadline:
                    raise ProviderError(f"{self._name} did not finish in {self._timeout:g} s. Raise timeout.")
        finally:
            if child.poll() is None:
                _end(child)

    def _read(self, output: IO[bytes]) -> str:
        output.seek(0)
        try:
            return decode(output.read(MAX_OUTPUT_BYTES), "Its output")
        except InvalidInputError:
            raise ProviderError(
                f"{self._name} printed something that is not text. Make it print UTF-8."
            ) from None


def _end(child: "subprocess.Popen[bytes]") -> None:
    """End it with everything that it started."""
    import psutil

    with suppress(psutil.Error):
        for descendant in psutil.Process(child.pid).children(recursive=True):
            with suppress(psutil.Error):
                descendant.kill()
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
    child.kill()
    child.wait()
