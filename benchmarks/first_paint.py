"""One start of vmem-tui on a store, or of an empty Textual app. `speed` runs it."""

import time

STARTED = time.perf_counter()

import asyncio  # noqa: E402
import json  # noqa: E402
import os  # noqa: E402
import sys  # noqa: E402

from textual import events  # noqa: E402
from textual.app import App  # noqa: E402


def since(moment: float) -> float:
    return 1000 * (time.perf_counter() - moment)


async def painted(app: App) -> None:
    done = asyncio.Event()
    app.screen.call_after_refresh(done.set)
    await done.wait()


async def empty() -> dict:
    async with (app := App()).run_test(size=(120, 40)):
        await painted(app)
        return {"paint": since(STARTED)}


async def ours(home: str) -> dict:
    """First paint is when the list shows its rows. Keys are timed once the model has loaded."""
    from vmem import Engine
    from vmem_tui.app import VmemApp

    app = VmemApp(Engine.open(home, overrides=["scope=s0"], download=False))
    async with app.run_test(size=(120, 40)):
        while not getattr(app.focused, "current", None):
            await asyncio.sleep(0.002)
        await painted(app)
        figures = {"paint": since(STARTED), "keys": []}
        await asyncio.sleep(3)
        for _ in range(60):
            pressed = time.perf_counter()
            await app.on_event(events.Key("j", "j"))
            await app.keyboard.drained()
            await painted(app)
            figures["keys"].append(since(pressed))
        return figures


if __name__ == "__main__":
    print(json.dumps(asyncio.run(ours(sys.argv[1]) if sys.argv[1:] else empty())), flush=True)
    os._exit(0)
