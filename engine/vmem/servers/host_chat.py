"""The host's own model, reached by asking its plugin over the same pipe."""

from collections.abc import Callable
from concurrent.futures import Future
from copy import copy
from itertools import count

from vmem.chat.replies import refusal
from vmem.errors import ProviderError
from vmem.model.transcript import Account
from vmem.ports.providers import Completion
from vmem.servers.calls import Reply
from vmem.text.cleaning import clean
from vmem.text.terms import count_tokens

_PATIENCE_SECONDS = 180


class HostChat:
    def __init__(self, send: Callable[[Reply], None]) -> None:
        self._send = send
        self._numbers = count(1)
        self._waiting: dict[object, Future[Reply]] = {}
        self._where: Reply = {}
        self.folders: set[str | None] = set()
        """Those that the plugin has open."""

    def through(self, account: Account) -> "HostChat | None":
        """Return the chat that asks this account's model, and not that of the latest session."""
        bound, model = copy(self), {"provider": account.route.provider, "id": account.route.model}
        bound._where = {"folder": account.folder, "model": model}
        return bound if account.folder in self.folders else None

    def complete(self, instructions: str, material: str, max_tokens: int) -> Completion:
        number = next(self._numbers)
        answer = self._waiting[number] = Future[Reply]()
        try:
            self._send({"ask": number, "prompt": f"{instructions}\n\n{material}", **self._where})
            reply = answer.result(_PATIENCE_SECONDS)
        except TimeoutError:
            reply = {"error": f"no answer within {_PATIENCE_SECONDS} s"}
        finally:
            del self._waiting[number]
        if not (text := clean(str(reply.get("text") or ""))):
            said = str(reply.get("error") or "its reply was empty")
            raise refusal(said) or ProviderError(f"The host's model failed: {said}.")
        return Completion(text, sum(map(count_tokens, (instructions, material, text))))

    def take_answer(self, reply: Reply) -> None:
        if (
            isinstance(reply["answer"], int)
            and (waiting := self._waiting.get(reply["answer"]))
            and not waiting.done()
        ):
            waiting.set_result(reply)

    def hang_up(self) -> None:
        for number in list(self._waiting):
            self.take_answer({"answer": number, "error": "the host has closed"})
