"""The table of commands, and what becomes of their failures."""

import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Literal

from cyclopts import App, CycloptsError, Group, Parameter

from vmem.cli.main import installed_version
from vmem.cli.output import StderrLog, warn
from vmem.errors import VmemError


def completion(shell: Literal["bash", "zsh", "fish", "powershell"], /) -> None:
    """Print the script that completes vmem's commands in a shell.

    Example: `vmem completion bash > ~/.local/share/bash-completion/completions/vmem`
    """
    script = build_app().generate_completion(shell=shell)
    # zsh calls the function that has the file's name, and people name the file _vmem.
    print(script.replace("_cyclopts_vmem", "_vmem"))


# Under each heading, modules of this package and the commands that they define.
COMMANDS = {
    "Remember and recall": {"remember": "remember", "search": "recall context list_ show receipts"},
    "Curate": {
        "edit": "edit move rename_topic approve pin unpin unhelpful forget restore purge history revert undo",
        "review": "tidy",
        "scopes": "scope",
    },
    "Learn from sessions": {
        "review": "inbox conflicts",
        "capture": "capture backfill summarize sessions snapshot timeline",
    },
    "Documents": {"knowledge": "kb collection"},
    "Machines and teams": {"sync": "export diff import_ sync share unshare", "team": "team"},
    "Control": {
        "pause": "pause resume",
        "health": "doctor stats maintain backup reembed calibrate",
        "config": "config",
        "app": "completion",
    },
    "Connect an agent": {"install": "install uninstall", "serve": "mcp serve hook"},
}

log = logging.getLogger(__name__)


def build_app(wanted: str = "") -> App:
    """Return the parser. If `wanted` names a command, no other command's module is imported."""
    app = App(
        name="vmem",
        help="Long-term memory for coding agents that you can see and correct. Browse it with vmem-tui."
        '\n\nExample: `vmem remember "Money is stored in integer cents" && vmem recall prices`',
        version=installed_version,
        default_parameter=Parameter(negative=(), show_default=False),
        result_action="return_value",
    )
    groups = {heading: Group.create_ordered(heading) for heading in COMMANDS}
    table = [
        (heading, module, name)
        for heading, modules in COMMANDS.items()
        for module, names in modules.items()
        for name in names.split()
    ]
    for heading, module, name in [
        row for row in table if row[2].rstrip("_").replace("_", "-") == wanted
    ] or table:
        command = getattr(import_module(f"vmem.cli.{module}"), name)
        if isinstance(command, App):
            command.group = groups[heading]
            app.command(command)
        else:
            app.command(command, group=groups[heading])
    return app


def run(arguments: Sequence[str]) -> int:
    """Run a command and return its exit status: 0 is done, 1 is failed and 2 is wrong usage."""
    logger, handler = logging.getLogger("vmem"), StderrLog()
    logger.addHandler(handler)
    try:
        words = _command_first(list(arguments))
        status = build_app(*words[:1])(words, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except CycloptsError as error:
        warn(f"{error} See --help.")
        return 2
    except VmemError as error:
        warn(str(error))
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as error:
        log.exception("Unexpected failure")
        warn(f"Unexpected failure ({type(error).__name__}: {error}). The log has more; see `vmem config`.")
        return 1
    finally:
        logger.removeHandler(handler)
    return status or 0


def _command_first(arguments: list[str]) -> list[str]:
    """Let the options that every command takes also stand before the command."""
    place = 0
    while place < len(arguments) and arguments[place].partition("=")[0] in (
        "--override",
        "--scope",
        "--json",
    ):
        place += 1 if arguments[place] == "--json" or "=" in arguments[place] else 2
    leading, rest = arguments[:place], arguments[place:]
    end = rest.index("--") if "--" in rest else len(rest)
    return [*rest[:end], *leading, *rest[end:]]
