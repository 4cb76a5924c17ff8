import io
import re
import sys
import time

# What Python took to start, before this module could read the clock.
_START_SECONDS = 0.15


def main() -> None:
    started = time.time() - _START_SECONDS
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    _take_prompt_path(sys.argv[1:], started)

    from vmem.cli.app import run

    sys.exit(run(sys.argv[1:]))


def _take_prompt_path(arguments: list[str], started: float) -> None:
    """A prompt waits for these, so the forms that hosts use skip the parser and its imports."""
    match arguments:
        case ["hook"]:
            _hook(started, None)
        case ["hook", "--deadline", seconds] if re.fullmatch(r"[0-9]+(\.[0-9]+)?", seconds):
            _hook(started, float(seconds))
        case ["serve", "--stdio"]:
            _stdio("stdio")
        case ["serve", "--stdio", "--host", host]:
            _stdio(host)


def _hook(started: float, seconds: float | None) -> None:
    from vmem.hosts.launch import run_hook
    from vmem.servers.turns import DEADLINE_SECONDS

    run_hook(started + (seconds or DEADLINE_SECONDS))


def _stdio(host: str) -> None:
    from vmem.hosts.launch import run_stdio

    run_stdio(host)
