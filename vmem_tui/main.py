"""The `vmem-tui` command."""

import gc
import os
import signal
import sys
from contextlib import ExitStack, suppress
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from vmem.errors import StoreUnreachableError, VmemError
from vmem.text.display import visible

if TYPE_CHECKING:
    from vmem_tui.app import VmemApp


def run(
    file: str | None = None,
    /,
    *,
    scope: str | None = None,
    demo: bool = False,
    split: bool = False,
    override: tuple[str, ...] = (),
) -> None:
    """Browse, search and correct what your coding agents remember.

    Example: `vmem-tui laptop.memdb`

    Args:
        file: Open straight into the review of this export, or of another tool's memories.
        scope: Open on this scope instead of the current folder's.
        demo: Open a throwaway store of sample memories.
        split: Open in a new pane beside this one: in tmux, zellij, WezTerm, kitty, iTerm2 or Windows
            Terminal.
        override: KEY=VALUE: change one setting for this run. Can be repeated.
    """
    overrides = [*override, *([] if scope is None else [f"scope={scope}"])]
    if split:
        arguments = [*(f"--override={each}" for each in override), *(["--demo"] if demo else [])]
        arguments += [str(Path(file).absolute())] if file else []
        _open_beside([*arguments, *([] if scope is None else [f"--scope={scope}"])], overrides)
        return

    from vmem.config.layers import load_config
    from vmem.engine import Engine
    from vmem.servers.shared_model import shared_embedder
    from vmem_tui.app import VmemApp
    from vmem_tui.workbench import CALLER

    with ExitStack() as opened:
        config = load_config(overrides=overrides)
        if demo:
            from vmem_tui.demo.store import demo_engine

            engine = opened.enter_context(demo_engine(config, scope))
        else:
            embedder = shared_embedder(config, may_hold=False)
            engine = opened.enter_context(
                Engine.open(overrides=overrides, caller=CALLER, download=False, embedder=embedder)
            )
        with suppress(StoreUnreachableError):  # The app says so, and keeps trying.
            engine.scopes.find()  # An impossible scope name is refused here, on the plain terminal.
        app = VmemApp(engine, config, demo=demo, review=file)
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            raise VmemError("It needs a terminal. In a script, use the `vmem` command.")
        _on_signals(terminate=lambda *_: app.exit(), hang_up=lambda *_: _leave(app, opened))
        app.run()
        _leave(app, opened)


def _open_beside(arguments: list[str], overrides: list[str]) -> None:
    from vmem.config.layers import load_config
    from vmem.presentation.splits import open_split

    load_config(overrides=overrides)  # In the new pane, a refusal would vanish before it could be read.
    if open_split(arguments, str(Path.cwd())) is None:
        raise VmemError(
            "This terminal cannot be split. Run vmem-tui in a second window, or use tmux, zellij, WezTerm, "
            "kitty, iTerm2 or Windows Terminal."
        )


def _on_signals(terminate: "signal._HANDLER", hang_up: "signal._HANDLER") -> None:
    signal.signal(signal.SIGTERM, terminate)
    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, hang_up)


def _leave(app: "VmemApp", opened: ExitStack) -> NoReturn:
    # A handler that ran from here on would wait for a lock that this call holds.
    _on_signals(signal.SIG_IGN, signal.SIG_IGN)
    failures = app.workbench.finish(on_wait=lambda: _say("Finishing a write…"))
    opened.close()
    for failure in failures:
        _say(failure)
    # Every write is done. A normal exit would wait for a download, or abort inside the model's threads.
    os._exit(1 if failures else app.return_code or 0)


def _say(message: str) -> None:
    with suppress(OSError):  # The terminal may be gone.
        print(f"vmem-tui: {visible(message)}", file=sys.stderr, flush=True)


def _parse_and_run() -> None:
    import cyclopts

    command = cyclopts.App(
        name="vmem-tui",
        version=lambda: version("vmem-tui"),
        default_parameter=cyclopts.Parameter(negative=()),
    )
    command.default(run)
    try:
        command(exit_on_error=False)
    except cyclopts.CycloptsError:
        sys.exit(2)


def main() -> None:
    gc.set_threshold(50_000)  # The default spends a tenth of the start looking for garbage among modules.
    try:
        # The usual start has nothing to parse, and does not wait for the parser to load.
        (_parse_and_run if sys.argv[1:] else run)()
    except VmemError as error:
        _say(str(error))
        sys.exit(1)
