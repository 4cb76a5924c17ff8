"""kill -9 at random moments, with a check of the store after each: python -m benchmarks.kills [KILLS]"""

import random
import sys
import tempfile
from pathlib import Path

from tests.support import kills

if __name__ == "__main__":
    wanted, rng = int(sys.argv[1]) if sys.argv[1:] else 200, random.Random(0)
    with tempfile.TemporaryDirectory() as name:
        kills.prepare(folder := Path(name))
        for kind in kills.WORK:
            seconds, landed, late = kills.run(folder, kind, None), 0, 0
            while landed < wanted // len(kills.WORK):
                finished = kills.run(folder, kind, rng.random() * seconds)
                landed, late = landed + (not finished), late + bool(finished)
            print(
                f"{kind:<10} {landed} kills within its {seconds:.2f} s ({late} came too late): all sound",
                flush=True,
            )
