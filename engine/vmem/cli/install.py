"""Puts vmem inside an agent. Each command imports the installer only when it runs."""

import os
import sys
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import CycloptsError, Parameter, validators

from vmem.cli.hook import DEADLINE_SECONDS
from vmem.cli.output import agrees, confirm, say, warn
from vmem.config.adapters import installed_adapters
from vmem.config.paths import Paths
from vmem.errors import ConfigError, NotFoundError
from vmem.policy import must_be_person
from vmem.presentation.documents import to_json

if TYPE_CHECKING:
    from vmem.chat.consent import Consents
    from vmem.model.revision import Caller

Seconds = Annotated[float, Parameter(validator=validators.Number(gte=0.5, lte=120))]
if TYPE_CHECKING:
    HostName = str
else:
    HostName = Literal[tuple(installed_adapters("host"))]


def install(
    host: HostName | None = None,
    /,
    *,
    list_hosts: Annotated[bool, Parameter(name="--list")] = False,
    learn: Annotated[bool | None, Parameter(negative="--no-learn")] = None,
    yes: Annotated[bool, Parameter(name=["--yes", "-y"])] = False,
    deadline: Seconds = DEADLINE_SECONDS,
    json: bool = False,
) -> int:
    """Put vmem inside your agents, for all of your projects. It is safe to repeat.

    Example: `vmem install opencode`

    Args:
        host: The agent. The default is all that are found on this machine.
        list_hosts: Show the hosts, and which of them have vmem.
        learn: Whether vmem may use the agent's model to learn. It asks once; without a terminal, it is no.
        yes: With no host, install in all that are found, without asking.
        deadline: The seconds that a prompt may wait for its notes. The default is 2.
        json: Print JSON.
    """
    if list_hosts:
        if host:
            raise CycloptsError(msg="Give a host or --list, not both.")
        _list_hosts(json)
        return 0
    if learn:
        must_be_person(_caller(), "let vmem use an agent's model")
    names = [host] if host else _agreed_hosts(quiet=json, already_agreed=yes)
    done = []
    for name in names:
        try:
            done.append(_install(name, deadline, learn, quiet=json))
        except ConfigError as error:
            if host:
                raise
            warn(str(error))  # One host's broken file does not keep vmem out of the others.
    if json:
        print(to_json(done[0] if host else done))
    return int(len(done) < len(names))


def uninstall(host: HostName, /, *, json: bool = False) -> None:
    """Take vmem out of an agent. Your memories stay.

    Example: `vmem uninstall opencode`

    Args:
        host: The agent.
        json: Print JSON.
    """
    from vmem.hosts import registry

    removed = registry.uninstall(host)
    _consents().forget(host)
    if json:
        print(to_json({"host": host, "installed": False, "removed": removed}))
    else:
        say(
            f"Removed from {host}. Your memories are kept."
            if removed
            else f"vmem was not installed in {host}."
        )


def _agreed_hosts(*, quiet: bool, already_agreed: bool) -> list[str]:
    """Show what installing in each agent on this machine would touch, and ask."""
    from vmem.hosts import registry

    if not (found := [agent for agent in registry.agents() if agent.found]):
        raise NotFoundError(
            f"No agent was found on this machine. Name one: {', '.join(installed_adapters('host'))}."
        )
    if not (quiet or already_agreed):
        say("vmem would write or edit these:")
        for agent in found:
            remarks = [
                "" if agent.gets_notes else " (tools only)",
                ", installed already" if agent.installed else "",
            ]
            say(agent.title + "".join(remarks), *(f"  {path}" for path in agent.paths))
    confirm(f"Install in {', '.join(agent.title for agent in found)}?", already_agreed=already_agreed)
    return [agent.name for agent in found]


def _install(host: str, deadline: float, learn: bool | None, *, quiet: bool) -> dict[str, object]:
    from vmem.hosts import registry

    agent = registry.install(host, deadline)
    if not quiet:
        say(f"Installed in {host}. {agent.next_step}", *(f"  {path}" for path in agent.paths))
    if not agent.gets_notes and os.environ.get("VMEM_DATABASE_URL"):
        warn(f"{agent.title} may not see VMEM_DATABASE_URL. Put the address in {Paths.locate().config_file}.")
    if learn and not agent.lends_model:
        warn(f"{agent.title} has no safe way to lend its model, so --learn does nothing there.")
    learns = agent.lends_model and _may_learn(host, learn, may_ask=not quiet)
    if agent.lends_model and not quiet:
        say(
            f"vmem learns with {agent.title}'s model. To stop that: vmem install {host} --no-learn"
            if learns
            else f"vmem does not use {agent.title}'s model. To allow it: vmem install {host} --learn"
        )
    return {"host": host, "installed": True, "paths": agent.paths, "learn": learns}


def _may_learn(host: str, answer: bool | None, *, may_ask: bool) -> bool:
    """Record the answer, or ask a person who has given none. Return whether the host's model may be used."""
    consents = _consents()
    offer = consents.offer(host)
    if (
        answer is None
        and offer.answer is None
        and may_ask
        and sys.stdin.isatty()
        and _caller().actor == "person"
    ):
        say("", offer.sends, offer.costs)
        answer = agrees(offer.question)
    if answer is not None:
        consents.record(host, answer)
    return bool(consents.answer(host))


def _consents() -> "Consents":
    from vmem.chat.consent import Consents
    from vmem.config.layers import load_config
    from vmem.config.settings import Settings

    try:
        settings = load_config().settings
    except ConfigError:  # A broken config must not stop an uninstall. Only the question's wording needs it.
        settings = Settings()
    return Consents(Paths.locate(), _caller(), settings)


def _caller() -> "Caller":
    from vmem.model.authorship import shell_actor
    from vmem.model.revision import Caller

    return Caller(shell_actor(), "cli")


def _list_hosts(as_json: bool) -> None:
    from vmem.hosts import registry

    agents = registry.agents()
    for agent in agents:
        if agent.problem:
            warn(agent.problem)
    if as_json:
        print(
            to_json(
                [
                    {"host": a.name, "installed": a.installed, "found": a.found, "paths": a.paths}
                    for a in agents
                ]
            )
        )
        return
    for agent in agents:
        say(f"{agent.name:<13}{'installed' if agent.installed else 'not installed':<15}{agent.paths[0]}")
