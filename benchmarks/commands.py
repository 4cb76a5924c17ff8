"""Every command, tool and slash command on a usual store and a large one: python -m benchmarks.commands WORK

It prints a Markdown table of milliseconds, with the model on. Commands run with no server beside them.
"""

import argparse
import json
import shlex
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.hooks import warmed_up
from benchmarks.measuring import in_a_process, timed
from benchmarks.stores import Server, Store, prompts, sentences, store_of
from vmem import Selection

SIZES = (1000, 10_000)
# In an order in which each can run. ID and OTHER are notes, and FILES is a folder of sample files.
COMMANDS = """
--version
--help
list
list --limit 20
show ID
recall QUERY
context QUERY
context --file refunds.py
receipts
remember 'Invoices are numbered by year'
edit ID --text 'Amounts are whole cents'
history ID
history
move ID --topic billing
rename-topic billing money
approve ID
pin ID
unpin ID
unhelpful ID
forget ID
restore ID
undo
tidy
scope
scope list
capture FILES/session.jsonl
summarize FILES/session.jsonl
inbox list
conflicts list
sessions list
sessions search pnpm
snapshot save
snapshot list
timeline OTHER
kb add FILES/guide.md
kb commit
kb list
kb search QUERY
collection save loops 'for loops'
collection search loops QUERY
export FILES/all.memdb
diff FILES/all.memdb
import FILES/notes.md --yes
sync FILES/shared
sync
pause
resume
stats
config
backup list
maintain
doctor
reembed
purge OTHER --yes
install --list
completion bash
"""
SLASH_COMMANDS = """
status
status list
status last
status doctor
recall QUERY
remember Receipts are kept for seven years
forget ID
snapshot list
kb add FILES/guide.md
kb commit
kb search QUERY
export FILES/all.memdb
import FILES/notes.md
"""


def _samples(store: Store, folder: Path) -> dict[str, str]:
    """Write the sample files, and return what the capital words stand for."""
    (folder / "guide.md").write_text("\n\n".join(sentences()[:100]), "utf-8")
    (folder / "notes.md").write_text("".join(f"- {text}\n" for text in sentences()[100:120]), "utf-8")
    (folder / "shared").mkdir()
    with (folder / "session.jsonl").open("w") as file:
        for number, text in enumerate(["From now on always use pnpm, never npm.", *sentences()[120:160]]):
            role = "assistant" if number % 2 else "user"
            row = {"type": role, "uuid": f"u{number}", "sessionId": "s", "cwd": str(store.project)}
            row |= {"timestamp": "2026-03-01T12:00:00Z", "message": {"role": role, "content": text}}
            print(json.dumps(row), file=file)
    with store.open() as engine:
        one, other = engine.catalog.list(Selection(), "newest", 0, 2)
    return {"ID": one.id, "OTHER": other.id, "QUERY": prompts()[0], "FILES": str(folder)}


def _filled(word: str, samples: dict[str, str]) -> str:
    for name, value in samples.items():
        word = word.replace(name, value)
    return word


def _commands(store: Store, samples: dict[str, str]) -> Iterator[tuple[str, float]]:
    for line in COMMANDS.strip().splitlines():
        words = [_filled(word, samples) for word in shlex.split(line)]
        yield f"vmem {line}", timed(lambda words=words: store.run(*words))


def _operations(store: Store, samples: dict[str, str]) -> Iterator[tuple[str, float]]:
    def ask(operation: str, /, **arguments: object) -> float:
        replies = []
        took = timed(lambda: replies.append(server.ask(operation, "s", **arguments)))
        assert "result" in replies[0], (operation, arguments, replies)
        return took

    tools = {
        "memory_save": lambda n: {"content": prompts()[n]},
        "memory_recall": lambda n: {"query": prompts()[n]},
        "memory_get": lambda _: {"ids": [samples["OTHER"]]},
        "memory_edit": lambda n: {"id": samples["OTHER"], "topic": f"topic{n}"},
        "memory_list": lambda _: {},
        "memory_forget": lambda _: {"ids": [samples["OTHER"]]},
    }
    with warmed_up(Server(store)) as server:
        ask("context", prompt=prompts()[0])
        for name, arguments in tools.items():
            yield name, statistics.median(ask(name, **arguments(number)) for number in range(9))
        for line in SLASH_COMMANDS.strip().splitlines():
            name, _, text = line.partition(" ")
            yield f"/memory-{line}", ask("command", name=f"memory-{name}", text=_filled(text, samples))


PARTS = {"commands": _commands, "operations": _operations}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the stores, which later runs use again")
    parser.add_argument("--only", choices=PARTS, action="append")
    given = parser.parse_args()
    rows = {
        "python -c pass": [statistics.median(timed(lambda: in_a_process("-c", "pass")) for _ in range(20))]
        * 2
    }
    for part in given.only or PARTS:
        for size in SIZES:
            with store_of(given.work, size) as store, tempfile.TemporaryDirectory() as folder:
                for name, took in PARTS[part](store, _samples(store, Path(folder))):
                    rows.setdefault(name, []).append(took)
    print(f"| | {SIZES[0]:,} notes | {SIZES[1]:,} notes |\n|---|--:|--:|")
    for name, (usual, large) in rows.items():
        print(f"| `{name}` | {usual:,.0f} | {large:,.0f} |")
