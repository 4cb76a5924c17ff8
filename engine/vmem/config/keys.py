"""The settings as a flat table of dotted keys."""

from collections.abc import Iterator
from typing import Annotated, Any, get_args, get_origin

from msgspec import Struct, structs

from vmem.config.settings import Section, Settings


class Key(Struct, frozen=True):
    name: str
    type: Any
    default: Any

    @property
    def entry_type(self) -> Any:
        """Return the type of the values, if this key holds a table whose names the user chooses."""
        table = bare(self.type)
        return get_args(table)[1] if get_origin(table) is dict else None

    @property
    def variable(self) -> str:
        return f"VMEM_{self.name.removesuffix('.name').replace('.', '_').upper()}"


def bare(annotation: Any) -> Any:
    return get_args(annotation)[0] if get_origin(annotation) is Annotated else annotation


def _keys(section: Section, prefix: str) -> Iterator[Key]:
    for info in structs.fields(section):
        value = getattr(section, info.name)
        if isinstance(value, Section):
            yield from _keys(value, f"{prefix}{info.name}.")
        else:
            yield Key(prefix + info.name, info.type, value)


KEYS = {key.name: key for key in _keys(Settings(), "")}
