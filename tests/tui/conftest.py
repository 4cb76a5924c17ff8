import pytest

from tests.support.embedders import WordEmbedder
from vmem import Engine
from vmem.model.revision import Caller
from vmem_tui.language import use_language


@pytest.fixture
def store(home):
    """The engine that the interface runs on."""
    with Engine.open(
        overrides=["scope=shop"], caller=Caller("person", "tui"), embedder=WordEmbedder()
    ) as opened:
        yield opened


@pytest.fixture
def agent(store):
    """A second engine on the same database, as another process would have."""
    caller = Caller("agent", "opencode")
    with Engine.open(overrides=["scope=shop"], caller=caller, embedder=WordEmbedder()) as opened:
        yield opened


@pytest.fixture(autouse=True)
def patient_keys(monkeypatch):
    """On a loaded machine, a write can take longer than later keys would wait for it."""
    monkeypatch.setattr("vmem_tui.runtime.calls._WRITE_PATIENCE", 5)


@pytest.fixture(autouse=True)
def clipboard(monkeypatch):
    copied = []
    monkeypatch.setattr("pyperclip.copy", copied.append)
    return copied


@pytest.fixture(autouse=True)
def back_to_english():
    yield
    use_language("en")
