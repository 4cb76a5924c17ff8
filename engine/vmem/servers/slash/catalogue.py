"""The command files in commands/."""

import json
import re
from importlib.resources import files

from msgspec import Struct

from vmem.config.layers import load_config
from vmem.errors import ConfigError
from vmem.presentation.words import chosen_language

_FIELD = re.compile(r'^([\w-]+): (".*")\n', re.MULTILINE)
_DESCRIPTIONS = re.compile(r"(^description.*\n)+", re.MULTILINE)


class SlashCommand(Struct, frozen=True):
    name: str
    description: str
    hint: str
    markdown: str


def slash_commands() -> dict[str, SlashCommand]:
    """Return the commands by name, described in the language of `ui.language`."""
    try:
        language = chosen_language(load_config().settings.ui.language)
    except ConfigError:  # `/memory-status doctor` must still be found.
        language = chosen_language("auto")
    sources = (file for file in files("vmem.commands").iterdir() if file.name.endswith(".md"))
    commands = (_read(file.name.removesuffix(".md"), file.read_text("utf-8"), language) for file in sources)
    return {command.name: command for command in sorted(commands, key=lambda command: command.name)}


def _read(name: str, markdown: str, language: str) -> SlashCommand:
    fields = dict(_FIELD.findall(markdown))
    quoted = fields.get(f"description-{language}", fields["description"])
    localized = _DESCRIPTIONS.sub(lambda _: f"description: {quoted}\n", markdown)
    return SlashCommand(name, json.loads(quoted), json.loads(fields.get("argument-hint", '""')), localized)
