"""The host's own model, reached by asking its plugin over the same pipe."""

from collections.abc import Callable
from concurrent.futures import Future
from itertools import count

from vmem.errors import ProviderError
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

    def complete(self, instructions: str, material: str, max_tokens: int) -> Completion:
        number = next(self._numbers)
        answer = self._waiting[number] = Future[Reply]()
        try:
            self._send({"ask": number, "prompt": f"{instructions}\n\n{material}"})
            reply = answer.result(_PATIENCE_SECONDS)
        except TimeoutError:
            reply = {"error": f"no answer within {_PATIENCE_SECONDS} s"}
        finally:
            del self._waiting[number]
        if not (text := clean(str(reply.get("text") or ""))):
            raise ProviderError(f"The host's model failed: {reply.get('error') or 'its reply was empty'}.")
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
