from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

from vmem.errors import AmbiguousIdError, NotFoundError
from vmem.model.ids import MIN_PREFIX_LENGTH
from vmem.text.cleaning import clean
from vmem.text.display import one_line


class _Identified(Protocol):
    @property
    def id(self) -> str: ...


Item = TypeVar("Item", bound=_Identified)


def one_by_prefix(given: str, find: Callable[[str], Sequence[Item]], noun: str, listing: str) -> Item:
    """The one item whose id starts as given. `listing` is the command that shows such ids."""
    prefix = clean(given).lower()
    matches = find(prefix) if len(prefix) >= MIN_PREFIX_LENGTH else []
    if not matches:
        raise NotFoundError(f"No {noun} has the id {one_line(given, 40)!r}. `{listing}` shows their ids.")
    if len(matches) > 1:
        raise AmbiguousIdError(
            f"The id {prefix} could mean any of: {', '.join(item.id for item in matches)}."
        )
    return matches[0]
