"""Measures what is learnt from labelled sessions, with the rules or with a chat command.

    python -m benchmarks.real_sessions SESSIONS.json [--only NAME...] [--misses] [--chat COMMAND...]

The file lists sessions, each with an `id`, `turns` (`role`, `text`) and `durable` facts (`keys`, `sure`).
Each session is captured into a scope of its own.
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from vmem import Engine
from vmem.errors import ProviderError
from vmem.ports.providers import Completion
from vmem.providers.chat import CommandChat
from vmem.text.terms import count_tokens


class CountingChat(CommandChat):
    sent = 0
    calls = 0

    def complete(self, instructions: str, material: str, max_tokens: int) -> Completion:
        self.sent += count_tokens(instructions) + count_tokens(material)
        self.calls += 1
        return super().complete(instructions, material, max_tokens)


def write_transcript(session: dict[str, Any], folder: Path) -> Path:
    rows = (
        {
            "type": turn["role"],
            "uuid": f"{session['id']}-{number}",
            "sessionId": session["id"],
            "cwd": str(folder),
            "message": {"role": turn["role"], "content": turn["text"]},
        }
        for number, turn in enumerate(session["turns"])
    )
    path = folder / f"{session['id']}.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def holds(text: str, fact: dict[str, Any]) -> bool:
    return all(key.casefold() in text.casefold() for key in fact["keys"])


def score(session: dict[str, Any], texts: list[str], *, show_misses: bool) -> Counter[str]:
    sure = [fact for fact in session["durable"] if fact["sure"]]
    missed = [fact for fact in sure if not any(holds(text, fact) for text in texts)]
    unlabelled = [text for text in texts if not any(holds(text, fact) for fact in session["durable"])]
    if show_misses:
        for fact in missed:
            print(f"{session['id']}  missed      {fact['fact']} {fact['keys']}")
        for text in unlabelled:
            print(f"{session['id']}  unlabelled  {text}")
    return Counter(
        sure=len(sure),
        found=len(sure) - len(missed),
        candidates=len(texts),
        unlabelled=len(unlabelled),
        turns=sum(turn["role"] == "user" for turn in session["turns"]),
        spoken=sum(count_tokens(turn["text"]) for turn in session["turns"]),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sessions", type=Path)
    parser.add_argument("--only", nargs="+", default=[""], help="the sessions whose ids start with these")
    parser.add_argument("--misses", action="store_true", help="print missed facts and unlabelled candidates")
    parser.add_argument("--chat", nargs=argparse.REMAINDER, help="a command to use as the chat model")
    options = parser.parse_args()
    sessions = json.loads(options.sessions.read_text(encoding="utf-8"))
    chat = CountingChat(options.chat) if options.chat else None
    overrides = ["learning.summarizer=llm", "learning.daily_tokens=100000000"] if chat else []
    total: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as home, Engine.open(home, folder=home, overrides=overrides) as opened:
        engine = opened.view(opened.caller, chat=chat)
        for session in (each for each in sessions if each["id"].startswith(tuple(options.only))):
            try:
                engine.learner.capture(write_transcript(session, Path(home)), session["id"])
            except ProviderError as error:
                print(f"{session['id']}  failed      {error}")
            waiting = engine.inbox.list((engine.scopes.find(session["id"]).id,))
            total += score(session, [candidate.text for candidate in waiting], show_misses=options.misses)
    print(f"Found       {total['found'] / max(total['sure'], 1):.0%} ({total['found']} of {total['sure']})")
    print(f"Load        {100 * total['candidates'] / total['turns']:.1f} per 100 of {total['turns']} turns")
    share = total["unlabelled"] / max(total["candidates"], 1)
    print(f"Unlabelled  {share:.0%} ({total['unlabelled']} of {total['candidates']})")
    if chat:
        print(f"Sent        {chat.sent / total['spoken']:.2f} times the tokens spoken, in {chat.calls} calls")


if __name__ == "__main__":
    main()
