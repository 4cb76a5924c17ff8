"""Hands keys to the app one at a time, so that fast typing means what slow typing would.

Textual sends each key to whatever has the focus at that instant, even if the key before it is about to
open a search box or a dialog.
"""

import asyncio
import unicodedata
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from typing import Any, Protocol, runtime_checkable

from textual import events
from textual.app import App
from textual.widgets import Input

from vmem.text.display import visible
from vmem_tui.keymap import key_name
from vmem_tui.runtime.calls import Calls

Typed = events.Key | events.Paste
_CLOSING_WIDGET_SECONDS = 2
_ON_THE_SAME_KEY = str.maketrans("、《》", "/<>")


@runtime_checkable
class Leader(Protocol):
    """A widget whose cursor chooses what a list shows. Its keys need not wait for that list's rows."""

    follower: Hashable


class Keyboard:
    def __init__(self, app: App[Any], calls: Calls, deliver: Callable[[Typed], Awaitable[None]]) -> None:
        self._app = app
        self._calls = calls
        self._deliver = deliver
        self._queue: asyncio.Queue[Typed] = asyncio.Queue()

    def accept(self, event: Typed) -> None:
        self._queue.put_nowait(event)

    async def drained(self) -> None:
        """Wait until every key so far has had its effect, as far as a next key would wait for it."""
        await self._queue.join()
        await self._answers()

    async def run(self) -> None:
        await self._handled()
        while True:
            event = await self._queue.get()
            await self._answers()
            await self._deliver(self._as_meant(event))
            await self._handled()
            self._queue.task_done()

    def _is_typing(self) -> bool:
        return (focused := self._app.focused) is not None and focused.check_consume_key("a", "a")

    def _must_wait(self) -> bool:
        if not self._calls.holding_keys() or self._is_typing():
            return False
        focused = self._app.focused
        return not isinstance(focused, Leader) or self._calls.holding_keys(focused.follower)

    async def _answers(self) -> None:
        while self._must_wait():
            await asyncio.sleep(0.005)
            if not self._must_wait():
                await self._handled()

    async def _handled(self) -> None:
        """Follow the key up through the message queues, then again for the messages that it caused."""
        rounds = 2
        while rounds and self._app.screen_stack:
            start = self._app.focused or self._app.screen
            for node in start.ancestors_with_self:
                reached = asyncio.Event()
                if node.call_later(reached.set):
                    with suppress(TimeoutError):
                        async with asyncio.timeout(_CLOSING_WIDGET_SECONDS):
                            await reached.wait()
            if self._app.screen_stack and start is (self._app.focused or self._app.screen):
                rounds -= 1

    def _as_meant(self, event: Typed) -> Typed:
        if isinstance(event, events.Paste):
            text = visible(event.text.replace("\r\n", "\n").replace("\r", "\n"))
            return events.Paste(" ".join(text.split()) if isinstance(self._app.focused, Input) else text)
        # With a Chinese input method on, ？ and ／ arrive full-width, and some keys type other marks.
        if event.character and not event.character.isascii() and not self._is_typing():
            plain = unicodedata.normalize("NFKC", event.character.translate(_ON_THE_SAME_KEY))
            if len(plain) == 1 and plain.isascii():
                return events.Key(key_name(plain), plain)
        return event
