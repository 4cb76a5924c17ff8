"""Times a backfill with no chat model: python -m benchmarks.backfill SESSIONS.json WORK [--sessions N]

The sessions are Claude Code transcripts of ten exchanges each, drawn from those of `real_sessions`, with a
file read in each exchange.
"""

import argparse
import json
import os
import random
import time
from datetime import timedelta
from itertools import pairwise
from pathlib import Path

from benchmarks.stores import sentences, store_of
from vmem.model.clock import now

_EXCHANGES = 10


def write_sessions(exchanges: list[tuple[str, str]], count: int, project: Path, config: Path) -> None:
    rng, folder = random.Random(0), config / "projects" / "project"
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        rows, start = [], now() - timedelta(hours=count - number)
        for place, (prompt, reply) in enumerate(rng.sample(exchanges, _EXCHANGES)):
            read = {"id": f"t{place}", "name": "Read", "input": {"file_path": f"{project}/m{place}.py"}}
            output = {"tool_use_id": read["id"], "content": "\n".join(rng.sample(sentences(), 10))}
            rows += [("user", prompt), ("assistant", [{"type": "tool_use", **read}])]
            rows += [("user", [{"type": "tool_result", **output}]), ("assistant", reply)]
        shared = {"sessionId": f"s{number}", "cwd": str(project), "entrypoint": "cli"}
        lines = (
            {"type": role, "uuid": f"m{n}", "timestamp": (start + timedelta(seconds=n)).isoformat(), **shared}
            | {"message": {"role": role, "content": content}}
            for n, (role, content) in enumerate(rows)
        )
        (folder / f"s{number}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--sessions", type=int, default=167)
    options = parser.parse_args()
    exchanges = [
        (first["text"], second["text"])
        for session in json.loads(options.data.read_text("utf-8"))
        for first, second in pairwise(session["turns"])
        if (first["role"], second["role"]) == ("user", "assistant")
    ]
    with store_of(options.work, 1000) as store:
        # The hosts' own folders are looked for under the home folder.
        os.environ.setdefault("XDG_CACHE_HOME", str(Path.home() / ".cache"))
        os.environ["HOME"] = os.environ["USERPROFILE"] = str(home := store.home.parent / "home")
        write_sessions(exchanges, options.sessions, store.project, home / ".claude")
        start = time.perf_counter()
        store.run("backfill")
        print(f"Backfill of {options.sessions:,} sessions: {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    main()
