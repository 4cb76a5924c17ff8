"""Putting vmem inside an agent. Each command imports its own server or installer."""

import time
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import CycloptsError, Parameter, validators

from vmem.cli.output import say, warn
from vmem.config.paths import Paths
from vmem.errors import ConfigError
from vmem.presentation.documents import to_json
from vmem.servers.turns import DEADLINE_SECONDS

if TYPE_CHECKING:
    from vmem.hosts.installer import Launch

Seconds = Annotated[float, Parameter(validator=validators.Number(gte=0.5, lte=120))]
Host = Literal["opencode", "claude-code", "cursor", "windsurf", "continue"]


def install(
    host: Host | None = None,
    /,
    *,
    list_hosts: Annotated[bool, Parameter(name="--list")] = False,
    deadline: Seconds = DEADLINE_SECONDS,
    json: bool = False,
) -> None:
    """Put vmem inside an agent, for all of your projects. It is safe to repeat.

    Example: `vmem install opencode`

    Args:
        host: The agent.
        list_hosts: Show the hosts, and which of them have vmem.
        deadline: The seconds that a prompt may wait for its notes. The default is 2.
        json: Print JSON.
    """
    from vmem.hosts import installer, registry

    if list_hosts == (host is not None):
        raise CycloptsError(msg=f"Give either a host ({', '.join(registry.HOSTS)}) or --list.")
    if host is None:
        _list_hosts(json)
        return
    launch = _launch(deadline)
    setup = registry.HOSTS[host](launch)
    installer.install(setup, launch)
    if json:
        print(to_json({"host": host, "installed": True, "paths": setup.places}))
    else:
        say(f"Installed in {host}. Restart it to begin.", *(f"  {path}" for path in setup.places))


def uninstall(host: Host, /, *, json: bool = False) -> None:
    """Take vmem out of an agent. Your memories stay.

    Example: `vmem uninstall opencode`

    Args:
        host: The agent.
        json: Print JSON.
    """
    from vmem.hosts import installer, registry

    removed = installer.uninstall(registry.HOSTS[host](_launch()))
    if json:
        print(to_json({"host": host, "installed": False, "removed": removed}))
    else:
        say(
            f"Removed from {host}. Your memories are kept."
            if removed
            else f"vmem was not installed in {host}."
        )


def mcp(
    *,
    folder: str | None = None,
    ask_folder: bool = False,
    host: str = "mcp",
    deadline: Seconds = DEADLINE_SECONDS,
) -> None:
    """Serve the memory tools over MCP, on standard input and output.

    Example: `vmem mcp --folder ~/code/shop`

    Args:
        folder: The project. The default is the current folder.
        ask_folder: Have the agent name the project in each call, for a client that cannot.
        host: The name recorded as the origin of what is saved.
        deadline: The seconds that Claude Code's prompt hook may take. The default is 2.
    """
    from vmem.hosts.launch import run_mcp

    run_mcp(host, folder, ask_folder=ask_folder, allowed_seconds=deadline)


def serve(
    *,
    stdio: bool = False,
    http: bool = False,
    port: int = 8763,
    no_token: bool = False,
    folder: str | None = None,
    host: str | None = None,
) -> None:
    """Serve the operations to a plugin or a script.

    Example: `vmem serve --http`

    Args:
        stdio: As JSON lines on standard input and output.
        http: As a JSON API and MCP, on 127.0.0.1 only.
        port: The default is 8763; 0 takes any free port.
        no_token: Let every user and program on this machine in, without the token.
        folder: The project, for requests that name none. The default is the current folder.
        host: The name recorded as the origin of what is saved. It is not an address.
    """
    if stdio == http:
        raise CycloptsError(msg="Give either --stdio or --http.")
    if stdio:
        from vmem.hosts.launch import run_stdio

        run_stdio(host or "stdio", folder)

    from vmem.servers.http_server import serve_http, stored_token
    from vmem.servers.service import Service

    token_file = Paths.locate().data / "http-token"
    token = None if no_token else stored_token(token_file)
    access = f"The token is in {token_file}" if token else "No token is needed."
    service = Service(host or "http", folder)
    service.start_maintenance()
    try:
        serve_http(service, port, token, lambda address: warn(f"Listening on {address} {access}"))
    finally:
        service.close()


def hook(*, deadline: Seconds = DEADLINE_SECONDS) -> None:
    """Answer one Claude Code hook event from standard input. It always exits with 0.

    Example: `vmem hook < event.json`

    Args:
        deadline: The seconds that it may take. The default is 2.
    """
    from vmem.hosts.launch import run_hook

    run_hook(time.time() + deadline)


def _launch(deadline: float = DEADLINE_SECONDS) -> "Launch":
    from vmem.hosts.installer import Launch
    from vmem.presentation.programs import vmem_command

    return Launch(vmem_command(), deadline)


def _list_hosts(as_json: bool) -> None:
    from vmem.hosts import installer, registry

    rows, lines = [], []
    for host, plan in registry.HOSTS.items():
        setup = plan(_launch())
        try:
            installed = installer.is_installed(setup)
        except ConfigError as error:
            warn(str(error))
            installed = False
        rows.append({"host": host, "installed": installed, "paths": setup.places})
        lines.append(f"{host:<13}{'installed' if installed else 'not installed':<15}{setup.places[0]}")
    if as_json:
        print(to_json(rows))
    else:
        say(*lines)


COMMANDS = (install, uninstall, mcp, serve, hook)
