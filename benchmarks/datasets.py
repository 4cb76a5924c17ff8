"""Reading the evaluation data. docs/benchmarks.md says where it comes from."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

OWN_DATA = Path(__file__).parent / "data"


@dataclass(frozen=True)
class Task:
    """Memories by label, and queries with the labels that answer them."""

    memories: dict[str, str]
    queries: list[tuple[str, set[str]]]


def read_json(path: Path):
    return json.loads(path.read_bytes())


def rows(path: Path) -> list[dict]:
    """A list of rows, which a file may wrap in an object that also credits their source."""
    data = read_json(path)
    return (
        data if isinstance(data, list) else next(value for value in data.values() if isinstance(value, list))
    )


def recorded_chat(data: Path, replies: Path | None) -> list[str]:
    """Return the settings for a chat model that replays these replies, and saves any other request."""
    command = [sys.executable, str(data.parent / "tools" / "recorded_chat.py"), str(replies), '[{"n": 0}]']
    chat = ["chat=command", f"chat.options.command={json.dumps(command)}", "learning.summarizer=llm"]
    return chat if replies else []


def locomo(folder: Path) -> list[Task]:
    tasks = []
    for sample in read_json(folder / "locomo" / "first-five.json"):
        turns = [turn for part in sample["conversation"].values() if isinstance(part, list) for turn in part]
        memories = {turn["dia_id"]: _turn_text(turn) for turn in turns}
        asked = [
            (qa["question"], set(qa["evidence"]) & memories.keys())
            for qa in sample["qa"]
            if qa["category"] <= 4
        ]
        tasks.append(Task(memories, [(question, evidence) for question, evidence in asked if evidence]))
    return tasks


def xquad(folder: Path, language: str) -> Task:
    articles = read_json(folder / "xquad" / f"xquad.{language}.json")["data"]
    paragraphs = dict(enumerate(paragraph for article in articles for paragraph in article["paragraphs"]))
    return Task(
        {str(place): paragraph["context"] for place, paragraph in paragraphs.items()},
        [
            (qa["question"], {str(place)})
            for place, paragraph in paragraphs.items()
            for qa in paragraph["qas"]
        ],
    )


def injection(*paths: Path) -> Task:
    """What a later file holds takes the place of an earlier one's."""
    data = {key: value for path in paths for key, value in read_json(path).items()}
    return Task(
        {memory["id"]: memory["text"] for memory in data["memories"]},
        [(prompt["text"], set(prompt["relevant"])) for prompt in data["prompts"]],
    )


def _turn_text(turn: dict) -> str:
    photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
    return f"{turn['speaker']}: {turn['text']}{photo}"
