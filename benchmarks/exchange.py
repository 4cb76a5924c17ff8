"""Export, diff and import at 10,000 and 100,000 memories: python -m benchmarks.exchange DOCS WORK"""

import os
import sys
import tempfile
from pathlib import Path

from benchmarks.corpus import LARGEST, Corpus, parser
from benchmarks.measuring import command_costs


def costs(corpus: Corpus, size: int, name: str) -> dict[str, tuple[float, float]]:
    """Only .memdb carries vectors. For the others the model is off, since its time is its own."""
    with tempfile.TemporaryDirectory(dir=corpus.work) as folder:
        path, model = Path(folder, name), {} if name.endswith(".memdb") else {"VMEM_EMBEDDER": "none"}
        full, empty = (
            os.environ | model | {"VMEM_HOME": str(home)}
            for home in (corpus.store(size), Path(folder, "new"))
        )
        return {
            "export": command_costs("export", path, env=full),
            "diff": command_costs("diff", path, env=empty),
            "import": command_costs("import", path, "--yes", env=empty),
        }


def against(corpus: Corpus, python: str) -> None:
    """Import the same JSON file, without the model, with this vmem and with the one that `python` has."""
    with tempfile.TemporaryDirectory(dir=corpus.work) as folder:
        path, env = Path(folder, "all.json"), os.environ | {"VMEM_EMBEDDER": "none"}
        command_costs("export", path, env=env | {"VMEM_HOME": str(corpus.store(LARGEST))})
        ours, theirs = (
            command_costs("import", path, "--yes", env=env | {"VMEM_HOME": f"{folder}/{n}"}, python=each)[0]
            for n, each in enumerate((sys.executable, python))
        )
    print(f"Importing {LARGEST:,}: {ours:.1f} s against {theirs:.1f} s  × {ours / theirs:.2f}", flush=True)


if __name__ == "__main__":
    command = parser(__doc__)
    command.add_argument("--against", metavar="PYTHON", help="only compare an import with another release's")
    given = command.parse_args()
    texts = Corpus(given.docs, given.work)
    if given.against:
        sys.exit(against(texts, given.against))
    for file in ("all.memdb", "all.json", "markdown"):
        small, large = (costs(texts, size, file) for size in (10_000, LARGEST))
        for step, (seconds, megabytes) in large.items():
            ratio = seconds / small[step][0]
            times = f"{small[step][0]:6.1f} s {seconds:6.1f} s  × {ratio:4.1f}"
            print(f"{file:<10}{step:<7}{times}  {megabytes:5.0f} MB", flush=True)
