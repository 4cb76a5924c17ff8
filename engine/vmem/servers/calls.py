"""What an operation is, and what it is given."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_origin, get_type_hints

import msgspec
from msgspec import Struct

from vmem.errors import InvalidInputError
from vmem.model.clock import NO_DEADLINE, Deadline
from vmem.ports.providers import ChatProvider

if TYPE_CHECKING:
    from vmem.engine import Engine

Reply = dict[str, Any]
Ids = Annotated[list[str], msgspec.Meta(min_length=1, max_length=50)]
MAX_REQUEST_BYTES = 8_000_000


class Arguments(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Request(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    arguments: dict[str, Any] = {}
    folder: str | None = None
    """The project. The default is the server's own."""
    session: str | None = None
    transcript: str | None = None
    """Where the host keeps the session. The default is opencode's store."""
    agent: str | None = None
    """A subagent's id. `session` is then that of the main agent."""


@dataclass
class Call:
    open_engine: Callable[[], "Engine"]
    folder: str
    session: str | None
    transcript: str | None = None
    host_chat: ChatProvider | None = None
    """The host's own model, if it lends it."""
    agent: str | None = None
    deadline: Deadline = NO_DEADLINE
    is_lasting: bool = True
    """False in a hook's own process, where no prompt may wait for the model."""

    @cached_property
    def engine(self) -> "Engine":
        """Open the engine on first use, so that an operation can still answer when the store is broken."""
        return self.open_engine()


class Operation(Struct, frozen=True):
    name: str
    arguments: type[Arguments]
    run: Callable[[Call, Any], Reply]
    description: str = ""
    actor: Literal["agent", "person"] = "agent"
    effect: Literal["reads", "adds", "changes"] = "changes"

    def checked(self, given: Mapping[str, Any]) -> Arguments:
        """Return the arguments, accepting what models write: nulls, quoted numbers and lists as strings."""
        lists = _list_fields(self.arguments)
        present = {
            name: _as_list(value) if name in lists and isinstance(value, str) else value
            for name, value in given.items()
            if value is not None
        }
        try:
            return msgspec.convert(present, self.arguments, strict=False)
        except (msgspec.ValidationError, UnicodeError) as error:
            names = ", ".join(self.arguments.__struct_fields__) or "no arguments"
            raise InvalidInputError(f"{error}. {self.name} takes {names}.") from error

    def schema(self) -> dict[str, Any]:
        """Return a JSON Schema with only what helps a model: each of its requests pays for these tokens."""
        full = msgspec.json.schema(self.arguments)["$defs"][self.arguments.__name__]
        properties = {
            name: {"type": "string"}
            | {key: value for key, value in field.items() if key in ("type", "items", "enum", "description")}
            for name, field in full["properties"].items()
        }
        return {"type": "object", "properties": properties, "required": full.get("required", [])}


@cache
def _list_fields(arguments: type[Arguments]) -> set[str]:
    return {name for name, hint in get_type_hints(arguments).items() if get_origin(hint) is list}


def _as_list(text: str) -> list[Any]:
    """Read a string as a JSON array of strings, or else as one item: `[a-z]*.py` and `[404]` are items."""
    # Some models write the array with Python's quotes, or quote the one item.
    for written in (text, text.replace("'", '"'), f"[{text}]"):
        with suppress(ValueError, RecursionError):
            if isinstance(items := json.loads(written), list) and all(isinstance(i, str) for i in items):
                return items
    return [text] if text.strip() else []


def json_object(data: bytes) -> dict[str, Any]:
    if len(data) > MAX_REQUEST_BYTES:
        raise InvalidInputError(f"A request can be at most {MAX_REQUEST_BYTES:,} bytes.")
    try:
        # Not msgspec, which refuses the half of an emoji that JavaScript leaves when it cuts a string.
        value = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(f"The request is not JSON: {error}.") from error
    if not isinstance(value, dict):
        raise InvalidInputError("The request must be a JSON object.")
    return value
