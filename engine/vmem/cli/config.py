import json

from cyclopts import App

from vmem.cli.options import COMMON, Common
from vmem.cli.output import warn
from vmem.config.layers import load_config
from vmem.config.paths import Paths
from vmem.config.reference import json_schema, write_default_file
from vmem.presentation.documents import to_json

config = App(
    name="config", help="Show each setting and where its value came from.\n\nExample: `vmem config init`"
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

    Example: `vmem show 4bdf699c`
    """
    path = write_default_file(Paths.locate())
    common.report({"path": path}, [str(path)])


@config.command
def schema(*, common: Common = COMMON) -> None:
    """Print the JSON Schema of a config file."""
    common.report(json_schema(), [json.dumps(json_schema(), indent=2)])
