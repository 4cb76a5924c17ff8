"""The command files in commands/."""

import json
import re
from dataclasses import dataclass
from importlib.resources import files


@dataclass(frozen=True, slots=True)
class SlashCommand:
    name: str
    description: str
    hint: str
    markdown: str


def slash_commands() -> dict[str, SlashCommand]:
    commands = {}
    for file in sorted(files("vmem.commands").iterdir(), key=lambda file: file.name):
        if file.name.endswith(".md"):
            name, markdown = file.name.removesuffix(".md"), file.read_text("utf-8")
            head = {
                key: json.loads(value) for key, value in re.findall(r'^([\w-]+): (".*")$', markdown, re.M)
            }
            commands[name] = SlashCommand(name, head["description"], head.get("argument-hint", ""), markdown)
    return commands
