"""Puts vmem inside agents, and takes it out. Each command imports the installer only when it runs."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import CycloptsError, Parameter

from vmem.cli.hook import DEADLINE_SECONDS
from vmem.cli.output import answer_to, confirm, say, warn
from vmem.cli.serve import Seconds
from vmem.config.adapters import installed_adapters
from vmem.config.paths import Paths
from vmem.errors import ConfigError, InvalidInputError, NotFoundError, VmemError
from vmem.model.authorship import shell_caller
from vmem.policy import must_be_person
from vmem.presentation.documents import to_json

if TYPE_CHECKING:
    from vmem.chat.consent import ConsentOffer, Consents
    from vmem.config.settings import Settings
    from vmem.engine import Engine
    from vmem.hosts.registry import Agent

    HostName = str
else:
    HostName = Literal[tuple(installed_adapters("host"))]

Yes = Annotated[bool, Parameter(name=["--yes", "-y"])]
_KEEPS_NOTES = "claude-code"


def install(
    host: HostName | None = None,
    /,
    *,
    list_hosts: Annotated[bool, Parameter(name="--list")] = False,
    learn: Annotated[bool | None, Parameter(negative="--no-learn")] = None,
    yes: Yes = False,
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
    from vmem.hosts import registry

    if list_hosts:
        if host:
            raise CycloptsError(msg="Give a host or --list, not both.")
        _list_hosts(registry.agents(), json)
        return 0
    if learn:
        must_be_person(shell_caller("cli"), "let vmem use an agent's model")
    if not (agents := [a for a in registry.agents() if a.name == host or (a.found and not host)]):
        names = ", ".join(installed_adapters("host"))
        raise NotFoundError(f"No agent was found on this machine. Name one: {names}.")
    consents = _consents()
    may_ask = not json and sys.stdin.isatty() and shell_caller("cli").actor == "person"
    lenders = [agent.name for agent in agents if agent.lends_model and may_ask and learn is None]
    offers = [offer for offer in map(consents.offer, lenders) if offer.answer is None]
    notes_folder = _unfollowed_notes(agents) if may_ask else None
    agreed = _ask(agents, offers, notes_folder, is_settled=bool(host or yes), quiet=json)
    answers = {offer.host: agreed for offer in offers}
    done = []
    for agent in agents:
        try:
            registry.install(agent.name, deadline)
        except ConfigError as error:
            if host:
                raise
            warn(str(error))  # One host's broken file does not keep vmem out of the others.
            continue
        if agent.lends_model and (answer := answers.get(agent.name, learn)) is not None:
            consents.record(agent.name, answer)
        learns = bool(consents.answer(agent.name))
        _report(agent, asked_to_learn=bool(learn), learns=learns, quiet=json, with_paths=bool(host or yes))
        done.append({"host": agent.name, "installed": True, "paths": agent.paths, "learn": learns})
    if json:
        print(to_json(done[0] if host else done))
    elif done:
        _with_engine(lambda engine: _go_on(engine, notes_folder if agreed else None, bool(learn or agreed)))
    return int(len(done) < len(agents))


def uninstall(host: HostName | None = None, /, *, yes: Yes = False, json: bool = False) -> int:
    """Take vmem out of your agents. Your memories stay.

    Example: `vmem uninstall opencode`

    Args:
        host: The agent. The default is all that have vmem.
        yes: With no host, take it out of them all, without asking.
        json: Print JSON.
    """
    from vmem.hosts import registry

    agents = [a for a in registry.agents() if a.name == host or ((a.installed or a.problem) and not host)]
    if agents and not host:
        if not (json or yes):
            say("vmem would take itself out of these:", *(line for a in agents for line in _described(a)))
        confirm(f"Uninstall from {_titles(agents)}?", already_agreed=yes)
    done, lines = [], [] if agents else ["vmem is not installed in any agent."]
    for agent in agents:
        try:
            removed = registry.uninstall(agent.name)
        except ConfigError as error:
            if host:
                raise
            warn(str(error))
            continue
        _consents().forget(agent.name)
        if agent.name == _KEEPS_NOTES and removed:
            _with_engine(lambda engine: engine.claude_memory.stop())
        done.append({"host": agent.name, "installed": False, "removed": removed})
        gone = f"Removed from {agent.title}. Your memories are kept."
        lines.append(gone if removed else f"{agent.title} did not have vmem.")
    if json:
        print(to_json(done[0] if host else done))
    else:
        say(*lines)
    return int(len(done) < len(agents))


def _ask(
    agents: Sequence["Agent"],
    offers: Sequence["ConsentOffer"],
    notes: Path | None,
    *,
    is_settled: bool,
    quiet: bool,
) -> bool | None:
    """Explain, and ask one question. Return the answer to the offers, or raise if nothing is to be installed.

    With `is_settled`, the person has already said to install.
    """
    if not (is_settled or quiet):
        say("vmem would write or edit these:", *(line for agent in agents for line in _described(agent)), "")
    if not quiet:
        when = "at once, marked unreviewed" if _settings().learning.use_unreviewed else "once you approve it"
        say(f"What vmem learns from your words is used {when}, and reaches the project's other agents.")
    if offers:
        say("", "It learns far more if your agents' own models read your sessions:")
        say(*(f"  {offer.terms}" for offer in offers), offers[0].sends, offers[0].costs)
    if notes:
        say("", f"Claude Code keeps notes of its own in {notes}. vmem can give them to your other agents.")
    wishes = " and ".join(["use those models"] * bool(offers) + ["follow those notes"] * bool(notes))
    if is_settled:
        answer = answer_to(f"May vmem {wishes}? [y/N]") if wishes else None
        return None if answer is None else answer == "y"
    if not wishes:
        confirm(f"Install in {_titles(agents)}?", already_agreed=False)
        return None
    answer = answer_to(f"Install, and let vmem {wishes}? [y]es, [i]nstall only, [N]o")
    if answer not in ("y", "i"):
        raise InvalidInputError("Nothing was changed.")
    return answer == "y"


def _report(agent: "Agent", *, asked_to_learn: bool, learns: bool, quiet: bool, with_paths: bool) -> None:
    if not agent.gets_notes and os.environ.get("VMEM_DATABASE_URL"):
        warn(f"{agent.title} may not see VMEM_DATABASE_URL. Put the address in {Paths.locate().config_file}.")
    if asked_to_learn and not agent.lends_model:
        warn(f"{agent.title} has no safe way to lend its model, so --learn does nothing there.")
    if quiet:
        return
    say(
        f"Installed in {agent.title}. {agent.next_step}", *(f"  {path}" for path in agent.paths if with_paths)
    )
    if learns:
        say(f"  vmem learns with its model. To stop that: vmem install {agent.name} --no-learn")
    elif agent.lends_model:
        say(f"  vmem does not use its model. To allow that: vmem install {agent.name} --learn")


def _go_on(engine: "Engine", notes: Path | None, was_lent: bool) -> None:
    """Import Claude Code's notes if that was agreed, and name the next steps."""
    from vmem.cli.capture import reread_offer

    if notes:
        say(f"Notes imported from Claude Code's memory: {engine.claude_memory.follow(notes)}.")
    say("", "Next, in each project:", "  vmem backfill    reads its past sessions")
    if files := engine.followed_files.on_offer():
        say(f"  vmem import .    imports its rule files, here {', '.join(files[:3])}")
    else:
        say("  vmem import .    imports its rule files, if it has an AGENTS.md or the like")
    say(*reread_offer(len(engine.learner.worth_rereading()) if was_lent else 0))


