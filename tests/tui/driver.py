"""Runs the app as a person would see it: keys go in with no gap, and tests wait on what is on screen."""

import asyncio
import logging
import time
from contextlib import asynccontextmanager
from logging.handlers import BufferingHandler

from textual import events

from tests.support.transcripts import write_claude_transcript
from vmem.model.query import Selection
from vmem_tui.app import VmemApp
from vmem_tui.keymap import key_name


class Driver:
    def __init__(self, app, pilot):
        self.app = app
        self.pilot = pilot

    @property
    def screen(self):
        return self.app.screen

    def lines(self):
        return [strip.text for strip in self.screen._compositor.render_strips()]

    def text(self):
        return "\n".join(self.lines())

    def row_of(self, text):
        return next(number for number, line in enumerate(self.lines()) if text in line)

    async def press(self, *keys):
        for key in keys:
            event = events.Key(key_name(key), key) if len(key) == 1 else events.Key(key, None)
            await self.app.on_event(event)
        await self.app.keyboard.drained()

    async def paste(self, text):
        await self.app.on_event(events.Paste(text))
        await self.app.keyboard.drained()

    async def until(self, condition, seconds=30):
        """Wait for the condition. The limit is generous, because a loaded machine is no failure."""
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, f"Waited in vain. The screen:\n{self.text()}"
            await asyncio.sleep(0.02)

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.text() for text in texts))

    async def written(self):
        await self.until(lambda: not self.app.workbench.calls.writing)
        await self.app.keyboard.drained()


@asynccontextmanager
async def running(engine, size=(100, 30), **options):
    app = VmemApp(engine, **options)
    unexpected = BufferingHandler(1000)
    logging.getLogger("vmem.tui").addHandler(unexpected)
    try:
        async with app.run_test(size=size, notifications=True) as pilot:
            ui = Driver(app, pilot)
            await ui.until(lambda: app.workbench.watcher.state)
            await app.keyboard.drained()
            yield ui
    finally:
        logging.getLogger("vmem.tui").removeHandler(unexpected)
        app.workbench.calls.finish()
    assert not [record.exc_info for record in unexpected.buffer]


def texts(engine, state="live"):
    return [memory.text for memory in engine.catalog.list(Selection(state=state))]


def save(engine, *newest_first):
    return [saved.memory for saved in engine.remember_many(reversed(newest_first))][::-1]


def propose(engine, *sayings):
    """Capture a session in which the person said these things, and return its candidates."""
    turns = [turn for said in sayings for turn in (("user", said), ("assistant", "Noted."))]
    engine.learner.capture(write_claude_transcript(engine.config.paths.data / "session.jsonl", turns))
    return engine.inbox.list()
