import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

WARM_UP = 10


def timed(work: Callable[[], object]) -> float:
    """Milliseconds."""
    started = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started)


def spread(times: Iterable[float]) -> tuple[float, float]:
    """p50 and p99."""
    median, tail = np.percentile(list(times), [50, 99])
    return float(median), float(tail)


def each(work: Callable[..., object], inputs: list) -> tuple[float, float]:
    for given in inputs[:WARM_UP]:
        work(given)
    return spread(timed(lambda given=given: work(given)) for given in inputs)


def show(name: str, figures: tuple[float, float], against: tuple[float, float] | None = None) -> None:
    ratios = f"   × {figures[0] / against[0]:.2f} / {figures[1] / against[0]:.2f}" if against else ""
    print(f"{name:<58}{figures[0]:>9.1f} /{figures[1]:>8.1f} ms{ratios}", flush=True)


def in_a_process(*arguments: object, **options: object) -> str:
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def command_costs(
    *arguments: object,
    env: dict[str, str],
    kill_when: Callable[[], bool] | None = None,
    python: str = sys.executable,
) -> tuple[float, float]:
    """The seconds and the peak megabytes of one vmem command, on Linux."""
    started, peak = time.perf_counter(), 0.0
    # -P: a build leaves metadata in the checkout, which another release would take for its own.
    command = [python, "-P", "-m", "vmem", *map(str, arguments)]
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peak = max(peak, int(found[1]) * 1024 / 1e6 if found else 0)
            if kill_when and kill_when():
                process.kill()
            time.sleep(0.02)
    assert kill_when or process.returncode == 0, command
    return time.perf_counter() - started, peak
