"""Refits vmem/retrieval/weights.py: python -m benchmarks.fit DATA_FOLDER

It first reports each repository with weights fitted on the other three, and then prints those fitted on all.
The invented coding set is never fitted on.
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
from benchmarks.real_tasks import Outcome, Store, noisy, repositories, run_tasks, stored, user_turns
from vmem import Engine, Selection
from vmem.injection.checkout import checkout_at
from vmem.injection.matcher import Matcher
from vmem.injection.ranking import Ranker
from vmem.model.calibration import DEFAULT_CALIBRATION
from vmem.retrieval import gate as weights
from vmem.retrieval.gate import gate_features, is_small_talk
from vmem.retrieval.searcher import safe_query

NOISE = 0.13
"""The share of unrelated prompts that may pass the gate. The files that they name add a little."""
LEAST_LIKELY = 0.15
"""The chance of being on topic from which a guessed trigger passes."""
NEEDED = 3
"""How many merely fitting notes a needed one is worth."""
BEST = 15
RIDGE = 0.3


@dataclass
class Asked:
    repository: str
    features: list[dict[str, float]]
    fitting: list[bool]
    unrelated: bool = False


def logistic(names: list[str], rows: list[dict], labels: list[bool], worth: list[int]) -> dict[str, float]:
    """Fit a ridge logistic regression by Newton's method."""
    x = np.array([[row.get(name, 1) for name in names] for row in rows])
    scale = np.where(x.std(axis=0) > 0, x.std(axis=0), 1)
    x, y, w, fitted = x / scale, np.array(labels), np.array(worth), np.zeros(len(names))
    penalty = np.diag([0 if name == "bias" else RIDGE for name in names])
    for _ in range(25):
        p = 1 / (1 + np.exp(-x @ fitted))
        fitted -= np.linalg.solve(
            (x.T * (w * p * (1 - p))) @ x + penalty, x.T @ (w * (p - y)) + penalty @ fitted
        )
    return dict(zip(names, (fitted / scale).tolist(), strict=True))


def ask(engine: Engine, scope: str | None, prompt: str) -> tuple[list[str], list[dict[str, float]]]:
    selection, text = Selection(engine.scopes.visible(scope)), safe_query(prompt)
    hits = [] if is_small_talk(text) else engine.searcher.rank(text, selection).hits
    matches = [(hit.memory.content, hit.why) for hit in hits]
    return [hit.memory.id for hit in hits], gate_features(
        matches, text, DEFAULT_CALIBRATION, engine.catalog.count(selection)
    )


def real_prompts(store: Store, unrelated: list[str]) -> Iterator[Asked]:
    name = store.repository["repo"]
    for task in store.repository["tasks"]:
        ids, features = ask(store.engine, None, task["prompt"])
        yield Asked(name, features, [store.labels[id_]["id"] in task["needs"] + task["fine"] for id_ in ids])
    for prompt in unrelated:
        ids, features = ask(store.engine, None, prompt)
        yield Asked(name, features, [False] * len(ids), unrelated=True)


def invented_prompts(engine: Engine) -> Iterator[Asked]:
    for path in (
        datasets.OWN_DATA / "clinic-injection.json",
        Path(str(files("vmem.retrieval") / "sample.json")),
    ):
        task = datasets.injection(path)
        saved = engine.remember_many(task.memories.values(), path.stem)
        labels = {each.memory.id: label for each, label in zip(saved, task.memories, strict=True)}
        for prompt, relevant in task.queries:
            ids, features = ask(engine, path.stem, prompt)
            yield Asked("", features, [labels[id_] in relevant for id_ in ids])


def fit_gate(names: list[str], asked: list[Asked]) -> dict[str, float]:
    sample = [each for number, each in enumerate(asked) if not each.unrelated or number % 4 == 0]
    rows = [row for each in sample for row in each.features[:BEST]]
    fitted = logistic(
        names, rows, [label for each in sample for label in each.fitting[:BEST]], [1] * len(rows)
    )
    best = [
        max((weights.weighted(fitted, row) for row in a.features), default=-99) for a in asked if a.unrelated
    ]
    return fitted | {"bias": fitted["bias"] - float(np.quantile(best, 1 - NOISE))}


def triggered(store: Store) -> Iterator[tuple[dict[str, float], bool, int]]:
    """Yield each note that a task's files trigger, by its narrowest match."""
    engine = store.engine
    matcher = Matcher(engine.injection.backend, engine.scopes.visible())
    for task in store.repository["tasks"]:
        fits = engine.searcher.rank(safe_query(task["prompt"]), Selection(engine.scopes.visible())).fits
        ranker = Ranker(checkout_at(engine.scopes.project_root()), fits, 0)
        found = [
            (m.memory.id, ranker.features(m)[1]) for path in task["files"] for m in matcher.at_file(path)
        ]
        for memory_id, features in dict(sorted(found, key=lambda pair: pair[1]["narrowness"])).items():
            if not (note := store.labels[memory_id])["standing"]:
                yield (
                    features,
                    note["id"] in task["needs"] + task["fine"],
                    NEEDED if note["id"] in task["needs"] else 1,
                )


def fit(asked: list[Asked], stores: list[Store], left_out: str | None) -> dict[str, dict[str, float]]:
    asked = [each for each in asked if each.repository != left_out]
    fitted = {
        name: fit_gate(list(getattr(weights, name)), asked) for name in ("PROMPT", "PROMPT_BY_KEYWORDS")
    }
    with patch.multiple(weights, **fitted):
        rows = [row for store in stores if store.repository["repo"] != left_out for row in triggered(store)]
    action = logistic(list(weights.ACTION), *map(list, zip(*rows, strict=True)))
    return fitted | {"ACTION": action | {"bias": action["bias"] - np.log(LEAST_LIKELY / (1 - LEAST_LIKELY))}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds real/")
    folder = parser.parse_args().data
    unrelated = user_turns(folder)
    with ExitStack() as opened:
        plain, given = (
            [opened.enter_context(stored(each, [], with_triggers=flag)) for each in repositories(folder)]
            for flag in (False, True)
        )
        asked = [
            *invented_prompts(plain[0].engine),
            *(a for store in plain for a in real_prompts(store, unrelated)),
        ]
        results = []
        for bare, with_triggers in zip(plain, given, strict=True):
            name = bare.repository["repo"]
            with patch.multiple(weights, **fit(asked, plain + given, name)):
                runs = [
                    run_tasks(s, f"run-{flag}", reading_first=flag)
                    for s in (bare, with_triggers)
                    for flag in (False, True)
                ]
                results.append((*runs, noisy(bare, unrelated)))
            report(name, *results[-1])
        *runs, noise = zip(*results, strict=True)
        report("All", *(sum(column, Outcome()) for column in runs), [flag for own in noise for flag in own])
        for name, fitted in fit(asked, plain + given, None).items():
            print(name, {feature: round(float(weight), 2) for feature, weight in fitted.items()})


def report(
    name: str, bare: Outcome, bare_read: Outcome, given: Outcome, given_read: Outcome, noise: list[bool]
) -> None:
    print(f"{name}\n  no model: {bare}; {mean(bare_read.off_topic):.1f} off topic after five reads")
    print(f"  the set's triggers: {given}; {mean(given_read.off_topic):.1f} off topic after five reads")
    print(f"  unrelated prompts that get a note: {mean(noise):.1%}", flush=True)


if __name__ == "__main__":
    main()
