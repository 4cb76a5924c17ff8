import os
from pathlib import Path

import pytest

from tests.support import postgres as server
from tests.support.embedders import WordEmbedder
from tests.support.needs import unavailable
from vmem import Engine
from vmem.errors import ProviderError
from vmem.model.progress import ignore_progress

# The model is large and read-only, so tests share the user's cache. Everything else is theirs alone.
CACHE = os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")
AGENT_MARKERS = ("CLAUDECODE", "CODEX_", "COPILOT_", "CURSOR_", "GEMINI_", "OPENCODE", "PI_", "QWEN_")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A temporary HOME, VMEM_HOME and working folder, with the real model off unless a test turns it on."""
    for name in list(os.environ):
        if name.startswith(("VMEM_", "XDG_", "GIT_CONFIG", "TMUX", "PG", *AGENT_MARKERS)) or name in (
            "AGENT",
            "NO_COLOR",
            "VISUAL",
            "EDITOR",
        ):
            monkeypatch.delenv(name)
    for folder in ("home", "project"):
        (tmp_path / folder).mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("USERPROFILE", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CACHE_HOME", CACHE)
    monkeypatch.setenv("VMEM_HOME", str(tmp_path / "store"))
    monkeypatch.setenv("VMEM_EMBEDDER", "none")
    monkeypatch.setenv("LANGUAGE", "en")
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "store"


def pytest_generate_tests(metafunc):
    marker = metafunc.definition.get_closest_marker
    if marker("both_backends") and not marker("sqlite_only"):
        metafunc.parametrize("backend", ["sqlite", "postgres"], indirect=True)


@pytest.fixture(scope="session")
def postgres():
    if not server.is_installed():
        unavailable("PostgreSQL is not installed: run .ci/install-postgres")
    with server.Postgres("fsync=off") as running:
        yield running


@pytest.fixture(autouse=True)
def backend(request, home, monkeypatch):
    if (name := getattr(request, "param", "sqlite")) == "postgres":
        running = request.getfixturevalue("postgres")
        monkeypatch.setenv("VMEM_DATABASE_URL", running.new_store())
    return name


@pytest.fixture
def engine(backend):
    """An engine with a small stand-in for the model."""
    with Engine.open(embedder=WordEmbedder()) as opened:
        yield opened


@pytest.fixture(scope="session")
def real_model():
    from vmem.providers.granite import GraniteEmbedder

    embedder = GraniteEmbedder()
    try:
        embedder.install(ignore_progress)
    except ProviderError as error:
        unavailable(f"the default model cannot be fetched: {error}")
    return embedder


@pytest.fixture
def real_engine(real_model, monkeypatch):
    """An engine with the default model. Commands that the test starts use that model too."""
    monkeypatch.delenv("VMEM_EMBEDDER")
    with Engine.open(embedder=real_model) as opened:
        yield opened
