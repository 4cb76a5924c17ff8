"""Installing, against a hub on the loopback interface that serves a miniature of the model."""

import hashlib
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import ctranslate2
import ml_dtypes
import numpy as np
import pytest
import safetensors.numpy
from filelock import FileLock
from huggingface_hub import constants
from msgspec.structs import replace

from vmem.errors import ProviderError
from vmem.model.progress import ignore_progress
from vmem.providers import granite
from vmem.providers.granite import GraniteEmbedder
from vmem.providers.local import cache

WEIGHTS = granite.WEIGHTS.name
WIDTH = 24


def miniature_weights():
    shapes = {
        "embeddings.word_embeddings.weight": (50_000, WIDTH),
        "embeddings.token_type_embeddings.weight": (2, WIDTH),
        "embeddings.position_embeddings.weight": (514, WIDTH),
        "embeddings.LayerNorm.weight": (WIDTH,),
        "embeddings.LayerNorm.bias": (WIDTH,),
    }
    linears = ["attention.self.query", "attention.self.key", "attention.self.value"]
    linears += ["attention.output.dense", "intermediate.dense", "output.dense"]
    for layer in range(6):
        for name in [*linears, "attention.output.LayerNorm", "output.LayerNorm"]:
            shapes[f"encoder.layer.{layer}.{name}.weight"] = (WIDTH, WIDTH) if name in linears else (WIDTH,)
            shapes[f"encoder.layer.{layer}.{name}.bias"] = (WIDTH,)
    random = np.random.default_rng(0)
    tensors = {name: random.normal(size=shape).astype(ml_dtypes.bfloat16) for name, shape in shapes.items()}
    tensors["embeddings.word_embeddings.weight"][1] = 0
    return safetensors.numpy.save(tensors)


class HubHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        name = self.path.removeprefix(f"/{granite.REPOSITORY}/resolve/{granite.REVISION}/")
        wanted = self.headers.get("Range")
        hub.requests.append((name, wanted))
        if hub.status != 200:
            self.send_error(hub.status)
            return
        start = int(wanted.removeprefix("bytes=").rstrip("-")) if wanted and hub.can_resume else 0
        body = hub.files[name][start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: hub.hang_up_after])

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def target(tmp_path, monkeypatch):
    folder = tmp_path / "缓存 dir" / "granite"
    monkeypatch.setattr(cache, "model_folder", lambda _: folder)
    return folder


@pytest.fixture(autouse=True)
def hub(monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), HubHandler)
    server.files = {granite.TOKENIZER.name: b"pieces", WEIGHTS: miniature_weights()}
    server.requests, server.status, server.can_resume, server.hang_up_after = [], 200, True, None
    pin(monkeypatch, server.files)
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("HF_TOKEN", raising=False)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def local_copy(tmp_path, hub):
    folder = tmp_path / "copy"
    folder.mkdir()
    for name, content in hub.files.items():
        (folder / name).write_bytes(content)
    return folder


def pin(monkeypatch, files):
    pins = [
        granite.SourceFile(name, len(data), hashlib.sha256(data).hexdigest()) for name, data in files.items()
    ]
    pinned = replace(granite.GRANITE, tokenizer=pins[0], weights=pins[1])
    monkeypatch.setattr("vmem.providers.granite.GRANITE", pinned)


def install(folder=None):
    GraniteEmbedder(folder and str(folder)).install(ignore_progress)


def assert_fails_with_every_mend(cause):
    with pytest.raises(ProviderError, match=cause) as caught:
        install()
    for fix in ("HF_ENDPOINT", "HTTPS_PROXY", "embedder.options.folder"):
        assert fix in str(caught.value)
    assert not GraniteEmbedder().is_installed()
    return str(caught.value)


