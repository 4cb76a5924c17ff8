"""Speed at 1,000, 10,000 and 100,000 memories: python -m benchmarks.speed DOCS WORK

Each line is p50 / p99, then both as multiples of the p50 that it is held against.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import psutil

from benchmarks.corpus import LARGEST, Corpus, parser
from benchmarks.measuring import each, in_a_process, show, spread, timed
from benchmarks.terminal import EMPTY_APP, paint_and_keys
from vmem import Engine
from vmem.providers.granite import GraniteEmbedder

SIZES = (1000, 10_000, LARGEST)
_WRITER = """
import sys
from vmem import Engine
with Engine.open(sys.argv[1]) as engine:
    for line in sys.stdin:
        print(engine.remember(line, "s0").created, flush=True)
"""


@contextmanager
def copy_of(home: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=home.parent) as folder:
        yield Path(shutil.copytree(home, Path(folder, "store")))


def recall(corpus: Corpus) -> None:
    curves = {}
    for size in SIZES:
        matrix = np.array(corpus.vectors()[:size])
        bare = each(matrix.__matmul__, list(matrix[: len(corpus.queries)]))
        show(f"{size:,}: bare float32 product", bare)
        with copy_of(corpus.store(size)) as home, Engine.open(home) as engine:
            warm = each(lambda query, engine=engine: engine.recall(query, "s0"), corpus.queries)
            show(f"{size:,}: warm recall, one scope", warm, bare)
            show(f"{size:,}: recall after another process's write", _after_writes(engine, corpus, home), warm)
        curves[size] = {"bare": bare, "warm": warm}
    (corpus.work / "recall.json").write_text(json.dumps(curves))


def _after_writes(engine: Engine, corpus: Corpus, home: Path) -> tuple[float, float]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    times = []
    with subprocess.Popen([sys.executable, "-c", _WRITER, home], **pipes) as writer:
        for query, text in zip(corpus.queries[:150], corpus.queries[150:], strict=True):
            print(text, file=writer.stdin, flush=True)
            writer.stdout.readline()
            times.append(timed(lambda query=query: engine.recall(query, "s0")))
    return spread(times)


def chroma(corpus: Corpus) -> None:
    import chromadb

    model = GraniteEmbedder()
    for size in SIZES:
        settings = chromadb.Settings(anonymized_telemetry=False)
        client = chromadb.PersistentClient(corpus.work / f"chroma-{size}", settings)
        table = client.get_or_create_collection(
            "memories", metadata={"hnsw:space": "cosine"}, embedding_function=None
        )
        for start in range(table.count(), size, 1000):
            rows = range(start, start + 1000)
            scopes = [{"scope": f"s{row % 5}"} for row in rows]
            table.add(list(map(str, rows)), np.array(corpus.vectors()[start : start + 1000]), scopes)
        vectors = list(model.embed_passages(corpus.queries))
        theirs = each(
            lambda vector, table=table: table.query([vector], n_results=10, where={"scope": "s0"}), vectors
        )
        with Engine.open(corpus.store(size, 5)) as engine:
            ours = each(lambda query, engine=engine: engine.recall(query, "s0"), corpus.queries)
        show(f"{size:,}: warm recall, one scope of five", ours)
        show(f"{size:,}: chromadb's vector query alone", theirs, ours)
        (corpus.work / f"chroma-{size}.json").write_text(json.dumps({"chroma": theirs, "fifth": ours}))


def saving(corpus: Corpus) -> None:
    model, texts = GraniteEmbedder(), [f"Also, {text}" for text in corpus.texts[:3000]]
    model.embed_passages(texts[:300])
    for size in SIZES:
        alone = timed(lambda: model.embed_passages(texts))
        with copy_of(corpus.store(size)) as home, Engine.open(home, embedder=model) as engine:
            saved = timed(lambda engine=engine: engine.remember_many(texts, "s0"))
        print(f"{size:,}: saving 3,000 more, at {alone / saved:.0%} of the model's {3e6 / alone:.0f}/s")


def cold(corpus: Corpus) -> None:
    smallest = None
    for size in SIZES:
        with copy_of(corpus.store(size)) as home:
            env = os.environ | {"VMEM_HOME": str(home), "VMEM_SCOPE": "s0"}
            ask = lambda query, env=env: in_a_process("-m", "vmem", "context", query, env=env)  # noqa: E731
            times = [timed(lambda query=query, ask=ask: ask(query)) for query in corpus.queries[:21]]
        show(
            f"{size:,}: a cold `vmem context`", figures := spread(times[1:]), smallest := smallest or figures
        )


def serving(corpus: Corpus) -> None:
    for size in SIZES:
        with copy_of(corpus.store(size)) as home:
            env = os.environ | {"VMEM_HOME": str(home), "VMEM_SCOPE": "s0"}
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            with subprocess.Popen(
                [sys.executable, "-m", "vmem", "serve", "--stdio"], env=env, **pipes
            ) as server:
                sizes = []
                for query in corpus.queries:
                    print(
                        json.dumps({"operation": "memory_recall", "arguments": {"query": query}}),
                        file=server.stdin,
                        flush=True,
                    )
                    assert "result" in json.loads(server.stdout.readline())
                    sizes.append(psutil.Process(server.pid).memory_info().rss)
        print(f"{size:,}: the serving process holds at most {max(sizes) / 1e6:.0f} MB", flush=True)


def tui(corpus: Corpus) -> None:
    def paints(arguments: list[str], env: dict[str, str]) -> tuple[float, float]:
        return spread([paint_and_keys(arguments, env, 0)[0] for _ in range(16)][1:])

    show("An empty Textual app: first paint", empty := paints(["-c", EMPTY_APP], dict(os.environ)))
    # -P: the checkout has a vmem_tui folder too, which lacks the themes of the installed one.
    start, smallest = ["-P", "-c", "from vmem_tui.main import main; main()"], None
    for size in SIZES:
        with copy_of(corpus.store(size)) as home:
            env = os.environ | {"VMEM_HOME": str(home), "VMEM_SCOPE": "s0", "VMEM_UI_LANGUAGE": "en"}
            show(f"{size:,}: first paint, against the empty app", paints(start, env), empty)
            presses = spread(paint_and_keys(start, env, 200)[1])
        show(f"{size:,}: a key press in the list", presses, smallest := smallest or presses)


def purge(corpus: Corpus) -> None:
    """The longest that another writer waits while `vmem purge` runs."""
    with copy_of(corpus.store(LARGEST)) as home:
        with Engine.open(home, overrides=["embedder=none"]) as engine:
            memory = engine.remember("Quillmark owes us 4000", "s0").memory
        command, waits = [sys.executable, "-m", "vmem", "purge", memory.id, "--yes"], []
        env = os.environ | {"VMEM_HOME": str(home)}
        with (
            closing(sqlite3.connect(home / "vmem.db", timeout=600)) as other,
            subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL) as purging,
        ):
            while purging.poll() is None:
                waits.append(timed(lambda: other.executescript("BEGIN IMMEDIATE; ROLLBACK")))
                time.sleep(0.02)
        assert purging.returncode == 0
        print(f"{LARGEST:,}: a purge keeps another writer waiting for at most {max(waits):.0f} ms")


MEASURES = {measure.__name__: measure for measure in (recall, chroma, saving, cold, serving, tui, purge)}

if __name__ == "__main__":
    command = parser(__doc__)
    command.add_argument("--only", choices=MEASURES, action="append")
    given = command.parse_args()
    texts = Corpus(given.docs, given.work)
    for name in given.only or MEASURES:
        MEASURES[name](texts)