def _unfollowed_notes(agents: Sequence["Agent"]) -> Path | None:
    """Return the folder of Claude Code's own memories, if that is to be offered."""
    from vmem.ports.hosts import find_host

    if not (_KEEPS_NOTES in (agent.name for agent in agents) and (host := find_host(_KEEPS_NOTES))):
        return None
    is_open = _with_engine(lambda engine: not engine.claude_memory.is_followed())
    return host.home() / "projects" if is_open else None


def _with_engine(work: Callable[["Engine"], object]) -> object:
    """Do what needs the store. One that cannot be opened stops no installation."""
    from vmem.engine import Engine

    try:
        with Engine.open(caller=shell_caller("cli"), download=False) as engine:
            return work(engine)
    except VmemError as error:
        warn(str(error))
        return None


def _settings() -> "Settings":
    from vmem.config.layers import load_config
    from vmem.config.settings import Settings

    with suppress(ConfigError):  # A broken config must not stop an uninstall. Only the wording needs it.
        return load_config().settings
    return Settings()


def _consents() -> "Consents":
    from vmem.chat.consent import Consents

    return Consents(Paths.locate(), shell_caller("cli"), _settings())


def _titles(agents: Sequence["Agent"]) -> str:
    return ", ".join(agent.title for agent in agents)


def _described(agent: "Agent") -> list[str]:
    return [agent.title + " (tools only)" * (not agent.gets_notes), *(f"  {path}" for path in agent.paths)]


def _list_hosts(agents: Sequence["Agent"], as_json: bool) -> None:
    for agent in agents:
        if agent.problem:
            warn(agent.problem)
    rows = [{"host": a.name, "installed": a.installed, "found": a.found, "paths": a.paths} for a in agents]
    lines = [f"{a.name:<13}{'installed' if a.installed else 'not installed':<15}{a.paths[0]}" for a in agents]
    if as_json:
        print(to_json(rows))
    else:
        say(*lines)
