"""Builds the demo store by replaying sample.toml through the engine, oldest first."""

import json
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import Literal

import msgspec

from vmem.config.layers import Config
from vmem.engine import Engine
from vmem.model.clock import as_of, now, to_millis
from vmem.model.memory import LISTS, Draft, Edit, Kind
from vmem.model.revision import Caller
from vmem.model.trigger import Triggers
from vmem_tui.workbench import CALLER

_DRAFT_FIELDS = ("text", "title", "topic", "kind", "tags", "importance", "pinned", "guard", *LISTS)
_A_TURN = timedelta(seconds=220)


class _SampleMemory(Triggers, frozen=True, forbid_unknown_fields=True):
    days: float
    text: str
    scope: str | None = None
    by: str = ""
    title: str | None = None
    topic: str | None = None
    kind: Kind | None = None
    tags: tuple[str, ...] = ()
    cues: tuple[str, ...] = ()
    guard: bool = False
    importance: int | None = None
    pinned: bool = False
    ttl_days: float = 0


class _SampleChange(msgspec.Struct, forbid_unknown_fields=True):
    days: float
    do: Literal["save", "edit", "forget", "mark unhelpful"]
    of: str = ""
    by: str = ""
    text: str | None = None


class _SamplePrompt(msgspec.Struct, forbid_unknown_fields=True):
    days: tuple[float, ...]
    text: str
    by: str = "opencode"
    session: str = "day"
    actions: tuple[str, ...] = ()


class _SampleSession(msgspec.Struct, forbid_unknown_fields=True):
    days: float
    turns: tuple[str, ...]
    name: str = ""
    """The session of a prompt above, whose receipts it then shares."""
    scope: str | None = None


class _SampleDocument(msgspec.Struct, forbid_unknown_fields=True):
    days: float
    path: str
    text: str
    staged: bool = False


class _SampleStore(msgspec.Struct, forbid_unknown_fields=True):
    scope: str
    last_visit_days: float
    files: tuple[str, ...]
    memories: tuple[_SampleMemory, ...]
    changes: tuple[_SampleChange, ...]
    prompts: tuple[_SamplePrompt, ...]
    sessions: tuple[_SampleSession, ...]
    documents: tuple[_SampleDocument, ...]
    laptop: tuple[_SampleChange, ...]


@contextmanager
def demo_engine(config: Config, scope: str | None = None) -> Iterator[Engine]:
    """Open a sample store that is removed on exit. Of the person's `config` only the embedder is used."""
    sample = msgspec.toml.decode(
        files("vmem_tui.demo").joinpath("sample.toml").read_bytes(), type=_SampleStore
    )
    embedder = json.dumps(msgspec.to_builtins(config.settings.embedder))
    with tempfile.TemporaryDirectory(prefix="vmem-demo-", ignore_cleanup_errors=True) as home:

        def opened(embedder: str, caller: Caller, scope: str, machine: str = "desktop") -> Engine:
            overrides = [
                "backend=sqlite",
                "author=you",
                f"embedder={embedder}",
                f"scope={scope}",
                f"sync.machine={machine}",
            ]
            return Engine.open(
                Path(home, f".{machine}"), folder=home, overrides=overrides, caller=caller, download=False
            )

        # Without the model, so that it opens at once. The maintenance adds the vectors.
        with ExitStack() as writers:
            _Replay(sample, Path(home), lambda *who: writers.enter_context(opened("none", *who))).run()
        with opened(embedder, CALLER, scope or sample.scope) as engine:
            yield engine


