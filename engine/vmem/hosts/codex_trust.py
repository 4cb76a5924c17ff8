"""Codex's record of the hooks that its user trusts. vmem reads and removes its own, and never adds one."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct

from vmem.config import jsonc
from vmem.hosts import installer, toml_tables

HOOKS = "hooks.json"
SETTINGS = "config.toml"
MARK = " hook --host codex "


class Trust(Struct, frozen=True):
    """An edit of config.toml that drops the trust in each hook of vmem's that changes or goes."""

    home: Path
    groups: Mapping[str, Any]
    """Each event's hook, as it is to be installed."""

    @property
    def path(self) -> Path:
        return self.home / SETTINGS

    def added_to(self, text: str) -> str:
        for event, group, record in _installed(self.home):
            text = text if group == self.groups.get(event) else record.removed_from(text)
        return text

    def removed_from(self, text: str) -> str:
        return Trust(self.home, {}).added_to(text)


def settings(home: Path) -> dict[str, Any]:
    with installer.understanding(home / SETTINGS):
        return toml_tables.parse(installer.read(home / SETTINGS))


def trusted(home: Path) -> set[str]:
    """Return the events at which Codex will run vmem's hook."""
    found = settings(home)
    states = {event: jsonc.entries_at(found, record.names) or {} for event, _, record in _installed(home)}
    return {
        event for event, state in states.items() if "trusted_hash" in state and state.get("enabled", True)
    }


def _installed(home: Path) -> Iterator[tuple[str, Any, toml_tables.Table]]:
    """Yield each of vmem's hooks, with its event and the table that records trust in it."""
    with installer.understanding(home / HOOKS):
        events = jsonc.parse(installer.read(home / HOOKS)).get("hooks")
    for event, groups in events.items() if isinstance(events, dict) else ():
        for position, group in enumerate(groups if isinstance(groups, list) else ()):
            if MARK in json.dumps(group):
                key = f"{home / HOOKS}:{re.sub('(?<=.)(?=[A-Z])', '_', event).lower()}:{position}:0"
                yield event, group, toml_tables.Table(home / SETTINGS, ("hooks", "state", key))
