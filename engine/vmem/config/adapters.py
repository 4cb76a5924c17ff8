"""Adapters, built in or not, are entry points. Only the one that the config names is imported."""

import inspect
from importlib.metadata import entry_points
from typing import Any

from vmem.config.settings import Adapter
from vmem.config.sources import nearest_hint
from vmem.errors import ConfigError


def build_adapter(port: str, adapter: Adapter, **collaborators: object) -> Any:
    """Call the factory in the group `vmem.<port>s` with its options and the collaborators that it names."""
    installed = entry_points(group=f"vmem.{port}s")
    if adapter.name not in installed.names:
        raise ConfigError(
            f'There is no {port} named "{adapter.name}".{nearest_hint(adapter.name, installed.names)} '
            f"Installed: {', '.join(sorted(installed.names))}."
        )
    try:
        factory = installed[adapter.name].load()
    except ImportError as error:
        raise ConfigError(f'The {port} "{adapter.name}" cannot be loaded: {error}. Reinstall it.') from error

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
