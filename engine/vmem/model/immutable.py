"""A frozen dataclass that is quick to define and to build.

`dataclass(frozen=True)` compiles six methods for each class, which took a quarter of a hook's start. This
compiles one and shares the rest, and leaves it to the type checker to forbid assignment.
"""

from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

Class = TypeVar("Class")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def immutable(cls: type[Class]) -> type[Class]:
    cls.__doc__ = cls.__doc__ or cls.__name__  # Or `dataclass` works out the signature, to use as one.
    made: Any = dataclass(cls, slots=True, eq=False, repr=False)
    values = attrgetter(*(each.name for each in fields(made)))
    made.__eq__ = lambda a, b: values(a) == values(b) if type(a) is type(b) else NotImplemented
    made.__hash__ = lambda a: hash(values(a))
    made.__repr__ = _described
    return made  # type: ignore[no-any-return]


def _described(instance: Any) -> str:
    shown = (f"{each.name}={getattr(instance, each.name)!r}" for each in fields(instance) if each.repr)
    return f"{type(instance).__qualname__}({', '.join(shown)})"
