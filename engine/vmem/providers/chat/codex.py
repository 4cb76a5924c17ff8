"""Codex's model, through its command, with no tools, hooks, project files or transcript."""

import os
import re
import tomllib
from pathlib import Path

from vmem.errors import UnbilledError
from vmem.ports.providers import Completion
from vmem.providers.chat.command import CommandChat

_FEATURES = ("hooks", "shell_tool", "goals", "view_image", "plugins", "apps", "memories")
_SETTINGS = ("agents.enabled=false", "project_doc_max_bytes=0", "web_search=disabled", "notify=[]")
# Codex adds its own instructions to each request.
_OWN_TOKENS = 6500


class CodexChat:
    def __init__(
        self, model: str = "", program: str = "codex", timeout: float = 180, context_tokens: int = 48_000
    ) -> None:
        self._command = [program, "exec", "--ephemeral", "--skip-git-repo-check", "-s", "read-only"]
        self._command += [word for feature in _FEATURES for word in ("--disable", feature)]
        self._command += ["--model", model] if model else []
        self._timeout = timeout
        self.context_tokens = context_tokens

    def complete(self, instructions: str, material: str, max_tokens: int) -> Completion:
        settings = [*_SETTINGS, *(f"mcp_servers.{name}.enabled=false" for name in _mcp_servers())]
        command = [*self._command, *(word for setting in settings for word in ("-c", setting)), "-"]
        printed = CommandChat(command, self._timeout).complete(instructions, material, max_tokens)
        return Completion(printed.text, printed.tokens + _OWN_TOKENS)


def _mcp_servers() -> list[str]:
    """Return the names of the user's MCP servers, which can be turned off only one by one."""
    config = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex") / "config.toml"
    try:
        names = list(tomllib.loads(config.read_text("utf-8")).get("mcp_servers", {}))
    except FileNotFoundError:
        return []
    except (OSError, ValueError, TypeError):
        raise UnbilledError(
            "{config} cannot be read, so Codex's tools cannot be turned off.", config=config
        ) from None
    if odd := [name for name in names if not re.fullmatch(r"[\w-]+", name)]:
        raise UnbilledError(
            "Codex's MCP server {name!r} cannot be turned off by that name. Rename it.", name=odd[0]
        )
    return names
