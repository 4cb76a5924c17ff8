"""Records whether vmem may use a host's model, and words the question."""

from pathlib import Path

import msgspec
from msgspec import Struct

from vmem.config.paths import Paths
from vmem.errors import InvalidInputError, Message, StoreError
from vmem.files import write_private
from vmem.model.revision import Caller
from vmem.policy import must_be_person

LENDERS = {"claude-code": "Claude Code", "codex": "Codex", "opencode": "opencode", "pi": "pi"}
"""The hosts that can lend their model, with the names that people know them by."""


class Offer(Struct, frozen=True):
    """The question to put to a person, and their answer so far."""

    host: str
    answer: bool | None
    question: Message
    sends: Message
    costs: Message


class Consents:
    """Keeps each answer in a file, so that neither a sync nor a restored backup can change it."""

    def __init__(self, paths: Paths, caller: Caller, daily_tokens: int) -> None:
        self._folder = paths.data / "lending"
        self._caller = caller
        self._daily_tokens = daily_tokens

    def answer(self, host: str) -> bool | None:
        """Return the person's answer, or None if they gave none."""
        try:
            return msgspec.json.decode(self._path(host).read_bytes(), type=bool) if host in LENDERS else None
        except (OSError, msgspec.DecodeError):
            return None

    def granted(self) -> list[str]:
        return [host for host in LENDERS if self.answer(host)]

    def offer(self, host: str) -> Offer:
        name = _name(host)
        return Offer(
            host,
            self.answer(host),
            Message("May vmem use {host}'s model to learn from your sessions?", host=name),
            Message(
                "It sends that model your {host} sessions, the notes of the projects that you use there, "
                "your global notes and those projects' file names, with secrets taken out.",
                host=name,
            ),
            Message(
                "That takes about as many tokens as you and the agent said, or some 10,000 for a session, "
                "and at most {limit} a day. They count against your {host} plan or key.",
                limit=f"{self._daily_tokens:,}",
                host=name,
            ),
        )

    def record(self, host: str, answer: bool) -> None:
        """Grant or withdraw the use of a host's model. It holds from the next call, in every process."""
        _name(host)
        if answer:
            must_be_person(self._caller, "let vmem use an agent's model")
        try:
            write_private(self._path(host), msgspec.json.encode(answer), durable=True)
        except OSError as error:
            raise _unwritable(self._folder, error) from None

    def forget(self, host: str) -> None:
        """Remove the answer, as when vmem is uninstalled from the host."""
        try:
            self._path(host).unlink(missing_ok=True)
        except OSError as error:
            raise _unwritable(self._folder, error) from None

    def _path(self, host: str) -> Path:
        return self._folder / f"{host}.json"


def _name(host: str) -> str:
    if host not in LENDERS:
        raise InvalidInputError(
            "{host} cannot lend its model. These can: {hosts}.", host=host, hosts=", ".join(LENDERS)
        )
    return LENDERS[host]


def _unwritable(folder: Path, error: OSError) -> StoreError:
    return StoreError("Cannot write in {folder}: {cause}.", folder=folder, cause=error.strerror)
