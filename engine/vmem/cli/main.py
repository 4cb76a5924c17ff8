"""The `vmem` program. What hosts run skips the parser, and all that it imports."""

import gc
import io
import sys

from vmem.cli.hook import DEADLINE_SECONDS, run_hook

# Imports make many objects and no garbage. At the usual 700, collecting takes a tenth of a command's time.
_OBJECTS_BEFORE_COLLECTING = 50_000
# A command ends soon, and its parser alone makes enough objects to set off a collection.
_OBJECTS_IN_A_COMMAND = 400_000


def main() -> None:
    gc.set_threshold(_OBJECTS_BEFORE_COLLECTING)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    match sys.argv[1:]:
        case ["hook", *words] if given := _options(words, "--event", "--home"):
            host, seconds = given.get("--host", "claude-code"), float(given["--deadline"])
            run_hook(host, given.get("--event", ""), seconds, given.get("--home"))
        case ["mcp", *words] if given := _options(words, "--folder"):
            from vmem.hosts.launch import run_mcp

            host, seconds = given.get("--host", "mcp"), float(given["--deadline"])
            run_mcp(host, given.get("--folder"), ask_folder=False, allowed_seconds=seconds)
        case ["serve", "--stdio", *words] if (given := _options(words)) and "--deadline" not in words:
            from vmem.hosts.launch import run_stdio

            run_stdio(given.get("--host", "stdio"))
        case ["--version"]:
            print(installed_version())
        case arguments:
            gc.set_threshold(_OBJECTS_IN_A_COMMAND)
            from vmem.cli.app import run

            status = run(arguments)
            gc.freeze()  # Spares the collections that Python runs as it exits.
            sys.exit(status)


def installed_version() -> str:
    from importlib.metadata import version

    return version("vmem-tui")


def _options(words: list[str], *names: str) -> dict[str, str] | None:
    """Return the options if they are in the form that vmem installs. The parser reads any other."""
    given = dict(zip(words[::2], words[1::2], strict=False))
    if len(words) != 2 * len(given) or not given.keys() <= {"--host", "--deadline", *names}:
        return None
    seconds = given.setdefault("--deadline", str(DEADLINE_SECONDS))
    return given if seconds.replace(".", "", 1).isdecimal() and float(seconds) else None
