"""The `vmem` program. What hosts run at each prompt skips the parser, and all that it imports."""

import io
import sys


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    match sys.argv[1:]:
        case ["hook", *options]:
            _hook(options)
        case ["serve", "--stdio"]:
            _stdio("stdio")
        case ["serve", "--stdio", "--host", host]:
            _stdio(host)
        case ["--version"]:
            print(installed_version())
            return

    from vmem.cli.app import run

    sys.exit(run(sys.argv[1:]))


def installed_version() -> str:
    from importlib.metadata import version

    return version("vmem-tui")


def _hook(options: list[str]) -> None:
    """Run the hook if its options are in the form that vmem installs. The parser reads any other."""
    from vmem.cli.hook import DEADLINE_SECONDS, run_hook

    given = dict(zip(options[::2], options[1::2], strict=False))
    seconds = given.get("--deadline", "0")
    known = given.keys() <= {"--host", "--event", "--deadline", "--home"}
    if known and len(options) == 2 * len(given) and seconds.replace(".", "", 1).isdecimal():
        host, event = given.get("--host", "claude-code"), given.get("--event", "")
        run_hook(host, event, float(seconds) or DEADLINE_SECONDS, given.get("--home"))


def _stdio(host: str) -> None:
    from vmem.hosts.launch import run_stdio

    run_stdio(host)
