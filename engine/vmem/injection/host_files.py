"""Knows which rule files each host loads by itself, so that their notes are not sent to it again."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePath

from vmem.errors import InvalidInputError
from vmem.files import MEGABYTE, read_text
from vmem.model.file_patterns import matches
from vmem.model.memory import Memory

_CLAUDE = ("**/CLAUDE.md", "**/CLAUDE.local.md", ".claude/rules/**")
LOADED: dict[str, tuple[tuple[str, ...], ...]] = {
    "claude-code": (_CLAUDE, ("**/AGENTS.md",)),
    "opencode": (("**/AGENTS.md",),),
    "codex": (("AGENTS.override.md",), ("AGENTS.md",)),
    "pi": (("AGENTS.override.md",), ("AGENTS.md",), ("CLAUDE.md",)),
    "gemini": (("**/GEMINI.md",),),
    "qwen": (("QWEN.md", "AGENTS.md", ".qwen/rules/**"),),
    "copilot": (
        (
            *("**/AGENTS.md", "**/CLAUDE.md", "**/GEMINI.md", ".claude/rules/**"),
            *(".github/copilot-instructions.md", ".github/instructions/**"),
        ),
    ),
}
"""Each host's groups of globs. It falls back on a group only if the project has no file of those before."""


def loaded_by(host: str, root: PurePath) -> Callable[[Memory], bool]:
    """Return the test for a note that this host reads from its file in this checkout."""

    def exists(glob: str) -> bool:
        name = glob.removeprefix("**/").removesuffix("/**")
        return any(os.path.lexists(root / folder / name) for folder in ("", ".claude"))

    @cache
    def loads(source: str) -> bool:
        for group in LOADED.get(host, ()):
            if any(matches(glob, source) for glob in group):
                return os.path.lexists(root / source)
            if any(map(exists, group)):
                break
        return False

    @cache
    def words_in(source: str) -> str:
        with suppress(InvalidInputError):
            return "".join(read_text(Path(root, source), MEGABYTE).split())
        return ""

    def has(memory: Memory) -> bool:
        if not (memory.source and loads(memory.source)):
            return False
        # Once someone has reworded a note in vmem, the host has only its old words.
        return not memory.reworded_at or "".join(memory.text.splitlines()[-1].split()) in words_in(
            memory.source
        )

    return has
