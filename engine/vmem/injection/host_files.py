"""Knows which rule files each host loads by itself, so that their notes are not sent to it again."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path, PurePath

from vmem.errors import InvalidInputError
from vmem.files import MEGABYTE, read_text
from vmem.model.bundle import CLAUDE_MEMORY
from vmem.model.memory import Memory
from vmem.ports.hosts import Host, find_host


def loaded_by(host: str, root: PurePath) -> Callable[[Memory], bool]:
    """Return the test for a note that this host reads from its file in this checkout."""

    agent = find_host(host) or Host()
    loads = cache(partial(agent.loads, root))

    @cache
    def words_in(source: str) -> str:
        with suppress(InvalidInputError):
            return "".join(read_text(Path(root, source), MEGABYTE).split())
        return ""

    def has(memory: Memory) -> bool:
        if isinstance(folder := memory.metadata.get(CLAUDE_MEMORY), str) and memory.written_by == "agent":
            # Another machine's Claude Code has its own folder.
            return host == "claude-code" and os.path.isdir(folder)  # noqa: PTH112 - Path's own may raise
        if not (memory.source and loads(memory.source)):
            return False
        # Once someone has reworded a note in vmem, the host has only its old words.
        return not memory.reworded_at or "".join(memory.text.splitlines()[-1].split()) in words_in(
            memory.source
        )

    return has
