"""Adapters, built in or not, are entry points. Only the one that the config names is imported."""

import inspect
from functools import cache
from importlib.metadata import EntryPoints, entry_points
from typing import Any

from vmem.config.settings import Adapter
from vmem.config.sources import nearest_hint
from vmem.errors import ConfigError


def installed_adapters(port: str) -> list[str]:
    return sorted(_entry_points(port).names)


def load_adapter(port: str, name: str) -> Any:
    installed = _entry_points(port)
    if name not in installed.names:
        raise ConfigError(
            f'There is no {port} named "{name}".{nearest_hint(name, installed.names)} '
            f"Installed: {', '.join(sorted(installed.names))}."
        )
    try:
        return installed[name].load()
    except ImportError as error:
        raise ConfigError(f'The {port} "{name}" cannot be loaded: {error}. Reinstall it.') from error


def build_adapter(port: str, adapter: Adapter, **collaborators: object) -> Any:
    """Call the factory in the group `vmem.<port>s` with its options and the collaborators that it names."""
    factory = load_adapter(port, adapter.name)
    parameters = inspect.signature(factory).parameters
    options = parameters.keys() - collaborators.keys()
    wanted = {name: collaborator for name, collaborator in collaborators.items() if name in parameters}
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        for unknown in sorted(adapter.options.keys() - options):
            hint = nearest_hint(unknown, options)
            raise ConfigError(f'The {port} "{adapter.name}" has no option "{unknown}".{hint}')
    try:
        return factory(**wanted, **adapter.options)
    except (TypeError, ValueError) as error:
        raise ConfigError(f'The {port} "{adapter.name}" has a wrong option: {error}.') from error


def _entry_points(port: str) -> EntryPoints:
    return _all_entry_points().select(group=f"vmem.{port}s")


@cache
def _all_entry_points() -> EntryPoints:
    """Listing them reads every installed package's metadata, which is too slow to do for each adapter."""
    found = entry_points()
    return EntryPoints(point for group in found.groups for point in found.select(group=group))
