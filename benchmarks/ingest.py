"""Documents are ingested, killed halfway, resumed and searched: python -m benchmarks.ingest DOCS WORK"""

import os
import tempfile
import time

from benchmarks.corpus import parser
from benchmarks.measuring import command_costs, timed
from vmem import Engine, Selection
from vmem.knowledge.chunkers import SemanticChunker
from vmem.knowledge.reader import DocumentFile
from vmem.providers.granite import GraniteEmbedder

if __name__ == "__main__":
    given = parser(__doc__).parse_args()
    files = sorted(given.docs.rglob("*.txt"))
    sections = [section for file in files for section in DocumentFile(file).sections(SemanticChunker())]
    chunks = [f"{each.heading}\n{each.text[start:end]}" for each in sections for start, end in each.spans]
    (model := GraniteEmbedder()).embed_query("ready")
    alone = timed(lambda: model.embed_passages(chunks)) / 1000
    print(f"{len(files)} files, {len(chunks):,} chunks, embedded alone in {alone:.0f} s", flush=True)

    with tempfile.TemporaryDirectory(dir=given.work) as home:
        env, halfway = os.environ | {"VMEM_HOME": home, "VMEM_SCOPE": "docs"}, time.monotonic() + alone / 2
        steps = {
            "add, killed": command_costs(
                "kb", "add", given.docs, env=env, kill_when=lambda: time.monotonic() > halfway
            ),
            "add, resumed": command_costs("kb", "add", given.docs, env=env),
            "commit": command_costs("kb", "commit", "--yes", env=env),
            "search": command_costs("kb", "search", "how do I read a gzip file?", env=env),
        }
        for name, (seconds, megabytes) in steps.items():
            print(f"{name:<14}{seconds:6.1f} s {megabytes:5.0f} MB")
        print(f"In all, {sum(seconds for seconds, _ in steps.values()) / alone:.2f} × the embedding alone")
        with Engine.open(home, overrides=["scope=docs"]) as engine:
            assert engine.catalog.count(Selection(corpus="passages")) == len(chunks)
            print(f"Best hit: {engine.library.search('how do I read a gzip file?')[0].memory.citation}")
            conflicts = engine.conflicts.list()
            print(f"Conflicts raised between its files: {len(conflicts)}")
            for conflict in conflicts[:10]:
                print("  " + "  |  ".join(side.text for side in conflict.sides))
