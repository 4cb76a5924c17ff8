import zlib

import numpy as np

from vmem.errors import ProviderError
from vmem.text.terms import index_terms


class WordEmbedder:
    """A stand-in model: texts are close when they share words. It records what it was given."""

    def __init__(self, fingerprint="words", dimensions=256, installed=True):
        self.fingerprint = fingerprint
        self.dimensions = dimensions
        self.installed = installed
        self.failure = None
        self.seen = []

    def is_installed(self):
        return self.installed

    def install(self, on_progress):
        if not self.installed and self.failure:
            raise ProviderError(self.failure)
        self.installed = True

    def embed_query(self, text):
        return self.embed_passages([text])[0]

    def embed_passages(self, texts):
        if self.failure:
            raise ProviderError(self.failure)
        self.seen += texts
        vectors = np.full((len(texts), self.dimensions), 1e-3, dtype=np.float32)
        for row, text in enumerate(texts):
            for term in index_terms(text):
                vectors[row, zlib.crc32(term.encode()) % self.dimensions] += 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def by_words(texts):
    return WordEmbedder().embed_passages(texts)
