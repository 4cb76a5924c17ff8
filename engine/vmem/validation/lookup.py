from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

from vmem.errors import AmbiguousIdError, Message, NotFoundError
from vmem.model.ids import MIN_PREFIX_LENGTH
from vmem.text.cleaning import clean
from vmem.text.display import one_line


class _Identified(Protocol):
    @property
    def id(self) -> str: ...


Item = TypeVar("Item", bound=_Identified)


def one_by_prefix(given: str, find: Callable[[str], Sequence[Item]], noun: str, listing: str) -> Item:
    """Return the one item whose id starts as given. `listing` is the command that shows such ids."""
    prefix = clean(given).lower()
    matches = find(prefix) if len(prefix) >= MIN_PREFIX_LENGTH else []
    if not matches:
        raise NotFoundError(
            "No {noun} has the id {id}. `{listing}` shows their ids.",
            noun=Message(noun),
            id=repr(one_line(given, 40)),
            listing=listing,
        )
    if len(matches) > 1:
        raise AmbiguousIdError(
            "The id {id} could mean any of: {ids}.", id=prefix, ids=", ".join(item.id for item in matches)
        )
    return matches[0]
