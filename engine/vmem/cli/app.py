"""The table of commands, and what becomes of their failures."""

import logging
import os
import sys
from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import Literal

from cyclopts import App, CycloptsError, Group, Parameter

from vmem.cli import (
    backups,
    capture,
    config,
    edit,
    health,
    history,
    install,
    knowledge,
    models,
    pause,
    remember,
    review,
    scopes,
    search,
    sync,
)
from vmem.cli.output import StderrLog, warn
from vmem.errors import VmemError


def completion(shell: Literal["bash", "zsh", "fish", "powershell"], /) -> None:
    """Print the script that completes vmem's commands in a shell.

    Example: `vmem completion bash > ~/.local/share/bash-completion/completions/vmem`
    """
    script = build_app().generate_completion(shell=shell)
    # zsh calls the function that has the file's name, and people name the file _vmem.
    print(script.replace("_cyclopts_vmem", "_vmem"))


COMMANDS: dict[str, Sequence[Callable[..., object]]] = {
    "Remember and recall": (
        remember.remember,
        search.recall,
        search.context,
        search.list_,
        search.show,
        search.receipts,
    ),
    "Curate": (
        *(edit.edit, edit.move, edit.pin, edit.unpin, edit.unhelpful),
        *(edit.forget, edit.restore, edit.purge, history.history, history.revert, history.undo),
        scopes.scope,
    ),
    "Learn from sessions": (
        *(review.inbox, review.conflicts, capture.capture, capture.backfill, capture.summarize),
        *(capture.sessions, capture.snapshot, capture.timeline),
    ),
    "Documents": (knowledge.kb, knowledge.collection),
    "Many machines": (sync.export, sync.diff, sync.import_, sync.sync),
    "Control": (
        pause.pause,
        pause.resume,
        health.doctor,
        health.stats,
        health.maintain,
        backups.backup,
        models.reembed,
        models.calibrate,
        config.config,
        completion,
    ),
    "Connect an agent": install.COMMANDS,
}

log = logging.getLogger(__name__)


def build_app() -> App:
    app = App(
        name="vmem",
        help="Long-term memory for coding agents that you can see and correct. Browse it with vmem-tui."
        '\n\nExample: `vmem remember "Money is stored in integer cents" && vmem recall prices`',
        version=lambda: version("vmem-tui"),
        default_parameter=Parameter(negative=(), show_default=False),
        result_action="return_value",
    )
    for heading, commands in COMMANDS.items():
        group = Group.create_ordered(heading)
        for command in commands:
            if isinstance(command, App):
                command.group = group
                app.command(command)
            else:
                app.command(command, group=group)
    return app


def run(arguments: Sequence[str]) -> int:
    """Exit status 0 is done, 1 is failed and 2 is wrong usage."""
    logger, handler = logging.getLogger("vmem"), StderrLog()
    logger.addHandler(handler)
    try:
        status = build_app()(_command_first(list(arguments)), exit_on_error=False, print_error=False)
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
