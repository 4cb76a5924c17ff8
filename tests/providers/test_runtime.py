import os
import sys

import pytest

from vmem import Engine
from vmem.errors import ProviderError
from vmem.providers import cross_encoder
from vmem.providers.local import cache, install


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("vmem.providers.local.cache.user_cache_path", lambda _: tmp_path / "cache")


def test_without_ctranslate2_nothing_is_downloaded_and_keywords_work(tmp_path, monkeypatch):
    monkeypatch.delenv("VMEM_EMBEDDER")
    monkeypatch.delitem(sys.modules, "ctranslate2", raising=False)
    monkeypatch.setattr(cache, "find_spec", lambda _: None)
    with Engine.open() as engine:
        engine.remember("Otters hold hands")
        assert engine.recall("otters")
        assert "Search uses keywords only" in repr(engine.doctor.checks())
    assert not (tmp_path / "cache").exists()


def test_a_missing_dll_on_windows_names_the_runtime(monkeypatch):
    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        error = cache.broken_library("ImportError: DLL load failed while importing _ext")
    assert "Visual C++ Redistributable" in str(error)


def test_a_failed_download_of_the_cross_encoder_waits_an_hour(tmp_path, monkeypatch):
    def fail(*_):
        tries.append(1)
        raise ProviderError("The hub is out of reach.")

    tries = []
    monkeypatch.setattr(install, "install", fail)
    monkeypatch.setattr("vmem.providers.cross_encoder._loaded", cross_encoder._loaded.__wrapped__)
    with Engine.open(overrides=["retrieval.reranker=cross-encoder"]) as engine:
        engine.remember_many(["Otters hold hands", "Otters eat urchins"])
        assert ([len(engine.recall("otters")) for _ in range(3)], len(tries)) == ([2, 2, 2], 1)
        os.utime(next((tmp_path / "cache").rglob("*.failed")), (0, 0))
        engine.recall("otters")
    assert len(tries) == 2
