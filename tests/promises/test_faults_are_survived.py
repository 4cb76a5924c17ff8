"""A few rounds of each fault. `python -m benchmarks.kills` runs many more."""

import os
import random
import subprocess
import sys

import pytest

from tests.servers.processes import VMEM
from tests.support import kills
from tests.support.cli import vmem_json
from tests.support.crowd import acknowledged_by, start_writers
from tests.support.store import live_texts
from tests.tui.driver import running
from vmem import Engine, diagnose


@pytest.mark.parametrize("kind", kills.WORK)
def test_a_kill_at_a_random_moment_loses_nothing_acknowledged_and_leaves_nothing_half_done(kind, tmp_path):
    kills.prepare(tmp_path)
    seconds, rng = kills.run(tmp_path, kind, None), random.Random(kind)
    assert None in [kills.run(tmp_path, kind, share * seconds) for share in (0.1, rng.random(), rng.random())]


async def test_sixteen_writers_beside_an_open_ui():
    with Engine.open(overrides=["scope=shop"]) as engine:
        async with running(engine) as ui:
            writers = start_writers(16, 25)
            await ui.until(lambda: "writer" in ui.text(), 120)
            await ui.press(*"jjppG")
            await ui.until(lambda: all(writer.poll() is not None for writer in writers), 240)
            await ui.sees("of 400")
        assert live_texts(engine) == sorted(acknowledged_by(writers))
    assert {check.status for check in diagnose()} == {"green"}


@pytest.mark.skipif(sys.platform == "win32", reason="it limits the size of files with setrlimit")
def test_a_disk_that_takes_no_more_is_named_and_loses_nothing(home, tmp_path):
    import resource

    def cramped(*arguments):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

        done = subprocess.run([*VMEM, *arguments], capture_output=True, text=True, preexec_fn=limit)
        assert done.returncode == 0 or ("disk" in done.stderr or "cannot be written" in done.stderr)
        return done.returncode == 0

    texts = [f"note{n} {os.urandom(30_000).hex()}" for n in range(10)]
    saved = [text for text in texts if cramped("remember", text)]
    assert 0 < len(saved) < len(texts)
    assert sorted(memory["text"] for memory in vmem_json("list")) == saved
    for text in texts:
        vmem_json("remember", text)
    assert not cramped("export", str(tmp_path / "project" / "all.json"))
    assert (list((tmp_path / "project").iterdir()), {check.status for check in diagnose()}) == ([], {"green"})
