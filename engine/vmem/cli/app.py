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


# Under each heading, in the order of --help, each command and the module of this package that defines it.
COMMANDS = {
    "Every day": "remember.remember search.recall search.list_ search.show edit.edit edit.forget edit.undo "
    "review.inbox health.stats health.doctor",
    "Get started": "install.install sync.import_ capture.backfill config.config install.uninstall",
    "What agents are sent": "search.context search.receipts pause.pause pause.resume edit.approve edit.pin "
    "edit.unpin edit.unhelpful",
    "Curate": "review.conflicts review.tidy edit.move edit.rename_topic edit.history edit.revert "
    "edit.restore edit.purge scopes.scope",
    "Sessions and documents": "capture.sessions capture.snapshot capture.timeline capture.capture "
    "capture.summarize knowledge.kb knowledge.collection",
    "Machines and teams": "sync.sync sync.export sync.diff sync.share sync.unshare team.team",
    "Upkeep": "health.maintain health.backup health.reembed health.calibrate app.completion",
    "What agents run": "serve.mcp serve.serve serve.hook",
}
_COMMON_OPTIONS = ("--override", "--scope", "--json")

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
    table = [(heading, *path.split(".")) for heading, paths in COMMANDS.items() for path in paths.split()]
    named = [row for row in table if row[2].rstrip("_").replace("_", "-") == wanted]
    for place, (heading, module, name) in enumerate(named or table):
        command = getattr(import_module(f"vmem.cli.{module}"), name)
        if isinstance(command, App):
            command.group, command.sort_key = groups[heading], place
            app.command(command)
        else:
            app.command(command, group=groups[heading], sort_key=place)
    app["--help"].group = app["--version"].group = Group.create_ordered("Options")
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
    while place < len(arguments) and arguments[place].partition("=")[0] in _COMMON_OPTIONS:
        place += 1 if arguments[place] == "--json" or "=" in arguments[place] else 2
    leading, rest = arguments[:place], arguments[place:]
    end = rest.index("--") if "--" in rest else len(rest)
    return [*rest[:end], *leading, *rest[end:]]
