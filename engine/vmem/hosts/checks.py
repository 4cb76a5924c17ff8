"""Doctor's line for each host that has vmem: whether its hooks can run, and when each last fired."""

from collections import defaultdict
from pathlib import Path

from vmem.errors import ConfigError, Message
from vmem.hosts import activity, registry
from vmem.model.health import Check
from vmem.ports.hosts import Host, all_hosts
from vmem.presentation.words import age


def host_checks() -> list[Check]:
    """Return doctor's line for each host that has vmem: whether its hooks can run, and when each fired."""
    checks = []
    for host, agent in zip(all_hosts(), registry.agents(), strict=True):
        try:
            if agent.installed:
                fault = _moved(host) or host.fault()
                checks.append(
                    Check(host.title, "yellow", *fault)
                    if fault
                    else Check(host.title, "green", _activity(host))
                )
        except ConfigError as error:
            checks.append(Check(host.title, "yellow", error.message))
    return checks


def _moved(host: Host) -> tuple[Message, Message] | None:
    for program in map(Path, registry.started_programs(host)):
        if program.is_absolute() and not program.exists():
            mend = Message("Run `vmem install {host}`.", host=host.name)
            return Message("It starts {program}, which is gone.", program=program), mend
    return None


def _activity(host: Host) -> Message:
    if not host.gets_notes:
        return Message("It has the tools, and no hooks.")
    if not (fired := activity.last_fired(host.name)):
        return Message("Its hooks are trusted, and none has fired yet.")
    by_age = defaultdict(list)
    for event in sorted(fired, key=fired.__getitem__, reverse=True):
        by_age[age(fired[event])].append(event)
    times = "; ".join(f"{', '.join(sorted(events))} ({when})" for when, events in by_age.items())
    return Message("Its hooks are trusted. Last fired: {times}.", times=times)
