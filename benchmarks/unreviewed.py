"""Measures what reaches an agent when nobody opens the Inbox, with the rules or with a chat command.

    python -m benchmarks.unreviewed decisions FOLDER [--misses] [--chat COMMAND...]
    python -m benchmarks.unreviewed replay SESSIONS.json [--misses] [--chat COMMAND...]

`decisions` reads FOLDER/set.json: a project's `tree`, its dated `chats`, `other_prompts` on which no chat
bears, and `tasks`. A task has a `prompt`, the `files` that are read and then edited, the `chats` that decided
it, and the `parts` of that decision and those `superseded`, each a list of spellings.
`replay` takes the sessions of `real_sessions`, a repository's in one scope. Before each is captured, its user
turns are given as prompts.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import mean

from vmem import Engine
from vmem.errors import ProviderError
from vmem.model.clock import as_of, now
from vmem.model.injection import Block, ReceiptLine
from vmem.model.session import summary_id
from vmem.providers.chat import CommandChat

POINTER = "earlier session"


@contextmanager
def project(tree: list[str], chat: list[str] | None) -> Iterator[Engine]:
    """Open a new store in a checkout of empty files."""
    overrides = ["learning.summarizer=llm", "learning.daily_tokens=100000000"] if chat else []
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["git", "init", "--quiet", checkout := Path(scratch, "checkout")], check=True)
        for name in tree:
            (checkout / name).parent.mkdir(parents=True, exist_ok=True)
            (checkout / name).touch()
        with Engine.open(Path(scratch, "home"), folder=checkout, overrides=overrides) as engine:
            yield engine.view(engine.caller, chat=CommandChat(chat) if chat else None)


def capture(engine: Engine, name: str, turns: list[dict], start: datetime) -> None:
    """Write a session as Claude Code does, and capture it when it has ended."""
    folder, rows = Path(engine.config.folder), []
    for turn in turns:
        for path in turn.get("files", ()):
            call = {"id": f"t{len(rows)}", "name": "Edit", "input": {"file_path": str(folder / path)}}
            rows.append(("assistant", [{"type": "tool_use", **call}]))
            rows.append(("user", [{"type": "tool_result", "tool_use_id": call["id"], "content": "Done."}]))
        rows.append((turn["role"], turn["text"]))
    lines = (
        {
            "type": role,
            "uuid": f"{name}-{number}",
            "sessionId": name,
            "cwd": str(folder),
            "timestamp": (start + timedelta(seconds=number)).isoformat(),
            "message": {"role": role, "content": content},
        }
        for number, (role, content) in enumerate(rows)
    )
    path = folder.parent / f"{name}.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
    with as_of(start + timedelta(seconds=len(rows))), suppress(ProviderError):
        engine.learner.capture(path)


def pointers(blocks: list[Block]) -> list[ReceiptLine]:
    return [line for block in blocks for line in block.receipt.sent if POINTER in line.text.partition("]")[0]]


def shows(text: str, part: list[str]) -> bool:
    return any(spelling.casefold() in text.casefold() for spelling in part)


def is_served(task: dict, blocks: list[Block]) -> bool:
    """Check that each part arrived. A superseded one must be marked, or stand beside what replaced it."""
    notes = [line.text for block in blocks for line in block.receipt.sent if line.unreviewed]
    return all(shows("\n".join(notes), part) for part in task["parts"]) and not any(
        shows(note, old) and "disagrees with" not in note and not all(shows(note, p) for p in task["parts"])
        for note in notes
        for old in task["superseded"]
    )


def decisions(folder: Path, chat: list[str] | None, *, show_misses: bool) -> None:
    data = json.loads((folder / "set.json").read_text(encoding="utf-8"))
    dates = [datetime.fromisoformat(each["date"]).astimezone(UTC) for each in data["chats"]]
    served, tokens, pointed = [], [], []
    with project(data["tree"], chat) as engine:
        for each, date in zip(data["chats"], dates, strict=True):
            capture(engine, each["id"], each["turns"], date)
        with as_of(max(dates) + timedelta(days=1)):
            engine.maintenance.run()
            for number, task in enumerate(data["tasks"]):
                session = f"task-{number}"
                blocks = [engine.context(task["prompt"], session=session)]
                for editing in (False, True):
                    blocks += [
                        engine.context_for([f], editing=editing, session=session) for f in task["files"]
                    ]
                served.append(is_served(task, blocks))
                tokens.append(sum(block.receipt.tokens for block in blocks))
                wanted = [summary_id(name)[:8] for name in task["chats"]]
                pointed.append(any(line.text[3:11] in wanted for line in pointers(blocks)))
                if show_misses and not (served if chat else pointed)[-1]:
                    print(json.dumps(task, ensure_ascii=False), *(b.text for b in blocks if b.text), sep="\n")
            others = [
                engine.context(text, session=f"other-{n}") for n, text in enumerate(data["other_prompts"])
            ]
            waiting = [*engine.inbox.list(), *engine.inbox.list(archived=True)]
            print(f"Candidates  {len(waiting)}, of which {sum(c.in_use for c in waiting)} are in use")
    print(f"Served      {mean(served):.0%} of {len(served)} tasks, in {mean(tokens):.0f} tokens a task")
    print(f"Pointed     {mean(pointed):.0%} of tasks, to their session")
    print(f"Others      {mean(bool(pointers([b])) for b in others):.0%} of {len(others)} get a pointer")


def replay(path: Path, chat: list[str] | None, *, show_misses: bool) -> None:
    sessions, notes, pointing = json.loads(path.read_text(encoding="utf-8")), [], []
    for repository in dict.fromkeys(session["repo"] for session in sessions):
        own = [session for session in sessions if session["repo"] == repository]
        with project([], chat) as engine:
            for number, session in enumerate(own):
                start, name = now() - timedelta(days=len(own) - number), session["id"]
                with as_of(start):
                    said = (turn["text"] for turn in session["turns"] if turn["role"] == "user")
                    blocks = [engine.context(text, session=name) for text in said]
                sent = [line for block in blocks for line in block.receipt.sent if line.unreviewed]
                notes.append(sum(line.tokens for line in sent))
                pointing.append(sum(line.tokens for line in pointers(blocks)))
                for line in (*sent, *pointers(blocks)) if show_misses else ():
                    print(name, line.text)
                capture(engine, name, session["turns"], start)
    print(f"Tokens      {mean(notes):.0f} of notes and {mean(pointing):.0f} of pointers, in a mean session")
    print(f"Most        {max(map(sum, zip(notes, pointing, strict=True)))} in one of {len(notes)} sessions")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=["decisions", "replay"])
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--misses", action="store_true", help="print failed tasks, or all that a replay sends"
    )
    parser.add_argument("--chat", nargs=argparse.REMAINDER, help="a command to use as the chat model")
    options = parser.parse_args()
    measure = decisions if options.measure == "decisions" else replay
    measure(options.data, options.chat, show_misses=options.misses)


if __name__ == "__main__":
    main()
