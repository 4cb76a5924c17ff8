"""How often the right memory is found and delivered: python -m benchmarks.quality DATA_FOLDER"""

import argparse
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import nullcontext
from importlib.resources import files
from pathlib import Path
from statistics import mean

from benchmarks import datasets
from benchmarks.datasets import Task
from tests.support.postgres import Postgres
from vmem import Engine
from vmem.text.sentences import sentence_spans

Figure = tuple[str, str]


def store(engine: Engine, task: Task, scope: str) -> dict[str, set[str]]:
    """The labels of each memory id. Equal texts are saved once, so an id can have several."""
    labels = defaultdict(set)
    for label, saved in zip(task.memories, engine.remember_many(task.memories.values(), scope), strict=True):
        labels[saved.memory.id].add(label)
    return labels


def ask(engine: Engine, task: Task, scope: str, labels: dict[str, set[str]]) -> list[tuple[bool, float]]:
    """For each query: whether the first result is right, and the share of answers in the first ten."""
    outcomes = []
    for query, answers in task.queries:
        found = [labels[hit.memory.id] for hit in engine.recall(query, scope, limit=10)]
        outcomes.append(
            (bool(found and found[0] & answers), len(answers & set().union(*found)) / len(answers))
        )
    return outcomes


def locomo(engine: Engine, folder: Path) -> Iterator[Figure]:
    outcomes, seconds = [], 0
    for number, task in enumerate(datasets.locomo(folder)):
        labels, started = store(engine, task, f"locomo-{number}"), time.perf_counter()
        outcomes += ask(engine, task, f"locomo-{number}", labels)
        seconds += time.perf_counter() - started
    first, ten = (100 * mean(column) for column in zip(*outcomes, strict=True))
    yield f"LoCoMo hit@1 / recall@10 ({len(outcomes)} questions)", f"{first:.1f} / {ten:.1f}"
    yield "  mean time a question", f"{1000 * seconds / len(outcomes):.0f} ms"


def xquad(engine: Engine, folder: Path) -> Iterator[Figure]:
    tasks = {language: datasets.xquad(folder, language) for language in ("en", "zh")}
    for stored, task in tasks.items():
        labels = store(engine, task, f"xquad-{stored}")
        for asked, questions in tasks.items():
            outcomes = ask(engine, questions, f"xquad-{stored}", labels)
            yield f"XQuAD hit@1, {asked} questions on {stored}", f"{100 * mean(o[0] for o in outcomes):.1f}"


def injection(engine: Engine, folder: Path) -> Iterator[Figure]:
    clinic = datasets.OWN_DATA / "clinic-injection.json"
    sets = {
        "coding": datasets.injection(folder / "coding" / "injection.json"),
        "clinic": datasets.injection(clinic),
        "long": datasets.injection(clinic, datasets.OWN_DATA / "clinic-long-prompts.json"),
        "parcel": datasets.injection(Path(str(files("vmem.retrieval") / "sample.json"))),
    }
    for name, task in sets.items():
        yield f"Injection, {name} set", _inject(engine, task, name, store(engine, task, name))


def crowded(engine: Engine, folder: Path) -> Iterator[Figure]:
    """The unrelated memories are LoCoMo's turns and XQuAD's sentences."""
    paragraphs = [
        text for language in ("en", "zh") for text in datasets.xquad(folder, language).memories.values()
    ]
    others = [text for task in datasets.locomo(folder) for text in task.memories.values()]
    others += [text[start:end] for text in paragraphs for start, end in sentence_spans(text)]
    unrelated = engine.remember_many(list(dict.fromkeys(others))[:5000], "crowded")
    task = datasets.injection(folder / "coding" / "injection.json")
    yield (
        f"Injection, coding set among {len(unrelated):,} others",
        _inject(engine, task, "crowded", store(engine, task, "crowded")),
    )


def _inject(engine: Engine, task: Task, scope: str, labels: dict[str, set[str]]) -> str:
    delivered, others, false = [], [], []
    for number, (prompt, relevant) in enumerate(task.queries):
        hits = engine.context(prompt, scope, session=f"{scope}-{number}").hits
        if relevant:
            delivered.append(any(labels[hit.memory.id] & relevant for hit in hits))
            others.append(
                sum(hit.tier != "standing" and not labels[hit.memory.id] & relevant for hit in hits)
            )
        else:
            false.append(any(hit.tier != "standing" for hit in hits))
    return f"{mean(delivered):.0%} delivered, {mean(false):.0%} false, {mean(others):.1f} other notes a task"


def pairs(engine: Engine, folder: Path) -> Iterator[Figure]:
    sets = {"coding": folder / "coding" / "pairs.json", "own": datasets.OWN_DATA / "own-pairs.json"}
    for name, path in sets.items():
        rows, merges = datasets.rows(path), 0
        for number, pair in enumerate(rows):
            engine.remember(pair["a"], f"{name}-{number}")
            merges += not engine.remember(pair["b"], f"{name}-{number}").created
        engine.maintenance.run()
        raised = {conflict.sides[0].scope for conflict in engine.conflicts.list(kinds=("disagree",))}
        flagged, wrongly = [], []
        for number, pair in enumerate(rows):
            (flagged if pair["label"] == "contradicts" else wrongly).append(f"{name}-{number}" in raised)
        rates = f"{sum(flagged)}/{len(flagged)} contradictions flagged, {sum(wrongly)}/{len(wrongly)} others"
        yield f"Pairs, {name} set", f"{merges} merges, {rates}"


MEASURES = {measure.__name__: measure for measure in (locomo, xquad, injection, crowded, pairs)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds locomo/, xquad/ and coding/")
    parser.add_argument("--only", choices=MEASURES, action="append")
    parser.add_argument("--override", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--postgres", action="store_true", help="use a PostgreSQL server of its own")
    parser.add_argument("--replies", type=Path, help="a folder of a chat model's recorded replies")
    arguments = parser.parse_args()
    arguments.override += datasets.recorded_chat(arguments.data, arguments.replies)
    for name in arguments.only or MEASURES:
        with (
            tempfile.TemporaryDirectory() as home,
            Postgres() if arguments.postgres else nullcontext() as server,
            Engine.open(
                home, folder=home, overrides=[*arguments.override, *(server.overrides() if server else ())]
            ) as engine,
        ):
            engine.embeddings.install(lambda _: None, force=True)
            engine.embeddings.check()
            for measure, result in MEASURES[name](engine, arguments.data):
                print(f"{measure:<52}{result}", flush=True)


if __name__ == "__main__":
    main()
