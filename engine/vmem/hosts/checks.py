"""Doctor's line for each host that has vmem: whether its hooks can run, and when each last fired."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from vmem.config import jsonc
from vmem.errors import ConfigError, Message
from vmem.hosts import activity, codex_trust, installer, registry
from vmem.hosts.events import text_at
from vmem.hosts.table import HOSTS, Host
from vmem.model.health import Check
from vmem.presentation.words import age


def host_checks() -> list[Check]:
    checks = []
    for agent in registry.agents():
        try:
            if agent.installed:
                checks.append(
                    _fault(HOSTS[agent.name], agent) or Check(agent.title, "green", _activity(agent))
                )
        except ConfigError as error:
            checks.append(Check(agent.title, "yellow", error.message))
    return checks


def _fault(host: Host, agent: registry.Agent) -> Check | None:
    """Return what keeps the host from running vmem, if anything does."""
    program = Path(_program(host, agent))
    if program.is_absolute() and not program.exists():
        detail = Message("It starts {program}, which is gone.", program=program)
        return Check(host.title, "yellow", detail, Message("Run `vmem install {host}`.", host=host.name))
    if host.name == "claude-code" and _json(path := host.home() / "settings.json").get("disableAllHooks"):
        detail = Message("Its hooks are turned off, so no notes arrive.")
        return Check(host.title, "yellow", detail, Message("Remove disableAllHooks from {path}.", path=path))
    if host.name == "codex" and host.hooks:
        trusted = codex_trust.trusted(host.home())
        if events := ", ".join(event for event in host.hooks.events if event not in trusted):
            detail = Message("These hooks are not trusted, so they do not run: {events}.", events=events)
            fix = Message("Run `vmem install codex`, start Codex, and trust vmem's hooks when it asks.")
            return Check(host.title, "yellow", detail, fix)
    return None


def _program(host: Host, agent: registry.Agent) -> str:
    if host.name == "codex":
        return text_at(codex_trust.settings(host.home()), "mcp_servers.vmem.command")
    if not host.gets_notes:
        return text_at(_json(agent.paths[0]), "mcpServers.vmem.command")
    return launch.command[0] if (launch := installer.installed_launch(agent.paths[0])) else ""


def _json(path: Path) -> dict[str, Any]:
    with installer.understanding(path):
        return jsonc.parse(installer.read(path))


def _activity(agent: registry.Agent) -> Message:
    if not agent.gets_notes:
        return Message("It has the tools, and no hooks.")
    if not (fired := activity.last_fired(agent.name)):
        return Message("Its hooks are trusted, and none has fired yet.")
    by_age = defaultdict(list)
    for event in sorted(fired, key=fired.__getitem__, reverse=True):
        by_age[age(fired[event])].append(event)
    times = "; ".join(f"{', '.join(sorted(events))} ({when})" for when, events in by_age.items())
    return Message("Its hooks are trusted. Last fired: {times}.", times=times)
