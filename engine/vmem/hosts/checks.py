"""Doctor's line for each host that has vmem: whether its hooks can run, and when each last fired."""

from collections import defaultdict

from vmem.errors import ConfigError, Message
from vmem.hosts import activity, codex_trust, registry
from vmem.hosts.table import HOSTS
from vmem.model.health import Check
from vmem.presentation.words import age


def host_checks() -> list[Check]:
    return [_check(agent) for agent in registry.agents() if agent.installed]


def _check(agent: registry.Agent) -> Check:
    if not agent.gets_notes:
        return Check(agent.title, "green", Message("It has the tools, and no hooks."))
    try:
        untrusted = codex_trust.untrusted(HOSTS["codex"].home()) if agent.name == "codex" else []
    except ConfigError as error:
        return Check(agent.title, "yellow", str(error))
    if untrusted:
        detail = Message(
            "These hooks are not trusted, so they do not run: {events}.", events=", ".join(untrusted)
        )
        return Check(
            agent.title, "yellow", detail, Message("Start Codex, and trust vmem's hooks when it asks.")
        )
    if not (fired := activity.last_fired(agent.name)):
        return Check(agent.title, "green", Message("Its hooks are trusted, and none has fired yet."))
    by_age = defaultdict(list)
    for event in sorted(fired, key=lambda event: (-fired[event].timestamp(), event)):
        by_age[age(fired[event])].append(event)
    times = "; ".join(f"{', '.join(sorted(events))} ({when})" for when, events in by_age.items())
    return Check(agent.title, "green", Message("Its hooks are trusted. Last fired: {times}.", times=times))
