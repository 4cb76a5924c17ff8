"""Refits the weights in vmem/retrieval/gate.py: python -m benchmarks.fit DATA_FOLDER [--replies FOLDER]

It first reports each repository with weights fitted on the others, and then prints those fitted on all.
Without a chat model's recorded replies, the set's own triggers stand in for them. The invented coding set is
never fitted on.
"""

import argparse
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import numpy as np

from benchmarks import datasets
from benchmarks.real_tasks import Store, noisy, repositories, run_tasks, stored, summarize, user_turns
from vmem import Engine, Selection
from vmem.injection.checkout import checkout_at
from vmem.injection.first_block import start_features
from vmem.injection.matcher import Matcher
from vmem.injection.ranking import Ranker
from vmem.model.calibration import DEFAULT_CALIBRATION
from vmem.model.trigger import source_folder
from vmem.retrieval import gate
from vmem.retrieval.searcher import safe_query
from vmem.sessions.sent import Conversation

NOISE = {"PROMPT": 0.08, "PROMPT_BY_KEYWORDS": 0.13}
"""The share of unrelated prompts that may pass the gate. The files that they name add a little."""
NEEDED = 3
"""How many merely fitting notes a needed one is worth."""
INVENTED = 6
"""How much an invented prompt counts. They are few, and the only ones worded as a person asks."""
BEST = 15
RIDGE = 0.3

Row = tuple[dict[str, float], float, int]
"""A match's features, whether it fits, and how much it counts."""


@dataclass
class Asked:
    repository: str
    features: dict[str, dict[str, float]]
    """By memory id, best first."""
    fitting: set[str]
    unrelated: bool = False


def logistic(names: list[str], cases: list[Row]) -> dict[str, float]:
    """Fit a ridge logistic regression by Newton's method."""
    rows, labels, worth = zip(*cases, strict=True)
    x = np.array([[row.get(name, 1) for name in names] for row in rows])
    scale = np.where(x.std(axis=0) > 0, x.std(axis=0), 1)
    x, y, w, fitted = x / scale, np.array(labels, float), np.array(worth), np.zeros(len(names))
    penalty = np.diag([0 if name == "bias" else RIDGE for name in names])
    for _ in range(25):
        p = 1 / (1 + np.exp(-x @ fitted))
        fitted -= np.linalg.solve(
            (x.T * (w * p * (1 - p))) @ x + penalty, x.T @ (w * (p - y)) + penalty @ fitted
        )
    return dict(zip(names, (fitted / scale).tolist(), strict=True))


def ask(engine: Engine, scope: str | None, prompt: str) -> dict[str, dict[str, float]]:
    selection, text = Selection(engine.scopes.visible(scope)), safe_query(prompt)
    hits = [] if gate.is_small_talk(text) else engine.searcher.rank(text, selection).hits
    matches = [(hit.memory.content, hit.why) for hit in hits]
    features = gate.gate_features(matches, text, DEFAULT_CALIBRATION, engine.catalog.count(selection))
    return {hit.memory.id: own for hit, own in zip(hits, features, strict=True)}


def real_prompts(store: Store, unrelated: list[str]) -> Iterator[Asked]:
    name = store.repository["repo"]
    for task in store.repository["tasks"]:
        fitting = {id_ for id_, note in store.labels.items() if note["id"] in task["needs"] + task["fine"]}
        yield Asked(name, ask(store.engine, None, task["prompt"]), fitting)
    for prompt in unrelated:
        yield Asked(name, ask(store.engine, None, prompt), set(), unrelated=True)


def invented_prompts(engine: Engine) -> Iterator[Asked]:
    for path in (
        datasets.OWN_DATA / "clinic-injection.json",
        Path(str(files("vmem.retrieval") / "sample.json")),
    ):
        task = datasets.injection(path)
        saved = engine.remember_many(task.memories.values(), path.stem)
        ids = {label: each.memory.id for each, label in zip(saved, task.memories, strict=True)}
        for prompt, relevant in task.queries:
            yield Asked("", ask(engine, path.stem, prompt), {ids[label] for label in relevant})


