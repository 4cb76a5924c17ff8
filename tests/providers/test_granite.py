"""The real model: its vectors, its loading, and what happens when its cache is damaged."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from vmem.errors import ProviderError
from vmem.providers import granite
from vmem.providers.granite import GRANITE, GraniteEmbedder
from vmem.providers.local import cache

pytestmark = pytest.mark.usefixtures("real_model")

REFERENCES = json.loads(Path(__file__).with_name("granite_references.json").read_bytes())


def text_of(reference):
    return "".join(part * repeats for part, repeats in reference["parts"])


@pytest.fixture(scope="module")
def embedder(real_model):
    return GraniteEmbedder()


@pytest.mark.parametrize("reference", REFERENCES, ids=lambda reference: reference["name"])
def test_vectors_match_sentence_transformers(embedder, reference):
    expected = np.array(reference["vector"]) / np.linalg.norm(reference["vector"])
    # Rounding to int8 costs up to 0.003, a little more or less with the CPU.
    assert embedder.embed_query(text_of(reference)) @ expected > 0.994


def test_a_batch_gives_each_text_its_own_unit_vector_in_order(embedder):
    texts = [text_of(reference) for reference in REFERENCES] * 2
    together = embedder.embed_passages(texts)
    alone = np.stack([embedder.embed_query(text) for text in texts])
    assert together.shape == (len(texts), 384)
    assert together.dtype == np.float32
    assert np.allclose(np.linalg.norm(together, axis=1), 1, atol=1e-5)
    assert (together * alone).sum(axis=1).min() > 0.999


def test_no_texts_give_no_rows(embedder):
    assert embedder.embed_passages([]).shape == (0, 384)


def test_text_beyond_the_limit_is_ignored(embedder):
    start = "word " * 510
    assert np.array_equal(embedder.embed_query(start), embedder.embed_query(start + "other " * 200_000))


def test_a_lone_surrogate_or_a_null_is_no_obstacle(embedder):
    assert embedder.embed_query("deploy \ud83d on\0 Friday") @ embedder.embed_query("deploy on Friday") > 0.8


def test_threads_share_one_load(monkeypatch):
    loads = []
    load = granite.Encoder
    monkeypatch.setattr(granite, "Encoder", lambda folder: loads.append(folder) or load(folder))
    with ThreadPoolExecutor(4) as pool:
        vectors = list(pool.map(GraniteEmbedder().embed_query, ["the same text"] * 8))
    assert len(loads) == 1
    assert np.allclose(vectors, vectors[0], atol=1e-5)


def test_an_installed_model_prints_nothing_and_loads_no_http_client():
    program = """
import sys
from vmem.providers.granite import GraniteEmbedder
embedder = GraniteEmbedder()
embedder.install(print)
embedder.embed_query("hello")
assert not {"huggingface_hub", "http.client", "safetensors"} & set(sys.modules)
"""
    child = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (child.returncode, child.stdout, child.stderr) == (0, "", "")


def test_a_failed_import_names_the_library_and_is_tried_again(monkeypatch):
    embedder = GraniteEmbedder()
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "ctranslate2", None)
        with pytest.raises(ProviderError, match=r"ctranslate2.*Reinstall"):
            embedder.embed_query("hello")
    assert embedder.is_installed()
    assert embedder.embed_query("hello").shape == (384,)


def test_changed_bytes_are_caught_before_they_become_wrong_vectors(tmp_path, monkeypatch):
    copy = shutil.copytree(cache.model_folder(GRANITE.folder_name), tmp_path / "model")
    monkeypatch.setattr(cache, "model_folder", lambda _: copy)
    with (copy / "model.bin").open("r+b") as file:
        file.seek(50_000_000)
        file.write(bytes(4096))
    embedder = GraniteEmbedder()
    with pytest.raises(ProviderError, match=r"damaged.*vmem maintain"):
        embedder.embed_query("hello")
    assert not embedder.is_installed()
    shutil.rmtree(copy)
