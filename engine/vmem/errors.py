"""Every error that vmem raises on purpose. Each message names the cause and the fix."""

from typing import Self


class Message(str):
    """English text that keeps its template and values, so that a front end can translate it."""

    template: str
    values: dict[str, object]

    def __new__(cls, template: str, /, **values: object) -> Self:
        text = super().__new__(cls, template.format(**values) if values else template)
        text.template, text.values = template, values
        return text


class VmemError(Exception):
    """A failure whose message can be shown to a person as it is."""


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