def fit_gate(names: list[str], asked: list[Asked], noise: float) -> dict[str, float]:
    rows = [
        (own, id_ in each.fitting, 1 if each.repository else INVENTED)
        for each in asked
        for id_, own in [*each.features.items()][:BEST]
    ]
    fitted = logistic(names, rows)
    best = [
        max((gate.weighted(fitted, own) for own in each.features.values()), default=-99)
        for each in asked
        if each.unrelated
    ]
    return fitted | {"bias": fitted["bias"] - float(np.quantile(best, 1 - noise))}


def triggered(store: Store, asked: list[Asked], prompt_weights: dict[str, float]) -> Iterator[Row]:
    """Yield each note that a task's files bring up, by its narrowest match."""
    engine = store.engine
    checkout = checkout_at(engine.scopes.project_root())
    matcher = Matcher(engine.injection.backend, engine.scopes.visible(), checkout, str(checkout.root))
    for task, prompt in zip(store.repository["tasks"], asked, strict=False):
        fits = {id_: gate.weighted(prompt_weights, own) for id_, own in prompt.features.items()}
        ranker = Ranker(checkout, Conversation(prompted=True, task=fits), 0)
        found = [
            (match.memory.id, ranker.features(match, len(crowd))[1])
            for crowd in map(matcher.at_file, task["files"])
            for match in crowd
        ]
        found.sort(key=lambda pair: (pair[1]["narrowness"], pair[1]["words"]))
        for memory_id, features in dict(found).items():
            if not (note := store.labels[memory_id])["standing"]:
                yield features, memory_id in prompt.fitting, NEEDED if note["id"] in task["needs"] else 1


def at_start(store: Store) -> Iterator[Row]:
    """Yield each note of the root's rule files, with the share of tasks that it bears on."""
    tasks = store.repository["tasks"]
    for memory in store.engine.injection.backend.memories.get(store.labels).values():
        if not source_folder(memory.source):
            note = store.labels[memory.id]
            share = note["standing"] or mean(note["id"] in task["needs"] + task["fine"] for task in tasks)
            yield start_features(memory), share, 1


def fit(invented: list[Asked], stores: list[tuple[Store, list[Asked]]]) -> dict[str, dict[str, float]]:
    asked = [*invented, *(each for _, own in stores for each in own)]
    fitted = {name: fit_gate(list(getattr(gate, name)), asked, noise) for name, noise in NOISE.items()}
    rows = [row for store, own in stores for row in triggered(store, own, fitted["PROMPT"])]
    return fitted | {
        "ACTION": logistic(list(gate.ACTION), rows),
        "START": logistic(list(gate.START), [row for store, _ in stores for row in at_start(store)]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="the folder that holds real/")
    parser.add_argument("--replies", type=Path, help="a folder of a chat model's recorded replies")
    arguments = parser.parse_args()
    unrelated, chat = user_turns(arguments.data), datasets.recorded_chat(arguments.data, arguments.replies)
    with ExitStack() as opened:
        plain, modelled = (
            [
                opened.enter_context(stored(each, how, with_triggers=own))
                for each in repositories(arguments.data)
            ]
            for how, own in (([], False), (chat, not chat))
        )
        invented = list(invented_prompts(plain[0].engine))
        stores = [(store, list(real_prompts(store, unrelated))) for store in (*plain, *modelled)]
        fitted = {
            name: fit(invented, [pair for pair in stores if pair[0].repository["repo"] != name])
            for name in (store.repository["repo"] for store in plain)
        }
        for title, own in (
            ("No model", plain),
            ("Recorded replies" if chat else "The set's triggers", modelled),
        ):
            print(f"\n{title}")
            results = []
            for store in own:
                with patch.multiple(gate, **fitted[name := store.repository["repo"]]):
                    runs = run_tasks(store, "plain"), run_tasks(store, "read", reading_first=True)
                    results.append((*runs, noisy(store, unrelated)))
                print(f"{name:<34}{runs[0]}; {mean(results[-1][2]):.1%} of unrelated prompts", flush=True)
            summarize(results)
        for name, weights in fit(invented, stores).items():
            print(name, {feature: round(float(weight), 2) for feature, weight in weights.items()})


if __name__ == "__main__":
    main()
