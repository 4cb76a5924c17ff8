from contextlib import ExitStack

import pytest

from tests.support.embedders import WordEmbedder
from vmem import Engine


@pytest.fixture
def machine(tmp_path):
    """Opens the SQLite store of a machine by its name."""
    with ExitStack() as opened:

        def open_store(name, *overrides, embedder=None):
            settings = ["backend=sqlite", "scope=shop", f"sync.machine={name}", *overrides]
            engine = Engine.open(tmp_path / name, overrides=settings, embedder=embedder or WordEmbedder())
            return opened.enter_context(engine)

        yield open_store
