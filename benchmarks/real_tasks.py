"""Real commits against their maintainers' notes: python -m benchmarks.real_tasks DATA_FOLDER"""

import argparse
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePosixPath
from statistics import mean

from benchmarks import datasets
from vmem import Draft, Engine
from vmem.providers.granite.embedder import GraniteEmbedder

UNMATCHED = ("standing", "pinned")
NEIGHBOURS = 5


class RememberingEmbedder(GraniteEmbedder):
    """The default model. Each prompt is put to several stores, and is embedded once."""

    def __init__(self) -> None:
        super().__init__()
        self.embed_query = cache(self.embed_query)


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

    def __add__(self, other: "Outcome") -> "Outcome":
        return Outcome(
            self.delivered + other.delivered, self.off_topic + other.off_topic, self.tokens + other.tokens
        )

    def __str__(self) -> str:
        share = f"{mean(self.delivered):.0%} of {len(self.delivered)}"
        return f"{share} delivered, {mean(self.off_topic):.1f} off topic, {mean(self.tokens):.0f} tokens"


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
    for task in store.repository["tasks"]:
        session = f"{name}-{task['commit']}"
        blocks = [engine.context(task["prompt"], session=session)]
        for path in _neighbours(store.repository["tree"], task["files"]) if reading_first else ():
            blocks.append(engine.context_for([path], session=session))
        blocks += [engine.context_for([path], editing=True, session=session) for path in task["files"]]
        hits = [(hit, store.labels[hit.memory.id]) for block in blocks for hit in block.hits]
        in_full = {note["id"] for hit, note in hits if hit.tier != "pointer"}
        matched = {note["id"] for hit, note in hits if hit.tier not in UNMATCHED and not note["standing"]}
        outcome.delivered += [needed in in_full for needed in task["needs"]]
        outcome.off_topic.append(len(matched - {*task["needs"], *task["fine"]}))
        outcome.tokens.append(
            sum(line.tokens for b in blocks for line in b.receipt.sent if line.tier not in UNMATCHED)
        )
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
        **{name: given.get(name, ()) for name in ("files", "commands", "cues")},
    )


def _neighbours(tree: list[str], changed: list[str]) -> list[str]:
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
    plain, reading, noise = Outcome(), Outcome(), []
    for repository in repositories(arguments.data):
        with stored(repository, overrides, with_triggers=arguments.with_triggers) as store:
            print(f"{repository['repo']:<28}{(own := run_tasks(store, 'plain'))}", flush=True)
            plain, reading = plain + own, reading + run_tasks(store, "reading", reading_first=True)
            noise += noisy(store, user_turns(arguments.data)) if arguments.quiet else []
            disagreements = store.engine.conflicts.count(kinds=("disagree",))
            print(
                f"{'':<28}{disagreements} disagreements, {store.engine.chat.usage().tokens_today} chat tokens"
            )
    print(f"{'All':<28}{plain}\n{'Five files read first':<28}{reading}")
    if noise:
        print(f"{'Unrelated prompts':<28}{mean(noise):.0%} get a note")


if __name__ == "__main__":
    main()