class _Replay:
    def __init__(self, sample: _SampleStore, home: Path, open_engine: Callable[..., Engine]) -> None:
        self._home = home
        self._sample = sample
        self._open = open_engine
        self._ids: dict[str, str] = {}
        self._acting_as = cache(self._open_as)

    def run(self) -> None:
        sample, today = self._sample, now()
        for name in sample.files:
            (self._home / name).parent.mkdir(parents=True, exist_ok=True)
            (self._home / name).touch()
        events: list[tuple[float, Callable[[], None]]] = [
            (sample.last_visit_days, self._acting_as("", sample.scope).visits.record),
            *((memory.days, partial(self._save, memory)) for memory in sample.memories),
            *((change.days, partial(self._change, change)) for change in sample.changes),
            *((days, partial(self._ask, prompt, days)) for prompt in sample.prompts for days in prompt.days),
            *((document.days, partial(self._add, document)) for document in sample.documents),
            *((session.days, partial(self._hold, session)) for session in sample.sessions),
        ]
        for days, happen in sorted(events, key=lambda event: -event[0]):
            with as_of(today - timedelta(days=days)):
                happen()
        self._acting_as("", sample.scope).reflection.invalidate(force=True)
        self._meet_laptop()

    def _meet_laptop(self) -> None:
        """Sync once with a second machine, which then exports what it did since."""
        own, folder = self._acting_as("", self._sample.scope), self._home / "Sync"
        laptop = self._open(CALLER, self._sample.scope, "laptop")
        for engine in (own, laptop, own):
            engine.folder_sync.set_up(folder)
            engine.folder_sync.run()
        for change in self._sample.laptop:
            with as_of(now() - timedelta(days=change.days)):
                self._change(change, own if change.by == "here" else laptop)
        laptop.exchange.export(self._home / "laptop.memdb")

    def _add(self, document: _SampleDocument) -> None:
        library, path = self._acting_as("", self._sample.scope).library, self._home / document.path
        path.parent.mkdir(exist_ok=True)
        path.write_text(document.text, encoding="utf-8")
        library.add([path])
        if not document.staged:
            library.commit()

    def _open_as(self, host: str, scope: str) -> Engine:
        """Open an engine for one scope, since an agent may write only in its own project."""
        return self._open(Caller("agent", host) if host else CALLER, scope)

    def _save(self, memory: _SampleMemory) -> None:
        scope = memory.scope or self._sample.scope
        given = {name: getattr(memory, name) for name in _DRAFT_FIELDS}
        draft = Draft(**given, ttl=timedelta(days=memory.ttl_days) or None)
        [saved] = self._acting_as(memory.by, scope).saver.save([draft], scope)
        self._ids[memory.text] = saved.memory.id

    def _change(self, change: _SampleChange, engine: Engine | None = None) -> None:
        engine = engine or self._acting_as(change.by, self._sample.scope)
        if change.do == "save":
            engine.remember(change.text or "")
            return
        editor = engine.editor
        [memory_id] = (id_ for text, id_ in self._ids.items() if text.startswith(change.of))
        if change.do == "edit":
            editor.edit(memory_id, Edit(text=change.text))
        elif change.do == "forget":
            editor.forget([memory_id])
        else:
            editor.mark_unhelpful([memory_id])

    def _hold(self, session: _SampleSession) -> None:
        engine = self._acting_as("", session.scope or self._sample.scope)
        name = session.name or f"session-{session.days}"
        messages = [_message(name, place, turn) for place, turn in enumerate(session.turns)]
        path = engine.config.paths.data / f"{name}.json"
        path.write_text(json.dumps({"info": {"id": name}, "messages": messages}), encoding="utf-8")
        engine.learner.capture(path)

    def _ask(self, prompt: _SamplePrompt, days: float) -> None:
        engine = self._acting_as(prompt.by, self._sample.scope)
        session = f"{prompt.session}-{prompt.by[0]}{int(days)}"
        engine.context(prompt.text, session=session)
        for step, action in enumerate(prompt.actions, 1):
            verb, _, rest = action.partition(": ")
            command, _, output = rest.partition(" -> ")
            with as_of(now() + timedelta(seconds=40 * step)):
                if verb in ("reads", "edits"):
                    engine.context_for([rest], editing=verb == "edits", session=session)
                elif not engine.injection.guard(command, session=session).text:
                    engine.context_for(command=command, output=output, failed=bool(output), session=session)


def _message(session: str, place: int, turn: str) -> dict[str, object]:
    """Return a turn of the sample as opencode would export it."""
    speaker, _, text = turn.partition(": ")
    at = to_millis(now() + place * _A_TURN)
    common = {"id": f"{session}-{place}", "time": dict.fromkeys(("created", "completed"), at)}
    if speaker == "you":
        return {**common, "type": "user", "text": text}
    part: dict[str, object] = {"type": "text", "text": text}
    if speaker != "agent":
        command, _, output = text.partition(" -> ")
        outcome = {"status": "completed", "output": output}
        if speaker == "fails":
            outcome = {"status": "error", "error": output}
        part = {"type": "tool", "name": "bash", "state": {"input": {"command": command}, **outcome}}
    return {**common, "type": "assistant", "content": [part]}
