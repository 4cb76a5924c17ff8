"""Real commits against their maintainers' notes: python -m benchmarks.real_tasks DATA_FOLDER"""

import argparse
import atexit
import os
import pickle
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass, field
from functools import cache
from pathlib import Path, PurePosixPath
from statistics import mean

import numpy as np

from benchmarks import datasets
from vmem import Draft, Engine
from vmem.providers.granite import GraniteEmbedder

NEIGHBOURS = 5


class RememberingEmbedder(GraniteEmbedder):
    """The default model, which embeds each text once. VECTOR_CACHE names a file that keeps them."""

    def __init__(self) -> None:
        super().__init__()
        self._known = {}
        if name := os.environ.get("VECTOR_CACHE"):
            self._known = pickle.loads(Path(name).read_bytes()) if Path(name).exists() else {}
            atexit.register(lambda: Path(name).write_bytes(pickle.dumps(self._known)))

    def embed_passages(self, texts):
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            self._known |= zip(new, super().embed_passages(new), strict=True)
        return np.stack([self._known[text] for text in texts])


@dataclass
class Store:
    engine: Engine
    repository: dict
    labels: dict[str, dict]
    """Each memory id's note in the data."""


@dataclass
class Outcome:
    delivered: list[bool] = field(default_factory=list)
    off_topic: list[int] = field(default_factory=list)
    tokens: list[int] = field(default_factory=list)
    standing: list[bool] = field(default_factory=list)

    def __add__(self, other: "Outcome") -> "Outcome":
        return Outcome(*(own + more for own, more in zip(astuple(self), astuple(other), strict=True)))

    def __str__(self) -> str:
        return (
            f"{mean(self.delivered):4.0%} of {len(self.delivered):<3} delivered, "
            f"{mean(self.off_topic):4.1f} off topic, {mean(self.tokens):4.0f} tokens, "
            f"{mean(self.standing):.0%} of standing notes"
        )


@cache
def embedder() -> RememberingEmbedder:
    return RememberingEmbedder()


def repositories(folder: Path) -> list[dict]:
    return datasets.rows(folder / "real" / "repositories.json")


def user_turns(folder: Path) -> list[str]:
    sessions = datasets.rows(folder / "real" / "sessions.json")
    return [turn["text"] for session in sessions for turn in session["turns"] if turn["role"] == "user"]


def make_checkout(repository: dict, folder: Path) -> None:
    for name in repository["tree"]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    subprocess.run(["git", "init", "--quiet", folder], check=True)


@contextmanager
def stored(repository: dict, overrides: list[str], *, with_triggers: bool = False) -> Iterator[Store]:
    """Make a checkout of empty files, save the repository's notes, and run maintenance."""
    with tempfile.TemporaryDirectory() as scratch:
        make_checkout(repository, checkout := Path(scratch, "checkout"))
        model = None if "embedder=none" in overrides else embedder()
        with Engine.open(
            Path(scratch, "home"), folder=checkout, overrides=overrides, embedder=model
        ) as engine:
            notes = repository["notes"]
            saved = engine.remember_many([_draft(note, with_triggers) for note in notes])
            engine.maintenance.run()
            yield Store(engine, repository, {s.memory.id: note for s, note in zip(saved, notes, strict=True)})


def run_tasks(store: Store, name: str, *, reading_first: bool = False) -> Outcome:
    """For each task, in a new session, send the prompt and then each changed file as an edit."""
    engine, outcome = store.engine, Outcome()
    standing = {note["id"] for note in store.repository["notes"] if note["standing"]}
    for task in store.repository["tasks"]:
        session = f"{name}-{task['commit']}"
        blocks = [engine.context(task["prompt"], session=session)]
        for path in neighbours(store.repository["tree"], task["files"]) if reading_first else ():
            blocks.append(engine.context_for([path], session=session))
        blocks += [engine.context_for([path], editing=True, session=session) for path in task["files"]]
        notes = [store.labels[hit.memory.id] for b in blocks for hit in b.hits if hit.tier != "pointer"]
        in_full = {note["id"] for note in notes}
        outcome.delivered += [needed in in_full for needed in task["needs"]]
        outcome.off_topic.append(len(in_full - {*task["needs"], *task["fine"], *standing}))
        outcome.tokens.append(sum(block.receipt.tokens for block in blocks))
        outcome.standing += [label in in_full for label in standing]
    return outcome


def noisy(store: Store, prompts: list[str]) -> list[bool]:
    """Say which of these unrelated prompts would get a note with no first block."""
    engine = store.engine
    overrides = [*engine.config.overrides, "injection.start_tokens=0"]
    model = None if "embedder=none" in overrides else embedder()
    with Engine.open(
        engine.config.paths.data, folder=engine.config.folder, overrides=overrides, embedder=model
    ) as quiet:
        return [bool(quiet.injection.preview(prompt).hits) for prompt in prompts]


def _draft(note: dict, with_triggers: bool) -> Draft:
    given = note["triggers"] if with_triggers else {}
    return Draft(
        note["text"],
        source=note["path"],
        triggers_by="model" if given else "",
        **{name: given.get(name, ()) for name in ("files", "commands", "cues")},
    )


def neighbours(tree: list[str], changed: list[str]) -> list[str]:
    folders = {PurePosixPath(path).parent for path in changed}
    beside = [path for path in tree if path not in changed and PurePosixPath(path).parent in folders]
    return beside[:: max(len(beside) // NEIGHBOURS, 1)][:NEIGHBOURS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds real/")
    parser.add_argument("--with-triggers", action="store_true", help="save the set's own triggers too")
    parser.add_argument("--quiet", action="store_true", help="also send the unrelated prompts")
    parser.add_argument("--override", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--replies", type=Path, help="a folder of a chat model's recorded replies")
    arguments = parser.parse_args()
    overrides = [*arguments.override, *datasets.recorded_chat(arguments.data, arguments.replies)]
    results = []
    for repository in repositories(arguments.data):
        with stored(repository, overrides, with_triggers=arguments.with_triggers) as store:
            noise = noisy(store, user_turns(arguments.data)) if arguments.quiet else []
            results.append((run_tasks(store, "plain"), run_tasks(store, "read", reading_first=True), noise))
            spent = store.engine.chat.usage().tokens_today
            print(f"{repository['repo']:<34}{results[-1][0]}; {spent} chat tokens", flush=True)
    summarize(results)


def summarize(results: list[tuple[Outcome, Outcome, list[bool]]]) -> None:
    """Print the totals of each repository's plain run, its run with reads, and its unrelated prompts."""
    for name, part in (("First four", results[:4]), ("Last four", results[4:]), ("All", results)):
        if part:
            plain, reading, noise = zip(*part, strict=True)
            print(f"{name:<34}{sum(plain, Outcome())}")
            print(f"{'  five files read first':<34}{sum(reading, Outcome())}")
            if flags := [flag for own in noise for flag in own]:
                print(f"{'  unrelated prompts':<34}{mean(flags):.1%} get a note")


if __name__ == "__main__":
    main()
