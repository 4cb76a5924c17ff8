"""What an operation is, and what it is given."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from vmem.errors import InvalidInputError
from vmem.ports.providers import ChatProvider

if TYPE_CHECKING:
    from vmem.engine import Engine

Reply = dict[str, Any]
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


@dataclass
class Call:
    open_engine: Callable[[], "Engine"]
    folder: str
    session: str | None
    transcript: str | None = None
    host_chat: ChatProvider | None = None
    """The host's own model, if it lends it."""

    @cached_property
    def engine(self) -> "Engine":
        """Opened on first use, so that an operation can still answer when the store is broken."""
        return self.open_engine()


@dataclass(frozen=True, slots=True)
class Operation:
    name: str
    arguments: type[Arguments]
    run: Callable[[Call, Any], Reply]
    description: str = ""
    actor: Literal["agent", "person"] = "agent"
    read_only: bool = False

    def checked(self, given: Mapping[str, Any]) -> Arguments:
        """Models write null for what they leave out, and quote numbers, so both are accepted."""
        present = {name: value for name, value in given.items() if value is not None}
        try:
            return msgspec.convert(present, self.arguments, strict=False)
        except (msgspec.ValidationError, UnicodeError) as error:
            names = ", ".join(self.arguments.__struct_fields__) or "no arguments"
            raise InvalidInputError(f"{error}. {self.name} takes {names}.") from error

    def schema(self) -> dict[str, Any]:
        """Only what helps a model to call it: every request to the model pays for these tokens."""
        full = msgspec.json.schema(self.arguments)["$defs"][self.arguments.__name__]
        properties = {
            name: {"type": "string"}
            | {key: value for key, value in field.items() if key in ("type", "items", "enum", "description")}
            for name, field in full["properties"].items()
        }
        return {"type": "object", "properties": properties, "required": full.get("required", [])}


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