def test_asking_about_the_model_imports_nothing_heavy():
    program = """
import sys
from vmem.providers.granite import GraniteEmbedder
embedder = GraniteEmbedder()
embedder.fingerprint, embedder.is_installed()
print(*{"numpy", "ctranslate2", "sentencepiece", "huggingface_hub", "filelock"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""


def test_embedding_never_downloads(hub):
    with pytest.raises(ProviderError, match=r"not installed.*vmem maintain"):
        GraniteEmbedder().embed_query("hello")
    assert hub.requests == []


def test_install_reports_progress_quietly_and_leaves_only_a_working_model(hub, target, capfd):
    reports = []
    GraniteEmbedder().install(reports.append)

    *downloading, converting = reports
    total = sum(map(len, hub.files.values()))
    done = [report.done for report in downloading]
    assert {(report.unit, report.total) for report in downloading} == {("bytes", total)}
    assert done == sorted(done)
    assert done[0] == 0 and total / 4 < done[-2] < total and done[-1] == total
    assert converting.label.startswith("Converting")
    assert capfd.readouterr() == ("", "")

    assert GraniteEmbedder().is_installed()
    assert [path for path in target.parent.iterdir() if path.suffix != ".lock"] == [target]
    assert not (target / WEIGHTS).exists()
    output = ctranslate2.Encoder(str(target)).forward_batch([[0, 1, 49_999, 2]])
    assert np.isfinite(np.asarray(output.last_hidden_state)).all()


def test_installers_that_start_together_download_once(hub):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(install, [None] * 3))
    install()
    assert [name for name, _ in hub.requests] == list(hub.files)


def test_waiting_for_another_installer_is_reported(target):
    target.parent.mkdir()
    other = FileLock(target.with_name("granite.lock"))
    other.acquire()
    labels = []

    def note_and_release(progress):
        labels.append(progress.label)
        other.release()

    GraniteEmbedder().install(note_and_release)
    assert labels[0].startswith("Waiting")
    assert GraniteEmbedder().is_installed()


@pytest.mark.parametrize("can_resume", [True, False])
def test_a_broken_download_carries_on(hub, can_resume):
    hub.hang_up_after, hub.can_resume = 1000, can_resume
    assert_fails_with_every_mend("Could not download")
    hub.hang_up_after = None
    install()
    assert hub.requests[2:] == [(WEIGHTS, "bytes=1000-")]
    assert GraniteEmbedder().is_installed()


def test_an_install_stopped_while_converting_is_finished_without_a_second_download(hub, target):
    def interrupt(progress):
        if progress.label.startswith("Converting"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        GraniteEmbedder().install(interrupt)
    abandoned = target.with_name("granite.partial") / "converting-old"
    abandoned.mkdir()
    (abandoned / "model.bin").write_bytes(b"half")
    assert not GraniteEmbedder().is_installed()
    install()
    assert GraniteEmbedder().is_installed()
    assert len(hub.requests) == 2
    assert not abandoned.parent.exists()


@pytest.mark.parametrize("status", [403, 404, 429, 503])
def test_a_refusal_is_not_retried(hub, status, capfd):
    hub.status = status
    assert_fails_with_every_mend(f"HTTP {status}")
    assert len(hub.requests) == 1
    assert capfd.readouterr() == ("", "")


def test_an_unreachable_mirror_is_named_without_its_login(monkeypatch):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{not_listening.getsockname()[1]}"
        monkeypatch.setenv("HF_ENDPOINT", f"http://ada:opensesame@{address}")
        assert "opensesame" not in assert_fails_with_every_mend(address)


def test_a_hub_that_never_answers_times_out(monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{silent.getsockname()[1]}")
        assert_fails_with_every_mend("timed out")


@pytest.mark.parametrize("wrong", [b"short", b"PIECES", b"<html>Please sign in</html>"])
def test_wrong_bytes_are_thrown_away(hub, wrong):
    hub.files[granite.TOKENIZER.name] = wrong
    assert_fails_with_every_mend("checksum")
    assert_fails_with_every_mend("checksum")
    assert hub.requests == [(granite.TOKENIZER.name, None)] * 2


def test_a_local_copy_needs_no_hub_and_is_left_as_it_was(hub, local_copy):
    install(local_copy)
    assert GraniteEmbedder().is_installed()
    assert hub.requests == []
    assert {path.name: path.read_bytes() for path in local_copy.iterdir()} == hub.files


def test_a_wrong_local_copy_is_refused(hub, local_copy):
    (local_copy / WEIGHTS).write_bytes(b"version https://git-lfs.github.com/spec/v1")
    with pytest.raises(ProviderError, match=f"{WEIGHTS} is incomplete or from another model"):
        install(local_copy)
    (local_copy / WEIGHTS).unlink()
    with pytest.raises(ProviderError, match=f"{WEIGHTS} is missing"):
        install(local_copy)
    assert hub.requests == []


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("model.bin", lambda data: data[:100]),
        ("model.bin", lambda data: data[::-1]),
        ("manifest.json", lambda _: b"[1]"),
    ],
    ids=["truncated", "same size", "manifest"],
)
def test_install_heals_a_damaged_cache(target, name, damage):
    install()
    sound = (target / name).read_bytes()
    (target / name).write_bytes(damage(sound))
    install()
    assert (target / name).read_bytes() == sound


def test_a_failed_conversion_installs_nothing(hub, target, monkeypatch):
    hub.files[WEIGHTS] = safetensors.numpy.save({"other": np.zeros(1)})
    pin(monkeypatch, hub.files)
    with pytest.raises(ProviderError, match=r"Could not convert.*word_embeddings"):
        install()
    assert not target.exists()


def test_a_cache_that_cannot_be_written_is_named(target):
    target.parent.write_text("a file where the folder should be")
    with pytest.raises(ProviderError, match=r"Could not install.*缓存 dir"):
        install()
