"""The real tasks, with the notes imported from rule files: python -m benchmarks.rule_files DATA_FOLDER"""

import argparse
import re
import tempfile
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.real_tasks import Outcome, Store, embedder, make_checkout, repositories, run_tasks, stored
from vmem import Engine, Selection
from vmem.model.plan import Review

_HEADINGS = re.compile(r"([^\n]{1,200}?): (.+)", re.DOTALL)


def written_back(note: dict, *, as_bullet: bool) -> str:
    """Return a note as Markdown. In the data, its text starts with its headings."""
    match = _HEADINGS.fullmatch(note["text"])
    names, body = (match[1].split(" > "), match[2]) if match else (["Notes"], note["text"])
    headings = "".join(f"{'#' * min(level, 6)} {name}\n\n" for level, name in enumerate(names, 2))
    return f"{headings}{'- ' + textwrap.indent(body, '  ').lstrip() if as_bullet else body}\n\n"


@contextmanager
def imported(repository: dict, overrides: list[str], *, as_bullet: bool, as_rules: bool) -> Iterator[Store]:
    with tempfile.TemporaryDirectory() as scratch:
        make_checkout(repository, checkout := Path(scratch, "checkout"))
        for note in repository["notes"]:
            (checkout / note["path"]).parent.mkdir(parents=True, exist_ok=True)
            with (checkout / note["path"]).open("a", encoding="utf-8") as file:
                file.write(written_back(note, as_bullet=as_bullet))
        paths = [checkout, *sorted({checkout / note["path"] for note in repository["notes"]})]
        model = None if "embedder=none" in overrides else embedder()
        with Engine.open(
            Path(scratch, "home"), folder=checkout, overrides=overrides, embedder=model
        ) as engine:
            engine.exchange.apply(engine.exchange.plan(paths), Review(as_rules=as_rules))
            engine.maintenance.run()
            memories = engine.catalog.list(Selection())
            yield Store(engine, repository, {m.id: _note_of(m, repository["notes"]) for m in memories})


def _note_of(memory, notes: list[dict]) -> dict:
    """Return the note of the memory's file that has most of its words, and the fewest others."""
    words = set(re.findall(r"\w+", memory.content))

    def likeness(note: dict) -> tuple[bool, int, int]:
        own = set(re.findall(r"\w+", note["text"]))
        return note["path"] == memory.source, len(words & own), -len(own)

    return max(notes, key=likeness)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds real/")
    parser.add_argument("--override", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    ways = {
        "Saved directly": stored,
        "Imported as rules": partial(imported, as_bullet=True, as_rules=True),
        "Imported as reference": partial(imported, as_bullet=True, as_rules=False),
        "As rules, cut by the reader": partial(imported, as_bullet=False, as_rules=True),
    }
    for name, way in ways.items():
        total, memories, conflicts = Outcome(), 0, 0
        for repository in repositories(arguments.data):
            with way(repository, arguments.override) as store:
                print(f"  {repository['repo']:<26}{(own := run_tasks(store, 'plain'))}", flush=True)
                total, memories = total + own, memories + len(store.labels)
                conflicts += store.engine.conflicts.count(kinds=("disagree",))
        print(f"{name:<28}{total}; {memories} memories, {conflicts} disagreements", flush=True)


if __name__ == "__main__":
    main()
