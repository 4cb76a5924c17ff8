"""What an action that sends nothing costs in a warm engine, against a recall: python -m benchmarks.actions"""

import random
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks import datasets
from vmem import Draft, Engine

NOTES = 10_000
ROUNDS = 200


def timed(work) -> float:
    """Return the median of the processor's time in milliseconds, which other programs hardly change."""
    times = []
    for number in range(ROUNDS):
        started = time.process_time()
        work(number)
        times.append(1000 * (time.process_time() - started))
    return median(times)


def drafts() -> list[Draft]:
    chance = random.Random(1)
    words = " ".join(
        datasets.injection(datasets.OWN_DATA / "clinic-injection.json").memories.values()
    ).split()
    kinds = [
        lambda n: {"files": [f"src/part{n % 500}/**/*.py"]},
        lambda n: {"files": [f"src/part{n % 500}/file{n}.py"]},
        lambda n: {"commands": [f"npm run task{n}"]},
        lambda n: {"errors": [f"E{n:05}: broken"]},
    ]
    return [Draft(" ".join(chance.sample(words, 8)), **kinds[n % 4](n)) for n in range(NOTES)]


def main() -> None:
    with tempfile.TemporaryDirectory() as home, Engine.open(Path(home, "store"), folder=home) as engine:
        notes = drafts()
        engine.remember_many(notes)
        while engine.context_for(["src/part4/a.py"], editing=True, session="s").text:
            pass
        actions = {
            "A file with no notes": lambda n: {"files": [f"lib/part{n}/a.py"]},
            "A file whose notes were sent": lambda n: {"files": [f"src/part4/a{n}.py"], "editing": True},
            "A command": lambda n: {"command": f"cd web && npm run other{n} -- --watch"},
            "A failed command": lambda n: {"command": "make", "output": f"line {n}\n" * 50, "failed": True},
        }
        recall, before = timed(lambda n: engine.recall(notes[n].text)), engine.sequence()
        print(f"{'A warm recall':<32}{recall:.2f} ms")
        for name, action in actions.items():
            took = timed(lambda n, action=action: engine.context_for(**action(n), session="s"))
            print(f"{name:<32}{took:.2f} ms, {took / recall:.2f} of a recall")
        print(f"{'Writes':<32}{engine.sequence() - before}")


if __name__ == "__main__":
    main()
