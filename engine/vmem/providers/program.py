"""Running a program that stands for a model: bytes go to its standard input, and its output comes back."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from vmem.config.paths import INSIDE_SUMMARIZER, find_program
from vmem.errors import InvalidInputError, ProviderError, UnbilledError
from vmem.model.clock import Deadline
from vmem.text.cleaning import decode
from vmem.text.display import one_line
from vmem.text.secrets import redact

_POLL_SECONDS = 0.1


class ProgramFailedError(ProviderError):
    """It ran, and exited with a failure."""

    printed = ""
    said = ""
    """The end of its complaint."""


class Program:
    """A command. `role` names it in messages. A wrong argument is a ValueError, which names the option."""

    def __init__(self, role: str, command: list[str], timeout: float, max_output: int) -> None:
        words = command if isinstance(command, list) else []
        if not words or not all(isinstance(word, str) and "\0" not in word for word in words):
            raise ValueError(
                'command must be a list of words, such as ["program", "--flag"]; no shell reads it'
            )
        if not float(timeout) > 0:
            raise ValueError("timeout must be a positive number of seconds")
        self._program, *self._arguments = words
        self.name = f'The {role} command "{one_line(redact(self._program), 80)}"'
        self._timeout = float(timeout)
        self._max_output = max_output

    def run(self, data: bytes, environment: Mapping[str, str] = os.environ) -> str:
        # Files, unlike pipes, cannot block on a child that reads nothing or a grandchild that lingers.
        # The empty folder keeps an agent out of the project's files, and its session out of the project's.
        try:
            with (
                TemporaryDirectory(prefix="vmem-command-", ignore_cleanup_errors=True) as folder,
                TemporaryFile() as given,
                TemporaryFile() as printed,
                TemporaryFile() as complaints,
            ):
                given.write(data)
                given.seek(0)
                child = subprocess.Popen(
                    [self._located(), *self._arguments],
                    stdin=given,
                    stdout=printed,
                    stderr=complaints,
                    cwd=folder,
                    env={**environment, INSIDE_SUMMARIZER: "1", "PWD": folder},
                    start_new_session=True,
                )
                if status := self._wait(child, printed, complaints):
                    said = redact(self._read(complaints).strip() or self._read(printed))[-300:]
                    failure = ProgramFailedError(
                        "{name} failed with status {status} ({said}). Try it in a terminal.",
                        name=self.name,
                        status=status,
                        said=one_line(said, 300) or "no message",
                    )
                    failure.printed, failure.said = self._read(printed), said
                    raise failure
                return self._read(printed)
        except OSError as error:
            raise UnbilledError(
                "{name} cannot be run: {reason}. Try it in a terminal.", name=self.name, reason=error.strerror
            ) from None

    def _located(self) -> str:
        if not (found := find_program(self._program)):
            raise UnbilledError(
                "{name} was not found, or is not executable. Give its full path.", name=self.name
            )
        return found

    def _wait(self, child: "subprocess.Popen[bytes]", *outputs: IO[bytes]) -> int:
        deadline = Deadline.after(self._timeout)
        try:
            while True:
                with suppress(subprocess.TimeoutExpired):
                    child.wait(_POLL_SECONDS)
                if any(os.fstat(output.fileno()).st_size > self._max_output for output in outputs):
                    raise ProviderError(
                        "{name} printed over {limit:,} bytes. Make it quieter.",
                        name=self.name,
                        limit=self._max_output,
                    )
                if child.returncode is not None:
                    return child.returncode
                if deadline.passed():
                    raise ProviderError(
                        "{name} did not finish in {timeout:g} s. Raise timeout.",
                        name=self.name,
                        timeout=self._timeout,
                    )
        finally:
            if child.poll() is None:
                _end(child)

    def _read(self, output: IO[bytes]) -> str:
        output.seek(0)
        try:
            return decode(output.read(self._max_output), "Its output")
        except InvalidInputError:
            raise ProviderError(
                "{name} printed something that is not text. Make it print UTF-8.", name=self.name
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
