"""The commands that agents and scripts run. Each imports its own server."""

from typing import Annotated

from cyclopts import CycloptsError, Parameter, validators

from vmem.cli.hook import DEADLINE_SECONDS, run_hook
from vmem.cli.output import warn
from vmem.config.paths import Paths

Seconds = Annotated[float, Parameter(validator=validators.Number(gte=0.5, lte=120))]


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

    from vmem.hosts.launch import run_http
    from vmem.servers.http_server import stored_token

    token_file = Paths.locate().data / "http-token"
    token = None if no_token else stored_token(token_file)
    access = f"The token is in {token_file}" if token else "No token is needed."
    run_http(host or "http", folder, port, token, lambda address: warn(f"Listening on {address} {access}"))


def hook(
    *,
    host: str = "claude-code",
    event: str = "",
    home: str | None = None,
    deadline: Seconds = DEADLINE_SECONDS,
) -> None:
    """Answer one hook event of an agent from standard input. A failure of vmem never stops the agent.

    Example: `vmem hook < event.json`

    Args:
        host: The agent that sends the event. The default is claude-code.
        event: The event's name, for an agent whose input does not give it.
        home: The value of VMEM_HOME, for an agent that does not pass on its environment.
        deadline: The seconds that it may take. The default is 2.
    """
    run_hook(host, event, deadline, home)
