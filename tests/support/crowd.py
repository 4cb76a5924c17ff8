"""Many processes that write at once."""

import subprocess
import sys

_WRITER = """
import sys
from vmem import Engine
with Engine.open(overrides=["scope=shop"]) as engine:
    for number in range(int(sys.argv[2])):
        print(engine.remember(f"writer{sys.argv[1]}note{number}").memory.text, flush=True)
"""


def start_writers(count, each):
    """Each prints a text once its save has been acknowledged."""
    commands = ([sys.executable, "-c", _WRITER, str(number), str(each)] for number in range(count))
    return [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for command in commands]


def acknowledged_by(writers):
    texts = []
    for writer in writers:
        with writer:
            texts += [line.strip() for line in writer.stdout if line.endswith("\n")]
    return texts
