"""The commands that show and change settings."""

import json
from typing import Annotated

from cyclopts import App, Parameter

from vmem.cli.options import COMMON, Common
from vmem.cli.output import warn
from vmem.config.editing import json_schema, write_default_file
from vmem.config.layers import load_config
from vmem.config.paths import Paths
from vmem.presentation.documents import to_json

config = App(
    name="config",
    help="Show each setting and where its value came from.\n\nExample: `vmem config set ui.theme light`",
)


@config.default
def show(*, common: Common = COMMON) -> None:
    loaded = load_config(overrides=common.override)
    for warning in loaded.warnings:
        warn(warning)
    paths = {"config": loaded.paths.config_file, "data": loaded.paths.data, "log": loaded.paths.log_file}
    settings = [(f"{value.key} = {to_json(value.value)}", value.source) for value in loaded.values]
    common.report(
        {"values": {v.key: {"value": v.value, "source": v.source} for v in loaded.values}, "paths": paths},
        [
            *(f"{setting:<46}  ({source})" for setting, source in settings),
            "",
            *(f"{name:<8}{path}" for name, path in paths.items()),
        ],
    )


@config.command
def init(*, common: Common = COMMON) -> None:
    """Write a config file with every setting explained, unless you have one, and print its path.

    Example: `vmem config init`
    """
    path = write_default_file(Paths.locate())
    common.report({"path": path}, [str(path)])


@config.command(name="set")
def set_(
    key: str, value: Annotated[str, Parameter(allow_leading_hyphen=True)], /, *, common: Common = COMMON
) -> None:
    """Change a setting in your config file, keeping its comments.

    Example: `vmem config set injection.budget_tokens 1500`

    Args:
        key: A setting, as `vmem config` lists it.
        value: Text, a number, true, false or JSON.
    """
    from vmem.engine.standalone import change_setting

    path = change_setting(key, value)
    values = [v for v in load_config(overrides=common.override).values if f"{v.key}.".startswith(f"{key}.")]
    for overridden in (v for v in values if v.source not in (str(path), "default")):
        warn(f"Here, {overridden.key} comes from {overridden.source}, which takes precedence.")
    common.report({"key": key, "path": path}, [f"Set {key} in {path}."])


@config.command
def schema(*, common: Common = COMMON) -> None:
    """Print the JSON Schema of a config file."""
    common.report(json_schema(), [json.dumps(json_schema(), indent=2)])
