import sys
import time
from contextlib import suppress

import psutil

VMEM = [sys.executable, "-P", "-m", "vmem"]


def wait_for(condition, seconds=60):
    """The condition's first true value. The limit is generous, because a loaded machine is no failure."""
    until = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < until, "It never happened."
        time.sleep(0.1)
    return value


def processes_using(store):
    """This test's own descendants, orphaned or not: nothing else has its store in the environment."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.pid != psutil.Process().pid and process.environ().get("VMEM_HOME") == str(store):
                found.append(process)
    return found
