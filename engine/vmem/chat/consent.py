"""Records whether vmem may use a host's model, and words the question."""

from pathlib import Path

import msgspec
from msgspec import Struct

from vmem.config.paths import Paths
from vmem.config.settings import Settings
from vmem.errors import InvalidInputError, Message, StoreError
from vmem.files import write_private
from vmem.model.revision import Caller
from vmem.policy import must_be_person
from vmem.ports.hosts import Host, all_hosts, find_host


class ConsentOffer(Struct, frozen=True):
    """The question to put to a person, and their answer so far."""

    host: str
    title: str
    answer: bool | None
    question: Message
    sends: Message
    costs: Message
    terms: Message
    """Which model reads, and who pays."""


class Consents:
    """Keeps each answer in a file, so that neither a sync nor a restored backup can change it."""

    def __init__(self, paths: Paths, caller: Caller, settings: Settings) -> None:
        self._folder = paths.data / "lending"
        self._caller = caller
        self._learning = settings.learning

    def answer(self, host: str) -> bool | None:
        """Return the person's answer, or None if they gave none."""
        try:
            return msgspec.json.decode(self._path(host).read_bytes(), type=bool)
        except (OSError, msgspec.DecodeError):
            return None

    def granted(self) -> list[str]:
        return [path.stem for path in sorted(self._folder.glob("*.json")) if self.answer(path.stem)]

    def offer(self, host: str) -> ConsentOffer:
        lender = _lender(host)
        return ConsentOffer(
            host,
            lender.title,
            self.answer(host),
            Message("May vmem use {host}'s model to learn from your sessions?", host=lender.title),
            Message(
                "A session goes only to the provider and account that it used, and so do its project's notes "
                "and file names and your global notes, with secrets taken out."
            ),
            Message(
                "That takes about as many tokens as you and the agent said, or some 10,000 for a session, "
                "and at most {limit} a day.",
                limit=f"{self._learning.daily_tokens:,}",
            ),
            lender.lending_terms(self._learning.lent.get(host, {})),
        )

    def record(self, host: str, answer: bool) -> None:
        """Grant or withdraw the use of a host's model. It holds from the next call, in every process."""
        _lender(host)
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


def lenders() -> list[str]:
    """Name the hosts that can lend their model."""
    return [host.name for host in all_hosts() if host.lends_model]


def _lender(name: str) -> Host:
    if not (host := find_host(name)) or not host.lends_model:
        raise InvalidInputError(
            "{host} cannot lend its model. These can: {hosts}.", host=name, hosts=", ".join(lenders())
        )
    return host


def _unwritable(folder: Path, error: OSError) -> StoreError:
    return StoreError("Cannot write in {folder}: {cause}.", folder=folder, cause=error.strerror)
