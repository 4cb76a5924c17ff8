"""Natural text in bulk, and stores of it. Vectors are made once, and kept in the work folder."""

import argparse
import random
import shutil
from itertools import pairwise
from pathlib import Path

import numpy as np

from vmem import Engine
from vmem.providers.granite import GraniteEmbedder
from vmem.text.passages import passages
from vmem.text.sentences import on_one_line, sentence_spans

LARGEST = 100_000
QUERIES = 300


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    made.add_argument("docs", type=Path, help="a tree of .txt files, such as Debian's python3-doc sources")
    made.add_argument("work", type=Path, help="a folder for the stores, which later runs use again")
    return made


class Corpus:
    """Sentences of the documents, and pairs of adjacent ones, in a fixed random order."""

    def __init__(self, docs: Path, work: Path) -> None:
        self.work = work
        work.mkdir(parents=True, exist_ok=True)
        texts = (path.read_text("utf-8") for path in sorted(docs.rglob("*.txt")))
        found = (on_one_line(text[start:end]) for text in texts for start, end in sentence_spans(text))
        sentences = [each for each in dict.fromkeys(found) if _is_prose(each)]
        random.Random(0).shuffle(pool := [*sentences, *map(" ".join, pairwise(sentences))])
        pool = [text for text in pool if passages(text) == [text]]
        self.queries = [text for text in pool if len(text) < 120][:QUERIES]
        asked = set(self.queries)
        self.texts = [text for text in pool if text not in asked][:LARGEST]
        assert len(self.texts) == LARGEST, f"{docs} gives only {len(self.texts):,} texts"

    def vectors(self) -> np.ndarray:
        if not (path := self.work / "vectors.npy").exists():
            model = GraniteEmbedder()
            model.install(lambda _: None)
            np.save(path, model.embed_passages(self.texts))
        return np.load(path, mmap_mode="r")

    def embedder(self) -> GraniteEmbedder:
        """The default model, answering from the kept vectors where it can."""
        rows, vectors = {text: row for row, text in enumerate(self.texts)}, self.vectors()

        class Remembering(GraniteEmbedder):
            def embed_passages(self, texts):
                if all(text in rows for text in texts):
                    return vectors[[rows[text] for text in texts]]
                return super().embed_passages(texts)

        return Remembering()

    def store(self, size: int, scopes: int = 1) -> Path:
        """Its texts are dealt out to the scopes s0, s1 and so on."""
        if not (home := self.work / f"{size}-in-{scopes}").exists():
            shutil.rmtree(draft := self.work / "draft", ignore_errors=True)
            with Engine.open(draft, folder=self.work, embedder=self.embedder()) as engine:
                for scope in range(scopes):
                    engine.remember_many(self.texts[scope:size:scopes], f"s{scope}")
                if scopes == 1:  # These are opened by processes that would otherwise do the upkeep.
                    engine.maintenance.run()
                engine.recall("ready", "s0")
            draft.rename(home)
        return home


def _is_prose(sentence: str) -> bool:
    return 30 <= len(sentence) <= 250 and sum(c.isalpha() or c == " " for c in sentence) > 0.8 * len(sentence)
