"""Adapters, built in or not, are entry points. Only the one that the config names is imported."""

import inspect
import os
import re
import sys
from functools import cache
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any

from vmem.config.settings import Adapter
from vmem.config.sources import nearest_hint
from vmem.errors import ConfigError


def installed_adapters(port: str) -> list[str]:
    return sorted(_installed(port))


def is_installed(port: str, name: str) -> bool:
    return name in _built_in(port) or name in _installed(port)


def load_adapter(port: str, name: str) -> Any:
    if not (target := _built_in(port).get(name) or _installed(port).get(name)):
        installed = installed_adapters(port)
        raise ConfigError(
            'There is no {port} named "{name}".{hint} Installed: {installed}.',
            port=port,
            name=name,
            hint=nearest_hint(name, installed),
            installed=", ".join(installed),
        )
    module, _, attribute = target.partition("[")[0].partition(":")
    try:
        loaded = import_module(module.strip())
    except ImportError as error:
        raise ConfigError(
            'The {port} "{name}" cannot be loaded: {reason}. Reinstall it.',
            port=port,
            name=name,
            reason=error,
        ) from error
    return attrgetter(attribute.strip())(loaded) if attribute else loaded


def build_adapter(port: str, adapter: Adapter, **collaborators: object) -> Any:
    """Call the factory in the group `vmem.<port>s` with its options and the collaborators that it names."""
    factory = load_adapter(port, adapter.name)
    parameters = _signature(factory).parameters
    options = parameters.keys() - collaborators.keys()
    wanted = {name: collaborator for name, collaborator in collaborators.items() if name in parameters}
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        for unknown in sorted(adapter.options.keys() - options):
            hint = nearest_hint(unknown, options)
            raise ConfigError(
                'The {port} "{name}" has no option "{unknown}".{hint}',
                port=port,
                name=adapter.name,
                unknown=unknown,
                hint=hint,
            )
    try:
        return factory(**wanted, **adapter.options)
    except (TypeError, ValueError) as error:
        raise ConfigError(
            'The {port} "{name}" has a wrong option: {reason}.', port=port, name=adapter.name, reason=error
        ) from error


@cache
def _signature(factory: Any) -> inspect.Signature:
    return inspect.signature(factory)


@cache
def _installed(port: str) -> dict[str, str]:
    from importlib.metadata import entry_points

    return {point.name: point.value for point in entry_points(group=f"vmem.{port}s")}


@cache
def _built_in(port: str) -> dict[str, str]:
    """Return vmem's own entry points. Reading every package's metadata would double a hook's start-up."""
    section = re.search(rf"(?m)^\[vmem\.{port}s\]([^\[]*)", _own_entry_points())
    return dict(re.findall(r"(\S+) = (\S+)", section[1])) if section else {}


@cache
def _own_entry_points() -> str:
    for folder in filter(os.path.isabs, sys.path):
        for file in Path(folder).glob("vmem_tui-*.dist-info/entry_points.txt"):
            return file.read_text("utf-8")
    return ""
