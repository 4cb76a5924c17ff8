"""Finds the agents on this machine, and puts vmem into them. Nothing here prints or asks."""

from functools import partial
from pathlib import Path

from msgspec import Struct

from vmem.chat.consent import LENDERS
from vmem.config.paths import Paths, find_program
from vmem.errors import ConfigError, Message, NotFoundError, VmemError
from vmem.hosts import activity, installer
from vmem.hosts.installer import Launch
from vmem.hosts.layouts import plan
from vmem.hosts.table import HOSTS, Host
from vmem.presentation.programs import vmem_command
from vmem.problems import Problems
from vmem.servers.turns import DEADLINE_SECONDS

__all__ = ["HOSTS", "Agent", "agents", "install", "refresh_plugin", "uninstall"]

_UPGRADE_AREA = "Plugin upgrade"


class Agent(Struct, frozen=True):
    """A host, as it stands on this machine."""

    name: str
    title: str
    found: bool
    """Its program is on PATH, or its folder exists."""
    installed: bool
    gets_notes: bool
    """Otherwise it gets only the tools."""
    lends_model: bool
    paths: list[Path]
    """What installing writes or edits."""
    next_step: Message
    problem: str
    """Why a file of the host's cannot be read, if one cannot."""


def agents() -> list[Agent]:
    """Return every host that vmem knows, found or not. No process is started."""
    launch = _launch()
    return [_agent(host, launch) for host in HOSTS.values()]


def install(name: str, deadline: float = DEADLINE_SECONDS) -> Agent:
    host, launch = _host(name), _launch(deadline)
    installer.install(plan(host, launch), launch)
    return _agent(host, launch)


def uninstall(name: str) -> bool:
    """Take vmem out of a host, and return whether it was there."""
    removed = installer.uninstall(plan(_host(name), _launch()))
    activity.forget(name)
    return removed


def refresh_plugin(name: str) -> None:
    """Bring an older plugin up to date, from the server that it started."""
    if not (host := HOSTS.get(name)) or not (folder := plan(host, _launch()).folder):
        return
    problems = Problems(Paths.locate())
    try:
        installer.refresh(partial(plan, host), folder)
    except VmemError as error:
        problems.report(_UPGRADE_AREA, f"{error} Run `vmem install {name}`.")
    else:
        problems.clear(_UPGRADE_AREA)


def _agent(host: Host, launch: Launch) -> Agent:
    setup = plan(host, launch)
    try:
        installed, problem = installer.is_installed(setup), ""
    except ConfigError as error:
        installed, problem = False, str(error)
    found = host.home().is_dir() or bool(find_program(host.program))
    lends = host.name in LENDERS
    return Agent(
        host.name, host.title, found, installed, host.gets_notes, lends, setup.places, host.next_step, problem
    )


def _host(name: str) -> Host:
    if name not in HOSTS:
        raise NotFoundError("No host is named {name}. These are: {hosts}.", name=name, hosts=", ".join(HOSTS))
    return HOSTS[name]


def _launch(deadline: float = DEADLINE_SECONDS) -> Launch:
    return Launch(vmem_command(), deadline)
