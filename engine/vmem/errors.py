"""Every error that vmem raises on purpose. Each message names the cause and the fix."""

import re
from typing import Any, Self


class Message(str):
    """English text that keeps its template and values, so that a front end can translate it."""

    template: str
    values: dict[str, object]

    def __new__(cls, template: str, /, **values: object) -> Self:
        text = super().__new__(cls, template.format(**values) if values else template)
        text.template, text.values = template, values
        return text


def message_parts(text: str) -> list[Any] | None:
    """Return a Message's template and values as JSON, to be stored beside its text."""
    if not isinstance(text, Message):
        return None
    return [text.template, {name: _stored_value(value) for name, value in text.values.items()}]


def _stored_value(value: object) -> object:
    if isinstance(value, Message):
        return {"text": str(value), "parts": message_parts(value)}
    return value if isinstance(value, int) else str(value)


def stored_message(text: str, parts: object) -> str:
    """Give a stored text back its template and values, if it has them."""
    match parts:
        # It may come from another machine, so it is not formatted here, and must name plain values only.
        case [str(template), dict(values)] if re.fullmatch(r"(?:[^{}]|\{\w+\})*", template):
            message = Message(text)
            message.template = template
            message.values = {
                name: stored_message(str(value.get("text")), value.get("parts"))
                if isinstance(value, dict)
                else value
                for name, value in values.items()
            }
            return message
    return text


class VmemError(Exception):
    """A failure whose message can be shown to a person as it is. With `values`, the text is a template."""

    def __init__(self, text: str = "", /, **values: object) -> None:
        self.message = Message(text, **values) if values else text
        super().__init__(self.message)


class InvalidInputError(VmemError):
    pass


class NotFoundError(VmemError):
    pass


class AmbiguousIdError(VmemError):
    pass


class NotAllowedError(VmemError):
    """An agent tried what only a person may do."""


class StaleEditError(VmemError):
    """Someone else changed the same fields since the editor read them."""


class UndoError(VmemError):
    pass


class ConfigError(VmemError):
    pass


class StoreError(VmemError):
    pass


class StoreBusyError(StoreError):
    """Another process holds the write lock. The store itself is sound."""


class StoreUnreachableError(StoreError):
    """The database server is down or out of reach. Waiting may cure it."""


class ProviderError(VmemError):
    """A model is missing, unreachable or answering wrongly."""


class UnbilledError(ProviderError):
    """The model never ran: its server was unreachable or refused, or its command did not start."""
